"""Drops what has had its time."""

from django.utils import timezone

from farm.integrations.journal import reading
from farm.integrations.models import Delivery, Receipt, Transfer


def drop_expired() -> None:
    reading.prune()
    for model in (Delivery, Receipt, Transfer):
        model.objects.filter(created_at__lt=timezone.now() - model.LIFETIME).delete()
    parts = list(Transfer.folder().glob("*"))  # listed first: a part is made only after its row
    unfinished = {pk.hex for pk in Transfer.objects.filter(clip=None).values_list("pk", flat=True)}
    for part in parts:
        if part.name not in unfinished:
            part.unlink(missing_ok=True)
