"""Against a real S3 server."""

import zipfile

import pytest
from asgiref.sync import async_to_sync

from farm.footage import changes
from farm.operations import bucket, offloading
from farm.operations.backups import making
from farm.operations.inventory import MISSING, Inventory
from farm.operations.models import BucketFile
from tests.conftest import require_programs
from tests.farm.footage.building import analyse, span
from tests.farm.operations.filling import add_stored_clip
from tests.services import S3
from tests.serving import free_port

pytestmark = pytest.mark.django_db(transaction=True)
# Large enough to be sent in parts.
VIDEO = bytes(range(256)) * 40_000


@pytest.fixture(scope="module")
def server():
    require_programs("weed")
    with S3() as server:
        yield server


@pytest.fixture
def clip(server, settings, farm):
    clip = analyse(add_stored_clip(VIDEO), span())
    settings.S3_CONNECTION, settings.S3_BUCKET = server.connection, "video"
    with bucket.client() as s3:
        if not s3.list_buckets()["Buckets"]:
            s3.create_bucket(Bucket="video")
    return clip


@async_to_sync
async def body(response):
    return b"".join([piece async for piece in response.streaming_content])


def test_finished_video_moves_to_the_bucket_and_is_used_from_there(clip, manager, client_for, tmp_path):
    waiting = add_stored_clip()
    offloading.run()
    assert clip.original.exists(), "it has not rested yet"
    offloading.run(resting_seconds=0)
    assert waiting.original.exists() and not clip.original.exists()

    client, url = client_for(manager), f"/clips/{clip.pk}/original/"
    assert body(client.get(url)) == VIDEO
    assert body(client.get(url, headers={"Range": "bytes=1000-1999999"})) == VIDEO[1000:2_000_000]
    making.make(tmp_path / "farm.zip", video=True)
    assert zipfile.ZipFile(tmp_path / "farm.zip").read(f"media/{bucket.key(clip.original)}") == VIDEO
    assert not any(Inventory(thorough=True).faults.values())

    assert bucket.fetch(clip.original).read_bytes() == VIDEO
    offloading.run(again=True, resting_seconds=0)
    assert not clip.original.exists()

    original = clip.original
    changes.delete(manager, clip)
    assert offloading.size_in_bucket(original) == len(VIDEO)
    offloading.run()
    assert offloading.size_in_bucket(original) is None


def test_video_stays_on_the_disk_while_the_bucket_is_down_or_refuses(clip, settings, server):
    for wrong in ({"endpoint_url": f"http://127.0.0.1:{free_port()}"}, {"aws_secret_access_key": "wrong"}):
        settings.S3_CONNECTION = server.connection | wrong
        with pytest.raises(bucket.Unreachable):
            offloading.run(resting_seconds=0)
        assert clip.original.read_bytes() == VIDEO


def test_a_video_that_the_bucket_lost_is_reported_and_sent_again_if_it_turns_up(clip):
    offloading.run(resting_seconds=0)
    with bucket.client() as s3:
        s3.delete_object(**bucket.address(clip.original))
    assert Inventory(thorough=True).faults[MISSING] == [clip.original]
    clip.original.write_bytes(VIDEO)
    offloading.run(again=True, resting_seconds=0)
    assert offloading.size_in_bucket(clip.original) == len(VIDEO)


def test_records_from_before_a_move_find_the_video_again_and_do_not_delete_it(clip):
    offloading.run(resting_seconds=0)
    BucketFile.objects.update(clip=None)  # as they stood during the upload
    offloading.run()
    assert bucket.exists(clip.original)
    BucketFile.objects.all().delete()  # as they stood before it
    offloading.run(again=True)
    assert bucket.fetch(clip.original).read_bytes() == VIDEO
