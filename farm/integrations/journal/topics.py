"""What the journal watches: every list of the API, found from the router, and what shows through them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.apps import apps
from django.db.models import AutoField, Model

from farm.integrations.models import EventType

INSERT, UPDATE, DELETE = EVERY_WRITE = ("INSERT", "UPDATE", "DELETE")


@dataclass(frozen=True)
class Watch:
    """When `model` is written, note the ids that the SQL `rows` selects. ROW is the row written."""

    topic: str
    model: type[Model]
    rows: str = "SELECT ROW.id AS id"
    writes: tuple[str, ...] = EVERY_WRITE
    columns: tuple[str, ...] = ()  # an update counts only if one of these changes; by default, any
    condition: str = ""


@cache
def lists() -> dict[str, Any]:
    """The viewsets that list a table, by address."""
    from farm.urls import router

    registered: list[Any] = router.registry
    return {
        prefix: viewset
        for prefix, viewset, _ in registered
        if hasattr(viewset, "list")
        and getattr(viewset, "tracked", True)
        and getattr(viewset, "queryset", None) is not None
        and isinstance(viewset.queryset.model._meta.pk, AutoField)
    }


def watches() -> Iterator[Watch]:
    for topic, viewset in lists().items():
        model, untracked = viewset.queryset.model, getattr(viewset, "untracked_fields", ())
        columns = tuple(field.column for field in model._meta.concrete_fields if field.name not in untracked)
        yield Watch(topic, model, columns=columns)
        for field in model._meta.many_to_many:
            yield _owner(topic, field.remote_field.through, field.m2m_column_name())
    yield from _shown_elsewhere()
    yield from _milestones()


def _owner(topic: str, model: type[Model], column: str, **options: Any) -> Watch:
    return Watch(topic, model, f"SELECT ROW.{column} AS id WHERE ROW.{column} IS NOT NULL", **options)


def _shown_elsewhere() -> Iterator[Watch]:
    """Columns that another table's rows are served with."""
    named = apps.get_model
    yield _owner("animals", named("herd.Identifier"), "animal_id")
    yield _owner("pens", named("herd.Animal"), "pen_id", columns=("pen_id", "deleted_in_id"))
    yield _owner("clips", named("observations.Reader_clips"), "clip_id")
    yield _owner("eid-reads", named("observations.Placing"), "read_id")

    clip, track = named("footage.Clip"), named("observations.Track")
    bouts = "SELECT id FROM observations_bout WHERE track_id"
    yield Watch("behaviour-events", track, f"{bouts} = ROW.id", (UPDATE,), ("animal_id", "pen_id"))
    for topic, table in (("tag-readings", "tagreading"), ("sightings", "sighting")):
        rows = f"SELECT id FROM observations_{table} WHERE track_id = ROW.id"
        yield Watch(topic, track, rows, (UPDATE,), ("pen_id",))
    in_clip = "SELECT id FROM observations_{} WHERE clip_id = ROW.id"
    for topic, rows in (
        ("tracks", in_clip.format("track")),
        ("behaviour-events", f"{bouts} IN ({in_clip.format('track')})"),
        ("tag-readings", in_clip.format("tagreading")),
        ("sightings", in_clip.format("sighting")),
    ):
        yield Watch(topic, clip, rows, (UPDATE,), ("pen_id",))


def _milestones() -> Iterator[Watch]:
    alert, clip = apps.get_model("alerts.Alert"), apps.get_model("footage.Clip")
    yield Watch(EventType.ALERT_RAISED, alert, writes=(INSERT,))
    yield Watch(EventType.SIGHTING_CREATED, apps.get_model("observations.Sighting"), writes=(INSERT,))
    for topic, model, condition in (
        (
            EventType.ALERT_ACKNOWLEDGED,
            alert,
            "OLD.acknowledged_at IS NULL AND NEW.acknowledged_at IS NOT NULL",
        ),
        (EventType.ALERT_CLOSED, alert, "OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL"),
        (EventType.CLIP_DONE, clip, "OLD.status <> 'done' AND NEW.status = 'done'"),
        (EventType.CLIP_FAILED, clip, "OLD.status <> 'failed' AND NEW.status = 'failed'"),
    ):
        yield Watch(topic, model, writes=(UPDATE,), condition=condition)
