"""Turns the journal's milestones into deliveries. A webhook's place in the journal moves with them."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from farm.accounts.models import Farm
from farm.integrations.journal import reading
from farm.integrations.models import Delivery, Entry, Webhook

TEST = "webhook.test"
_AT_ONCE = 500


def body(kind: str, at: Any, data: Any) -> str:
    from rest_framework.renderers import JSONRenderer

    return JSONRenderer().render({"type": kind, "timestamp": at, "data": data}).decode()


def gather(webhook: Webhook) -> None:
    while True:
        told = reading.Place(webhook.told_at, webhook.told_id)
        entries, place = reading.after(told, webhook.events, _AT_ONCE)
        # With nothing to tell, the place is saved only now and then, to keep the search short.
        if not entries and place.at - told.at < 60_000:
            return
        deliveries = _deliveries(webhook, entries)
        with transaction.atomic():
            unmoved = Webhook.objects.filter(pk=webhook.pk, told_at=told.at, told_id=told.id)
            if not unmoved.update(told_at=place.at, told_id=place.id):
                return  # another worker has done it
            Delivery.objects.bulk_create(deliveries)
        webhook.told_at, webhook.told_id = place


def _deliveries(webhook: Webhook, entries: list[Entry]) -> list[Delivery]:
    found: dict[tuple[str, int], Any] = {}
    for subject in {_subject(entry) for entry in entries}:
        rows, serializer = _source(subject, webhook)
        listed = list(rows.filter(pk__in=[entry.row for entry in entries if _subject(entry) == subject]))
        with timezone.override(Farm.current().zone):
            found |= {(subject, data["id"]): data for data in serializer(listed, many=True).data}
    return [
        Delivery(webhook=webhook, type=entry.topic, body=body(entry.topic, reading.moment(entry.at), data))
        for entry in entries
        if (data := found.get((_subject(entry), entry.row)))
    ]


def _subject(entry: Entry) -> str:
    return entry.topic.partition(".")[0]


def _source(subject: str, webhook: Webhook) -> tuple[QuerySet[Any], Any]:
    """A message holds the row as the API gives it. Imported late, to keep an idle worker small."""
    from farm.alerts.api import AlertViewSet
    from farm.footage.api import ClipViewSet
    from farm.observations.api.results import SightingViewSet

    viewset: Any = {"alert": AlertViewSet, "clip": ClipViewSet, "sighting": SightingViewSet}[subject]
    rows = viewset.queryset.all()
    if subject == "clip" and not webhook.camera_clips:
        rows = rows.filter(from_camera=False)
    return rows, viewset.serializer_class
