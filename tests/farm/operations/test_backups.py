import json
import os
import threading
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from farm import home, sealing
from farm.herd.models import Pen
from farm.operations.backups import archive, automatic, making
from tests.farm.footage.building import add_pen
from tests.farm.operations.filling import fill, records
from tests.serving import run

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def backup(manager, tmp_path):
    fill()
    making.make(tmp_path / "farm.zip", video=True)
    return tmp_path / "farm.zip"


def rewrite(backup, change):
    with zipfile.ZipFile(backup) as source:
        members = {name: source.read(name) for name in source.namelist()}
    manifest = json.loads(members.pop(archive.MANIFEST))
    change(members, manifest)
    with zipfile.ZipFile(backup, "w") as output:
        for name, content in {**members, archive.MANIFEST: json.dumps(manifest)}.items():
            output.writestr(name, content)


def test_a_restored_farm_equals_the_original_and_is_replaced_only_when_asked(manager, tmp_path, settings):
    clip, new = fill(), tmp_path / "new"
    sealing.seal("makes the key")
    call_command("backup", tmp_path / "farm.zip", "--video")
    assert run(new, "restore", tmp_path / "farm.zip").returncode == 0
    assert "--overwrite" in run(new, "restore", tmp_path / "farm.zip").stderr
    assert "saved as" in run(new, "restore", tmp_path / "farm.zip", "--overwrite").stdout

    (replaced,) = (new / "backups").iterdir()
    assert records(replaced) == records(tmp_path / "farm.zip")
    assert records(replaced)["footage_clip"][0] == {"rows": 1, "last_id": clip.pk + 1}
    assert (new / "media" / clip.original.relative_to(settings.MEDIA_ROOT)).read_bytes() == b"video"
    assert (new / "camera-key").read_text() == (settings.HOME / "camera-key").read_text()
    assert not (replaced.stat().st_mode | (new / "camera-key").stat().st_mode) & 0o077


def test_new_kinds_of_file_are_taken_but_video_and_caches_are_not(manager, tmp_path, media_root):
    fill()
    for name in ("new/model.onnx", "new/cache/checkpoint"):
        (media_root / name).parent.mkdir(exist_ok=True)
        (media_root / name).touch()
    names = making.make(tmp_path / "farm.zip")["sha256"]
    assert [name for name in names if name.startswith("media/")] == ["media/new/model.onnx"]


def test_writers_go_on_during_a_backup_and_none_of_their_work_is_in_it(manager, tmp_path):
    def write():
        add_pen("Added meanwhile")
        connection.close()

    def on_progress(count):
        if writer.ident is None:
            writer.start()
            writer.join(30)
            assert not writer.is_alive()

    writer = threading.Thread(target=write)
    tables = making.make(tmp_path / "farm.zip", progress=on_progress)["tables"]
    assert (Pen.objects.count(), tables["herd_pen"]["rows"]) == (1, 0)


def test_a_bad_backup_is_refused_before_anything_changes(backup, settings):
    whole = backup.read_bytes()
    key = "media/../secret-key"
    damage = {
        "has changed": lambda members, _: members.update({"records/herd_pen.jsonl": b"[]"}),
        "is missing": lambda members, _: members.pop("records/herd_pen.jsonl"),
        "outside": lambda members, manifest: (
            members.update({key: b""}),
            manifest["sha256"].update({key: ""}),
        ),
        "later version": lambda _, manifest: manifest["migrations"].append(["herd", "9999_future"]),
        "not a backup": lambda _, manifest: manifest.clear(),
    }
    for cause, change in damage.items():
        backup.write_bytes(whole)
        rewrite(backup, change)
        with pytest.raises(CommandError, match=cause):
            call_command("restore", backup, "--overwrite")
    middle = whole.index(b"video", whole.index(b"/original"))
    for content in (b"", whole[:-30], whole[:middle] + b"V" + whole[middle + 1 :]):
        backup.write_bytes(content)
        with pytest.raises(CommandError, match="damaged"):
            call_command("restore", backup, "--overwrite")
    backup.write_bytes(whole)
    with home.lock(settings.HOME, "serve", shared=True), pytest.raises(CommandError, match="Stop it first"):
        call_command("restore", backup, "--overwrite")
    assert Pen.objects.count() == 2


def test_a_load_that_fails_half_way_leaves_the_records_as_they_were(backup, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"
    add_pen("Added later")
    rewrite(backup, lambda _, manifest: manifest["tables"]["herd_pen"].update(rows=9))
    with pytest.raises(CommandError, match="rows of herd_pen are missing"):
        call_command("restore", backup, "--overwrite")
    assert Pen.objects.count() == 3 and not (settings.HOME / home.RESTORING).exists()


def test_a_file_that_is_no_backup_is_not_overwritten(tmp_path):
    (tmp_path / "herd.csv").write_text("tag\n16\n")
    with pytest.raises(CommandError, match="not a backup"):
        call_command("backup", tmp_path / "herd.csv")


def test_one_backup_a_night_is_kept_for_a_while_and_a_failure_costs_none(
    manager, settings, tmp_path, monkeypatch
):
    settings.BACKUP_DIR, settings.BACKUPS_KEPT = tmp_path / "backups", 2
    noon = datetime(2025, 6, 10, 12, tzinfo=UTC)
    # 00:30 and 01:30 UTC lie either side of two in the morning on this farm.
    taken = [automatic.nightly(noon + timedelta(hours=hours)) for hours in (0, 1, 12.5, 13.5, 72)]
    assert [bool(file) for file in taken] == [True, False, False, True, True]
    monkeypatch.setattr(archive, "SPARE_DISK_BYTES", 10**18)
    with pytest.raises(archive.BackupError, match="not enough room"):
        automatic.nightly(noon + timedelta(days=9))
    names = sorted(file.name for file in settings.BACKUP_DIR.iterdir())
    assert names == ["nightly-2025-06-11.zip", "nightly-2025-06-13.zip"]


def test_repeated_tries_keep_every_recent_safety_copy_and_an_upgrade_makes_one(manager, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path
    for day in range(1, 6):
        (tmp_path / f"before-upgrade-2025-06-0{day}-120000.zip").touch()
    os.utime(old := tmp_path / "before-upgrade-2025-06-01-120000.zip", (0, 0))
    first = automatic.before_upgrade(int)
    made_at = archive.manifest_of(first)["made_at"]
    assert archive.manifest_of(automatic.before_upgrade(int))["made_at"] == made_at
    assert len(automatic.kept()) == 5 and not old.exists()


def test_video_that_is_not_found_is_counted(manager, tmp_path, capsys):
    fill().original.unlink()
    call_command("backup", tmp_path / "farm.zip", "--video")
    assert "was not found: 1." in capsys.readouterr().err
