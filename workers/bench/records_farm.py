"""Builds a whole simulated farm, in which every table that grows is in proportion to the herd."""

import json
from datetime import datetime

from django.core.management import call_command
from django.db import connection, transaction

from farm.accounts.models import Farm, User
from farm.alerts import models as alerts
from farm.alerts.watching.sweep import sweep
from farm.integrations import models as integrations
from farm.integrations.journal import triggers
from farm.observations.history.models import Correction, PenNote
from farm.observations.models import Decision, EidRead, Reader
from farm.teaching import serving
from farm.teaching.models import Frame, Run, Version
from workers.bench import records_herd
from workers.bench.records_footage import CAMERAS, Footage
from workers.bench.records_sql import days_before, fill, one_of, seconds_before

_OPEN_ALERTS = 12


def build(animals: int, now: datetime) -> None:
    """A farm that is already there is only upgraded."""
    call_command("migrate", verbosity=0)
    if Farm.objects.exists():
        Frame.objects.update(answered_by=serving.signature())  # the models may have changed since
        return
    with connection.cursor() as cursor:
        for setting in ("journal_mode = MEMORY", "foreign_keys = OFF", "cache_size = -300000"):
            cursor.execute(f"PRAGMA {setting}")
    with transaction.atomic():
        simulate(animals, now)
    connection.close()


def simulate(animals: int, now: datetime) -> None:
    triggers.remove()
    User.objects.create(pk=1, username="manager", role="manager")
    Farm.objects.create(pk=1, name="Simulated farm", simulated=True)
    records_herd.simulate(animals, now)
    footage = Footage(animals, now)
    footage.simulate()
    _alerts(footage, animals // 20)
    _reviews(footage, animals // 20)
    _teaching(footage, animals // 100)
    sweep(now)
    triggers.after_migrating([])


def _alerts(footage: Footage, count: int) -> None:
    clip = f"n * {footage.clips // count}"
    at, number = footage.moment(clip), "printf('9%05d', n)"
    fill(
        alerts.Alert,
        count,
        kind="'unknown_tag'",
        cause=f"'unknown_tag:' || {number}",
        message="'Check this simulated animal.'",
        number=number,
        animal_id="(n - 1) % 100 + 1",
        pen_id=f"(n - 1) % {CAMERAS} + 1",
        clip_id=clip,
        t=0,
        raised_at=at,
        updated_at=at,
        closed_at=f"iif(n > {count - _OPEN_ALERTS}, NULL, {at})",
    )
    fill(alerts.Recipient, 1)
    sent = {"channel": "'email'", "reason": "'alert'", "status": "'sent'", "due_at": at}
    fill(alerts.Delivery, count, **sent, recipient_id=1, alert_id="n", created_at=at)
    fill(integrations.Webhook, 1, url="'https://simulated.invalid/'", active=0)
    posted = {"type": "'alert.raised'", "body": "'{}'", "status": "'delivered'", "due_at": "NULL"}
    fill(integrations.Delivery, count, **posted, webhook_id=1, created_at=at)


def _reviews(footage: Footage, count: int) -> None:
    clip, animal = f"n * {footage.clips // count}", "(n - 1) % 100 + 1"
    made = {"clip_id": clip, "animal_id": animal, "made_at": footage.moment(clip)}
    fill(Decision, count, **made, kind="'name'", t=0, on_animal=1, made_by_id=1)
    fill(Correction, count, **made, start=0, end=5, behaviour="'lying'", author_id=1)
    noted = {"date": days_before(footage.now, f"n / {records_herd.PENS} * 30"), "text": "'Simulated'"}
    fill(PenNote, count, **noted, pen_id=f"(n - 1) % {records_herd.PENS} + 1", author_id=1)
    fill(Reader, 1, name="'Race'")
    read_at = seconds_before(footage.now, f"30 * ({footage.animals} - n)")
    fill(EidRead, footage.animals, reader_id=1, eid="printf('999%012d', n + 7000000)", at=read_at)


def _teaching(footage: Footage, count: int) -> None:
    sheep = {"species": "sheep", "behaviour": "lying", "keypoints": None, "posed": False, "crowd": False}
    labels = {"animals": [sheep | {"box": [x, 50, x + 90, 120]} for x in range(0, 500, 100)], "tags": []}
    clip, checked = f"n * {footage.clips // count}", "n % 10 != 1"
    fill(
        Frame,
        count,
        key="printf('%032x', n)",
        reason=one_of("n", "random", "doubt", "spread"),
        status=f"iif({checked}, 'checked', 'waiting')",
        width=640,
        height=360,
        hash="printf('%08x%08x', n * 2654435761 % 4294967296, n * n * 40503 % 4294967296)",
        clip_id=clip,
        t=0,
        camera_id=f"(n - 1) % {CAMERAS} + 1",
        taken_at=footage.moment(clip),
        scene="'hour ' || n",
        answers=f"'{json.dumps(labels)}'",
        answered_by=f"'{serving.signature()}'",
        labels=f"iif({checked}, '{json.dumps(labels)}', NULL)",
        held_out=f"iif({checked}, n % 4 = 0, NULL)",
    )
    fill(Version, count // 20, key="printf('%032x', n)", stage="'detector'", origin="'Simulated'")
    ended = {"status": "'done'", "finished_at": footage.moment(clip)}
    fill(Run, count, **ended, key="printf('%032x', n)", kind="'pick'")
