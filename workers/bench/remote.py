"""Talks to a real server over its API."""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

_BOUNDARY = "bellwether-0f6c1d52a9e84b7f"


class Remote:
    def __init__(self, server: Any, token: str | None = None) -> None:
        """`server` has a `url`, and can `run` a command on its farm."""
        self.url = f"{server.url}/api/v1/"
        self.token = token or server.run("create_token", "--role", "manager")

    def _call(self, path: str, body: Iterable[bytes] | bytes | None, headers: Mapping[str, str]) -> Any:
        request = Request(self.url + path, body, {"Authorization": f"Bearer {self.token}", **headers})
        with build_opener(ProxyHandler({})).open(request, timeout=600) as reply:
            return json.load(reply)

    def get(self, path: str) -> Any:
        return self._call(path, None, {})

    def post(self, path: str, **fields: object) -> Any:
        return self._call(path, json.dumps(fields).encode(), {"Content-Type": "application/json"})

    def clip(self, clip: Mapping[str, Any]) -> Any:
        return self.get(f"clips/{clip['id']}/")

    def results(self, name: str, clip: Mapping[str, Any]) -> Any:
        return self.get(f"{name}/?clip={clip['id']}&page_size=1000")["results"]

    def upload(self, path: Path) -> Any:
        """Streams the file, however large."""
        part = f'Content-Disposition: form-data; name="file"; filename="{path.name}"'
        head, tail = f"--{_BOUNDARY}\r\n{part}\r\n\r\n".encode(), f"\r\n--{_BOUNDARY}--\r\n".encode()
        headers = {
            "Content-Type": f"multipart/form-data; boundary={_BOUNDARY}",
            "Content-Length": str(len(head) + path.stat().st_size + len(tail)),
        }
        with path.open("rb") as file:
            return self._call("clips/", chain([head], iter(partial(file.read, 2**20), b""), [tail]), headers)
