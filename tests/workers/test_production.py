"""What docker/compose.yaml runs, as plain processes, on a farm that is moved in from SQLite."""

import json
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from tests.conftest import require_programs
from tests.farm.operations.filling import records
from tests.services import program
from tests.serving import free_port, run, wait_for
from tests.stack import DOCKER, Container, Stack, configured

BACKGROUND = ("video", "light", "scheduler", "recorder")
FILL = """
from farm.accounts.models import Token, User
from tests.farm.operations.filling import fill
fill()
print(Token.issue(User.objects.create(username="ann", role="manager"), "test", "manager"))
"""
# A decoder that crashes on one file.
CRASHING = """
import ctypes, os, pathlib, resource, sys
def watch(event, details):
    if event == "open" and str(details[0]).endswith("/original") and not inside:
        inside.append(1)
        name = pathlib.Path("/proc/self/comm").read_text().strip()
        if name == "bw-video" and os.path.getsize(details[0]) == 4321:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            ctypes.string_at(0)
        inside.clear()
inside = []
sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    require_programs("postgres", "redis-server", "caddy")
    folder = tmp_path_factory.mktemp("production")
    (folder / "sitecustomize.py").write_text(CRASHING)
    old = {"DATABASE_URL": "", "REDIS_URL": "", "PYTHONPATH": str(DOCKER.parent)}
    prepare = f"from farm.database import migrate; migrate()\n{FILL}"
    token = run(folder / "old", "shell", "--no-imports", "-c", prepare, **old).stdout.strip()
    assert run(folder / "old", "backup", folder / "sqlite.zip", "--video", **old).returncode == 0
    with Stack(folder, PYTHONPATH=str(folder)) as stack:
        stack.run("restore", folder / "sqlite.zip")
        stack.run("backup", folder / "postgres.zip")
        stack.up("web", *BACKGROUND)
        stack.token = token
        yield stack
        print(stack.output)


@pytest.fixture(scope="module")
def api(stack):
    """Through the proxy, over TLS."""
    port, folder = free_port(), stack.folder
    local = f"admin off\ndefault_bind 127.0.0.1\nhttp_port {free_port()}\nhttps_port {port}"
    text = (DOCKER / "Caddyfile").read_text().replace("admin off", local).replace("2020", str(free_port()))
    (folder / "Caddyfile").write_text(text)
    variables = {"HOME": str(folder), "FARM_HOST": "localhost", "FARM_WEB": f"127.0.0.1:{stack.port}"}
    proxy = Container(
        [program("caddy"), "run", "--config", folder / "Caddyfile"], variables, folder / "proxy.log"
    )
    proxy.start()
    try:
        wait_for(lambda: "certificate obtained successfully" in proxy.log.read_text(), 30)
        trust = ssl.create_default_context(cafile=next(folder.rglob("authorities/local/root.crt")))
        headers = {"Authorization": f"Bearer {stack.token}"}
        address = f"https://localhost:{port}"
        with httpx.Client(
            base_url=address, headers=headers, verify=trust, trust_env=False, timeout=60
        ) as client:
            client.trust = trust
            wait_for(lambda: answer(client, "/healthz"))
            yield client
    finally:
        proxy.kill()


def answer(api, path):
    with suppress(httpx.HTTPError):
        return api.get(path).raise_for_status().json()


def upload(api, folder, colour, size=0):
    Image.new("RGB", (64, 48), colour).save(folder / "photo.jpg")
    content = (folder / "photo.jpg").read_bytes().ljust(size, b"\0")
    return api.post("/api/v1/clips/", files={"file": ("photo.jpg", content)}).raise_for_status().json()


def outcome(api, clip):
    def ended():
        now = answer(api, f"/api/v1/clips/{clip['id']}/")
        return now and now["status"] in ("done", "failed") and now

    return wait_for(ended)


def test_the_move_to_postgresql_changed_no_record(stack):
    assert records(stack.folder / "postgres.zip") == records(stack.folder / "sqlite.zip")


def test_the_deployment_check_is_clean_and_pages_are_locked_down(stack, api):
    assert "no issues (0 silenced)" in stack.run("check", "--deploy", "--fail-level", "WARNING")
    headers = api.get("/sign-in/").headers
    assert (
        "script-src 'self';" in headers["Content-Security-Policy"] and "Strict-Transport-Security" in headers
    )


def test_a_file_that_crashes_the_decoder_fails_alone_and_raises_one_alert(stack, api):
    address = f"wss://localhost:{api.base_url.port}/api/v1/alerts/stream/"
    with connect(address, ssl=api.trust, additional_headers=api.headers.items(), proxy=None) as socket:
        bad, good = upload(api, stack.folder, "red", size=4321), upload(api, stack.folder, "green")
        assert outcome(api, good)["status"] == "done"
        assert outcome(api, bad)["error"] == "The worker crashed or hung on this file. It was tried 3 times."
        while "clip_failed" not in socket.recv(60):
            pass
    assert len(answer(api, "/api/v1/alerts/?kind=clip_failed")["results"]) == 1

    metrics = text_string_to_metric_families(api.get("/metrics").text)
    samples = {
        (each.name, *each.labels.values()): each.value for family in metrics for each in family.samples
    }
    assert samples["bellwether_clips", "failed"] == 1
    assert samples["bellwether_stage_seconds_total", "detector"] > 0


def test_work_goes_on_after_redis_and_postgresql_are_killed(stack, api):
    assert all(map(stack.is_healthy, ("web", "light", "postgres", "redis")))
    stack.running["redis"].kill()
    clip = upload(api, stack.folder, "blue")
    assert not stack.is_healthy("light")
    stack.running["postgres"].kill()
    for name in ("postgres", "redis"):
        stack.running[name].start()
    assert outcome(api, clip)["status"] == "done"


def test_a_worker_that_is_told_to_use_a_gpu_does_not_start_without_one(stack):
    variables = stack.variables("video") | {"BELLWETHER_DEVICE": "cuda", "CUDA_VISIBLE_DEVICES": ""}
    command = stack.services["video"]["command"]
    result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "would run on the CPU" in result.stderr


def test_compose_accepts_the_files_and_only_the_proxy_is_published(tmp_path):
    require_programs("docker-compose")
    configured(tmp_path)
    files = [f"--file={DOCKER / name}" for name in ("compose.yaml", "compose.gpu.yaml")]
    command = ["docker-compose", "--project-directory", tmp_path, *files, "config", "--format", "json"]
    services = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert all("healthcheck" in service for service in services.values())
    assert services["video"]["build"]["target"] == "cuda"
