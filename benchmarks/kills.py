"""Kills parts of the production stack at random while it works, and compares the results with a calm run's.

    python -m benchmarks.kills FILE... [--kills 50] [--seed 1]

Give it a short clip, then other clips and photos of tags, whose numbers raise alerts. Copies are uploaded
for as long as the killing lasts, and every message is delivered twice. It exits with 1 if anything differs.
"""

import argparse
import http.client
import itertools
import json
import random
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import psutil
import psycopg
import redis

from tests.serving import wait_for
from tests.stack import Stack, distinct_copy
from workers.bench.remote import Remote

PROCESSES = ("web", "video1", "video2", "light", "scheduler", "recorder")
UNFINISHED_AT_ONCE = 4
RESULTS = {
    "tracks": ("index", "species", "number", "start", "end"),
    "behaviour-events": ("behaviour", "start", "end"),
    "tag-readings": ("number", "t"),
}


def slow_down(clip: Path, slowed: Path, seconds: float = 130) -> Path:
    """The same few frames spread over three spans, so that tracks cross from one to the next."""
    with av.open(clip) as source, av.open(slowed, "w") as output:
        stream = source.streams.video[0]
        copy = output.add_stream_from_template(stream)
        factor = round(seconds * av.time_base / source.duration)
        for packet in source.demux(stream):
            if packet.dts is not None:
                packet.pts, packet.dts, packet.stream = packet.pts * factor, packet.dts * factor, copy
                output.mux(packet)
    return slowed


class Receiver(BaseHTTPRequestHandler):
    """Keeps the webhook messages' ids for each alert. A repeat with the same id is one message."""

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.heard[message["data"]["id"]].append(self.headers["webhook-id"])
        self.send_response(204)
        self.end_headers()

    def log_message(self, *details):
        pass


class Run:
    def __init__(self, stack: Stack, files: list[Path]) -> None:
        self.stack, self.files, self.sent, self.calm = stack, files, [], threading.Event()
        stack.up(*PROCESSES)
        self.remote = Remote(stack)
        self.receiver = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
        self.receiver.heard = defaultdict(list)
        threading.Thread(target=self.receiver.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{self.receiver.server_port}/"
        self.remote.post("webhooks/", url=url, events=["alert.raised"], allow_private=True)

    def count(self, rows: str) -> int | None:
        with suppress(psycopg.OperationalError):
            return self.stack.query(f"SELECT count(*) FROM {rows}")
        return None

    def upload(self) -> None:
        """Each file at least once. As a client would, it sends a file again until it has an answer."""
        for number, file in enumerate(itertools.cycle(self.files)):
            if number >= len(self.files) and self.calm.is_set():
                return
            while (self.count("footage_job WHERE error = ''") or 0) >= UNFINISHED_AT_ONCE:
                time.sleep(0.3)
            copy = distinct_copy(file, self.stack.folder, number)
            for _ in range(200):
                with suppress(OSError, http.client.HTTPException):
                    self.sent.append((file, self.remote.upload(copy)))
                    break
                time.sleep(0.3)
            else:
                raise SystemExit(f"{file} was never accepted.\n{self.stack.output}")
            copy.unlink()

    def repeat_messages(self) -> int:
        repeated = set()
        broker = redis.Redis.from_url(self.stack.running["redis"].url)
        while not self.calm.is_set():
            with suppress(redis.RedisError), broker.monitor() as monitor:
                while not self.calm.is_set():
                    verb, queue, text, *_ = *monitor.next_command()["command"].split(" ", 2), "", ""
                    if verb == "LPUSH" and (message := json.loads(text))["headers"]["id"] not in repeated:
                        repeated.add(message["headers"]["id"])
                        message["properties"]["delivery_tag"] = uuid.uuid4().hex
                        broker.lpush(queue, json.dumps(message))
            time.sleep(0.1)
        return len(repeated)

    def kill(self, times: int, chance: random.Random) -> Counter[str]:
        """Each kill falls while a clip is being analysed, and takes a whole service or its inner process."""
        killed = Counter()
        for _ in range(times):
            time.sleep(chance.uniform(0, 2))
            wait_for(lambda: self.count("footage_job WHERE heartbeat_at > now() - interval '2 seconds'"))
            name = chance.choice([*PROCESSES, "postgres", "redis"])
            service = self.stack.running[name]
            killed[name.rstrip("12")] += 1
            inner = psutil.Process(service.process.pid).children() if name in PROCESSES else []
            if chance.random() < 0.5 and inner:
                inner[0].kill()
            else:
                service.kill()
                time.sleep(chance.uniform(0, 2))
                service.start()
            for each in self.stack.running.values():
                if each.process.poll() is not None:  # Docker's restart policy
                    each.start()
        return killed

    def outcome(self) -> tuple[list, list]:
        wait_for(lambda: self.count("footage_job WHERE error = ''") == 0, 600)
        results = [
            (file, self.remote.clip(clip)["status"], *(self.found(name, clip) for name in RESULTS))
            for file, clip in self.sent
        ]
        alerts = self.remote.get("alerts/?page_size=1000")["results"]
        wait_for(lambda: self.receiver.heard.keys() >= {alert["id"] for alert in alerts}, 400)
        return results, sorted((alert["kind"], alert["number"], alert["status"]) for alert in alerts)

    def found(self, name: str, clip: dict) -> list[str]:
        return sorted(str([row[key] for key in RESULTS[name]]) for row in self.remote.results(name, clip))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        options.files.append(slow_down(options.files[0], Path(folder, "slowed.mp4")))
        with Stack(Path(folder, "calm"), BELLWETHER_HTTPS="0") as stack:
            calm = Run(stack, options.files)
            calm.calm.set()
            calm.upload()
            expected, expected_alerts = calm.outcome()
        with Stack(Path(folder, "rough"), BELLWETHER_HTTPS="0") as stack, ThreadPoolExecutor() as pool:
            rough = Run(stack, options.files)
            uploading, repeating = pool.submit(rough.upload), pool.submit(rough.repeat_messages)
            try:
                killed = rough.kill(options.kills, random.Random(options.seed))
            finally:
                rough.calm.set()
                Path(tempfile.gettempdir(), "bellwether-kills.log").write_text(stack.output)
            uploading.result()
            results, alerts = rough.outcome()
            repeated, stored = repeating.result(), rough.count("footage_clip")
            doctor = stack.run("doctor", "--thorough")

    faults = [f"{result[0]} differs: {result[1:]}" for result in results if result not in expected]
    heard = rough.receiver.heard.values()
    faults += [f"{stored} clips are stored of {len(results)}"] * (stored != len(results))
    faults += [f"alerts differ: {alerts}, not {expected_alerts}"] * (alerts != expected_alerts)
    faults += [f"an alert made two messages: {ids}" for ids in heard if len(set(ids)) > 1]
    print(f"{killed.total()} kills: {dict(killed)}. {repeated} messages were delivered twice.")
    totals = [f"{sum(len(result[2 + n]) for result in results)} {name}" for n, name in enumerate(RESULTS)]
    print(f"{len(results)} clips, {', '.join(totals)}, {len(alerts)} alerts")
    print(f"Webhook calls, repeats included: {sum(map(len, heard))}")
    print(f"Folders left by uploads that were cut short: {doctor.count('unknown: ')}")
    print("\n".join(faults) or "All equal those of the calm run.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
