"""The services of docker/compose.yaml as plain processes, with its commands, settings and health checks.

Only what a container would supply differs: each listens on a free loopback port, and /data is a given folder.
"""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psycopg
import yaml

from tests.services import Postgres, Redis, kill_family
from tests.serving import environment, free_port, wait_for

DOCKER = Path(__file__).parents[1] / "docker"


def configured(folder):
    """The compose file's services, with the variables that docker/configure writes put in."""
    subprocess.run([shutil.copy(DOCKER / "configure", folder), "localhost"], check=True, capture_output=True)
    given = dict(line.split("=") for line in (folder / ".env").read_text().split())
    text = (DOCKER / "compose.yaml").read_text()
    text = re.sub(r"\$\{(\w+):(?:-([^}]*)|\?[^}]*)\}", lambda match: given.get(match[1], match[2]), text)
    return given, yaml.safe_load(text)["services"]


def distinct_copy(file, folder, mark):
    """Decoders ignore what follows the end, but the upload is no longer a duplicate."""
    copy = folder / f"{file.stem}-{mark}{file.suffix}"
    box = f"free{mark}".encode()
    copy.write_bytes(file.read_bytes() + (len(box) + 4).to_bytes(4) + box)
    return copy


class Container:
    def __init__(self, command, variables, log):
        self.command, self.variables, self.log = command, variables, log

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, env=self.variables, stdout=log, stderr=log)

    def kill(self):
        if self.process.poll() is None:
            kill_family(self.process.pid)
        self.process.wait()


class Stack:
    """Starts PostgreSQL and Redis. `up` starts the rest."""

    def __init__(self, folder, **extra):
        self.folder, self.home, self.port = folder, folder / "data", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._extra = extra
        self.running = {}

    def __enter__(self):
        self.folder.mkdir(exist_ok=True)
        given, self.services = configured(self.folder)
        with ExitStack() as held:
            for name, kind in (("postgres", Postgres), ("redis", Redis)):
                service = kind(given[f"{name.upper()}_PASSWORD"], self.services[name]["command"])
                self.running[name] = held.enter_context(service)
            self.running["postgres"].create("bellwether")
            self._held = held.pop_all()
        return self

    def __exit__(self, *error):
        self._held.close()

    def variables(self, service="web"):
        def local(value):
            return re.sub(r"@(\w+):\d+", lambda match: f"@127.0.0.1:{self.running[match[1]].port}", value)

        stated = {name: local(value) for name, value in self.services[service]["environment"].items()}
        variables = environment(self.home, shared_servers=False, **stated | self._extra)
        return variables | {"PATH": f"{Path(sys.executable).parent}:{variables['PATH']}"}

    def up(self, *names, prefix=()):
        """A name may end in a number, for a second of its kind."""
        for name in names:
            service = name.rstrip("0123456789")
            command = [*prefix, *self.services[service]["command"]]
            if service == "web":
                command += ["--host", "127.0.0.1", "--port", str(self.port)]
            self.running[name] = Container(command, self.variables(service), self.folder / f"{name}.log")
            self.running[name].start()
            self._held.callback(self.running[name].kill)
        for container in map(self.running.get, names):
            wait_for(lambda it=container: "Ctrl+C" in it.log.read_text() or it.process.poll() is not None)
            assert container.process.poll() is None, container.log.read_text()

    def is_healthy(self, service):
        _, *check = self.services[service]["healthcheck"]["test"]
        port = {"postgres": "-p", "redis": "-p"}.get(service)
        if port:
            check[1:1] = [port, str(self.running[service].port)]
        else:
            check.append(str(self.port))
        return not subprocess.run(check, env=self.variables(service), capture_output=True).returncode

    def connect(self):
        return psycopg.connect(self.variables()["DATABASE_URL"], autocommit=True)

    def query(self, sql):
        with self.connect() as database:
            return database.execute(sql).fetchone()[0]

    def run(self, *arguments):
        command = ["bellwether", *map(str, arguments)]
        result = subprocess.run(command, env=self.variables(), capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    @property
    def output(self):
        return "".join(f"--- {log.name}\n{log.read_text()}" for log in sorted(self.folder.glob("*.log")))
