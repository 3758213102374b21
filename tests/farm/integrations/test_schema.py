import json
import re

from farm.accounts.models import Token
from farm.footage.models import Clip
from farm.integrations.openapi.views import description
from tests.farm.footage.building import analyse, span, track
from tests.farm.integrations import generated
from tests.farm.integrations.fuzzing import fuzz
from tests.farm.integrations.stock import stock
from tests.vision.media import write_video


def test_schemathesis_finds_no_server_error_or_mismatch(manager, tmp_path):
    stock(manager)
    token = Token.issue(manager, "Fuzzing", "manager")
    status, output = fuzz(token, tmp_path, "--phases=fuzzing", "--max-examples=1", "--mode=positive")
    assert status == 0, output
    assert int(re.search(r"Tested: (\d+)", output)[1]) > 150


def only(schema, *paths):
    """benchmarks/api_client.py generates the whole client, which takes much longer."""
    kept = {"paths": {path: schema["paths"][path] for path in paths}, "components": {"schemas": {}}}
    known = kept["components"]["schemas"]
    while missing := set(re.findall(r'schemas/(\w+)"', json.dumps(kept))) - known.keys():
        known |= {name: schema["components"]["schemas"][name] for name in missing}
    return schema | kept


def test_a_generated_client_uploads_a_clip_and_reads_its_events(live_server, staff, tmp_path):
    schema = only(description(), "/api/v1/clips/", "/api/v1/clips/{id}/", "/api/v1/behaviour-events/")
    bouts = [("eating", 0, 0.5), (None, 0.5, 1)]
    clip, events = generated.upload_and_read(
        generated.generate(schema, tmp_path),
        live_server.url,
        Token.issue(staff, "Generated", "staff"),
        write_video(tmp_path / "pen.mp4", 25),
        wait=lambda: analyse(Clip.objects.get(), span(track(1, None, bouts), end=1)),
    )
    assert (clip.name, clip.status) == ("pen.mp4", "done")
    assert [(event.behaviour, event.start, event.end) for event in events] == bouts
