"""A simulated farm with a row in every list, numbered from 1 so that the first of each can be asked for."""

from django.core.management.color import no_style
from django.db import connection

from farm.accounts import people
from farm.footage.cameras.models import Camera, Zone
from farm.herd.models import Animal, Pen
from farm.integrations.models import Webhook
from farm.integrations.webhooks import managing
from farm.observations.eid import changes
from farm.observations.history import corrections, notes
from farm.observations.identity import decisions
from farm.observations.models import Bout, Reader, Track
from farm.teaching.models import Frame, Run, Version
from tests.farm.footage.building import NOON, sighting
from tests.farm.herd.sample import grow


def restart_ids():
    """Earlier tests leave the counters higher. Those of tables with rows in them go on from there."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence")
            return
        models = connection.introspection.installed_models(connection.introspection.table_names())
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def stock(manager):
    """No worker or recorder runs beside it, so its camera and its webhook are never contacted."""
    restart_ids()
    ewe = grow(1, 2)
    pen = Pen.objects.get(pk=2)
    clip = sighting("777", pen=pen)
    sighting("00002", pen=pen)
    decisions.name(
        manager, decisions.Question.of_track(Track.objects.last()), Animal.objects.get(number="00002")
    )
    corrections.correct(manager, Bout.objects.first(), "lying")
    notes.note_pen(manager, pen, NOON.date(), "New straw")
    changes.add_reads(manager, Reader.objects.create(name="Gate"), {("982000123456789", NOON)})
    people.invite(manager, "Ann", "vet")
    camera = Camera.objects.create(name="Barn", url="rtsp://camera.test/", enabled=False, pen=pen)
    Zone.objects.create(camera=camera, name="Feeder", kind="feeder", points=[[0, 0], [1, 0], [1, 1]])
    managing.add(manager, webhook := Webhook(url="https://hooks.test/", events=["clip.done"]))
    managing.send_test(manager, webhook)
    Frame.objects.create(
        reason="random",
        width=640,
        height=360,
        clip=clip,
        t=0,
        taken_at=NOON,
        answers={"animals": [], "tags": []},
    )
    Run.objects.create(kind="compare", version=Version.objects.create(stage="detector", origin="A test"))
    return ewe
