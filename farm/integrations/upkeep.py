from django.utils import timezone

from farm.integrations.journal import reading
from farm.integrations.models import Delivery, Receipt
from farm.integrations.uploads import transfers


def drop_expired() -> None:
    reading.prune()
    transfers.drop_abandoned()
    for model in (Delivery, Receipt):
        model.objects.filter(created_at__lt=timezone.now() - model.LIFETIME).delete()
