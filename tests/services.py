"""Real PostgreSQL, Redis and S3 servers, on loopback and in folders that are thrown away.

`python -m tests.services pytest tests/farm` runs tests on PostgreSQL and Redis instead of SQLite.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from tests.serving import create_database, free_port, wait_for


def program(name):
    """Debian keeps PostgreSQL's off the PATH."""
    return shutil.which(name) or max(
        map(str, Path("/usr/lib/postgresql").glob(f"*/bin/{name}")), default=None
    )


def kill_family(pid):
    """As a power cut would."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        parent.suspend()
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Service:
    """`command` replaces the program's name, to give it options of its own."""

    name = user = None

    def __init__(self, password="not-a-secret", command=None):
        self.password, self.port = password, free_port()
        self.command = [program(self.name), *(command or [self.name])[1:]]

    def __enter__(self):
        # Not under a private folder, which another user could not reach.
        self.folder = Path(tempfile.mkdtemp(prefix=f"bellwether-{self.name}-", dir="/tmp"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def environment(self):
        return {"PATH": os.environ["PATH"], "HOME": str(self.folder)}

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                [*self.command, *map(str, self.options())],
                stdout=output,
                stderr=output,
                cwd=self.folder,
                user=self.user,
                env=self.environment(),
            )
        wait_for(lambda: self.process.poll() is not None or self.is_ready())
        assert self.process.poll() is None, log.read_text()

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        if self.process.poll() is None:
            kill_family(self.process.pid)
        self.process.wait()


class Postgres(Service):
    name = "postgres"
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    @property
    def url(self):
        return f"postgresql://bellwether:{self.password}@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        options = "-D data -U bellwether --pwfile password -A scram-sha-256 -E UTF8 --no-sync --no-locale"
        # Sorts words as the usual en_US.UTF-8 does, and not by their bytes.
        command = [program("initdb"), *options.split(), "--locale-provider=icu", "--icu-locale=en-US"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def options(self):
        # Killing a process loses nothing that it has written, so only a real power cut needs fsync.
        return ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", "", "-F", "-c", "jit=off"]

    def create(self, name):
        return create_database(self.url, name)

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


class Redis(Service):
    name = "redis-server"

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def options(self):
        place = ["--bind", "127.0.0.1", "--port", self.port, "--databases", 10_000]
        return [*place, "--save", "", "--requirepass", self.password]


class S3(Service):
    """SeaweedFS."""

    name = "weed"

    @property
    def connection(self):
        return {
            "endpoint_url": f"http://127.0.0.1:{self.port}",
            "region_name": "us-east-1",
            "aws_access_key_id": "bellwether",
            "aws_secret_access_key": self.password,
        }

    def environment(self):
        return super().environment() | {
            "AWS_ACCESS_KEY_ID": "bellwether",
            "AWS_SECRET_ACCESS_KEY": self.password,
        }

    def options(self):
        options = (
            "server -s3 -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none"
        )
        small = "-master.volumeSizeLimitMB=64 -volume.max=20 -volume.minFreeSpace=100MiB"
        sockets = "-filer.localSocket=filer.sock -s3.localSocket=s3.sock -s3.port.iceberg=0"
        ports = [
            f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        self.ports = getattr(self, "ports", None) or {name: free_port() for name in ports}
        places = [f"{name}={port}" for name, port in (self.ports | {"-s3.port": self.port}).items()]
        return [*f"{options} {small} {sockets}".split(), *places]


def main():
    with Postgres() as postgres, Redis() as redis:
        urls = {"TEST_DATABASE_URL": postgres.url, "TEST_REDIS_URL": redis.url}
        return subprocess.call(sys.argv[1:], env=os.environ | urls)


if __name__ == "__main__":
    sys.exit(main())
