"""Generates a client from a schema with openapi-python-client, and uses it as an integrator would."""

import json
import subprocess
import sys
from importlib import import_module
from unittest import mock


def generate(schema, folder):
    """Returns a function that imports the client's modules. A warning from the generator is an error."""
    (folder / "schema.json").write_text(json.dumps(schema))
    (folder / "options.json").write_text('{"post_hooks": []}')
    options = "generate --path schema.json --config options.json --meta none --fail-on-warning"
    command = [
        sys.executable,
        "-m",
        "openapi_python_client",
        *options.split(),
        "--output-path",
        "farm_client",
    ]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr

    def module(name):
        with mock.patch.object(sys, "path", [str(folder), *sys.path]):
            return import_module(f"farm_client.{name}")

    return module


def upload_and_read(module, url, token, path, wait):
    """The clip and its behaviour events. `wait` is called for as long as the clip is not finished."""
    client = module("client").AuthenticatedClient(url, token, httpx_args={"trust_env": False})
    with client, path.open("rb") as file:
        body = module("models").ClipUploadRequest(file=module("types").File(file, path.name))
        clip = module("api.clips.clips_create").sync(client=client, body=body)
        while clip.status in ("queued", "running"):
            wait()
            clip = module("api.clips.clips_retrieve").sync(clip.id, client=client)
        events = module("api.behaviour_events.behaviour_events_list").sync(client=client, clip=clip.id)
    return clip, events.results
