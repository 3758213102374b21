"""Many clients and open sockets on the simulated farm, while a clip is analysed.

    python -m benchmarks.load CLIP [--production] [--clients 50] [--sockets 200] [--pause 2] [--seconds 40]

Each client asks for a page or an API list at random, then pauses for `--pause` seconds on average. Each
socket has a session of its own. The clients run on the server's cores.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import quantiles

import httpx
import psutil
from websockets.asyncio.client import connect

from tests.serving import Server, wait_for
from tests.stack import Stack
from workers.bench.footage import loop
from workers.bench.remote import Remote

PAGES = ["/", "/herd/", "/herd/{animal}/", "/pens/", "/clips/", "/alerts/"]
LISTS = ["animals/", "animals/{animal}/", "pens/", "clips/", "alerts/", "tracks/", "behaviour-events/"]
PREPARE = """
from django.conf import settings
from django.db import transaction
from django.test import Client
from farm.accounts.models import User
from farm.demo.simulation import simulate
with transaction.atomic():
    simulate()
    user = User.objects.create(username="visitor", role="manager")
    for _ in range({count}):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        print(f"{{settings.SESSION_COOKIE_NAME}}={{client.cookies[settings.SESSION_COOKIE_NAME].value}}")
"""


async def browse(url, headers, animals, options, chance, timings, errors):
    async with httpx.AsyncClient(base_url=url, timeout=30, trust_env=False, verify=False) as client:
        await asyncio.sleep(1 + chance.uniform(0, options.pause))
        ends = time.monotonic() + options.seconds
        while time.monotonic() < ends:
            path = chance.choice(PAGES + [f"/api/v1/{name}" for name in LISTS])
            start = time.perf_counter()
            try:
                reply = await client.get(
                    path.format(animal=chance.choice(animals)), headers=headers[path in PAGES]
                )
                errors.update([f"{reply.status_code} {path}"] * (reply.status_code != 200))
            except httpx.HTTPError as error:
                errors[f"{error!r} {path}"] += 1
            timings[path].append(time.perf_counter() - start)
            await asyncio.sleep(chance.uniform(0, 2 * options.pause))


async def listen(socket, heard):
    async for _ in socket:
        heard[socket] += 1


async def measure(url, remote, clip, cookies, options):
    timings, errors, heard = defaultdict(list), Counter(), Counter()
    animals = [animal["id"] for animal in remote.get("animals/")["results"]]
    listeners = []
    for cookie in cookies[: options.sockets]:
        address = f"{url.replace('http', 'ws')}/ws/live/"
        socket = await connect(address, additional_headers={"Cookie": cookie}, proxy=None)
        await socket.send(json.dumps({"after": 0, "clips": [clip["id"]]}))
        listeners.append(asyncio.create_task(listen(socket, heard)))
    async with asyncio.TaskGroup() as clients:
        for number, cookie in enumerate(cookies[: options.clients]):
            headers = [{"Authorization": f"Bearer {remote.token}"}, {"Cookie": cookie}]
            clients.create_task(
                browse(url, headers, animals, options, random.Random(number), timings, errors)
            )
    errors["sockets that closed"] += sum(listener.done() for listener in listeners)
    errors["sockets that heard of no progress"] += options.sockets - sum(n > 2 for n in heard.values())
    return timings, +errors


def web_seconds():
    web = [each for each in psutil.Process().children(recursive=True) if each.name() == "bw-web"]
    return sum(sum(each.cpu_times()[:2]) for each in web)


def percentiles(seconds):
    cuts = quantiles(seconds, n=100, method="inclusive")
    return f"{len(seconds):5} replies; median {cuts[49] * 1000:.0f} ms, 95% within {cuts[94] * 1000:.0f} ms"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--production", action="store_true", help="PostgreSQL, Redis and separate processes")
    for name, default in (("clients", 50), ("sockets", 200), ("seconds", 40)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--pause", type=float, default=2)
    options = parser.parse_args()

    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        if options.production:
            server = held.enter_context(Stack(folder, BELLWETHER_HTTPS="0"))
            server.up("web", "video", "light", "scheduler", "recorder")
        else:
            server = held.enter_context(Server(folder / "home"))
        script = PREPARE.format(count=max(options.clients, options.sockets))
        cookies, remote = server.run("shell", "--no-imports", "-c", script).split(), Remote(server)
        loop(options.clip, folder / "long.mp4", 20 * options.seconds)
        clip = remote.upload(folder / "long.mp4")
        wait_for(lambda: remote.clip(clip)["progress"])
        before, used = remote.clip(clip), web_seconds()
        timings, errors = asyncio.run(measure(server.url, remote, clip, cookies, options))
        after, used = remote.clip(clip), web_seconds() - used

    for path, seconds in sorted(timings.items()):
        print(f"{path:30}{percentiles(seconds)}")
    print(f"{'All':30}{percentiles([each for seconds in timings.values() for each in seconds])}")
    analysed = (after["progress"] - before["progress"]) * after["duration"]
    print(f"Meanwhile {analysed:.0f} s of video were analysed, and the clip is {after['status']}.")
    print(f"The web used {1000 * used / sum(map(len, timings.values())):.0f} ms of CPU for each reply.")
    print(f"Errors: {dict(errors) or 'none'}")
    return bool(errors) or after["status"] != "running"


if __name__ == "__main__":
    sys.exit(main())
