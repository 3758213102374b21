"""What people corrected in the player and the review queue, and the frames that keep it."""

from django.db.models import Q, QuerySet

from farm.observations.history.models import Correction
from farm.observations.models import Decision
from farm.teaching import frames
from farm.teaching.models import Frame


def corrections() -> QuerySet[Correction]:
    return Correction.objects.filter(frame=None, behaviour__isnull=False).select_related("clip")


def decisions() -> QuerySet[Decision]:
    return Decision.objects.filter(frame=None, undone_at=None, picture__isnull=False).exclude(number="")


def forget_withdrawn() -> None:
    """A correction that went with its clip still holds. One that left its clip behind was withdrawn."""
    withdrawn = Q(reason=Frame.Reason.CORRECTION, correction=None, clip__isnull=False)
    for frame in Frame.objects.filter(withdrawn | Q(decision__undone_at__isnull=False)):
        frames.discard(frame)
