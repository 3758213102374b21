"""Generates a client from a running farm's whole schema, then uploads a clip with it and reads the events.

python benchmarks/api_client.py CLIP
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.farm.integrations import generated  # noqa: E402
from tests.serving import Server  # noqa: E402


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home"), echo=False) as server:
        token = server.run("create_token", "--role", "staff")
        signed = {"Authorization": f"Bearer {token}"}
        reply = httpx.get(
            f"{server.url}/api/v1/schema/?format=json", headers=signed, trust_env=False, timeout=120
        )
        module = generated.generate(reply.json(), Path(folder))
        clip, events = generated.upload_and_read(
            module, server.url, token, Path(sys.argv[1]), lambda: time.sleep(1)
        )
    print(f"{sum(map(len, reply.json()['paths'].values()))} operations generated without a warning.")
    print(
        f"{clip.name}: {clip.status}, with the events {dict(Counter(str(each.behaviour) for each in events))}"
    )
    return int(clip.status != "done" or not events)


if __name__ == "__main__":
    sys.exit(main())
