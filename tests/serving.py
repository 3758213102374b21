"""Runs the real command, as a user would."""

import fcntl
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import zlib
from pathlib import Path

PASSWORD = "ewes graze uphill"
# Whoever runs the tests may have a real farm's settings in their shell.
NOT_INHERITED = ("DJANGO_", "BELLWETHER_", "DATABASE_URL", "REDIS_URL")
COMMAND = [str(Path(sys.executable).with_name("bellwether"))]


def create_database(server_url, name):
    """Unless it exists. Returns its URL."""
    import psycopg

    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute("SELECT pg_advisory_lock(0)")
        if not server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
            server.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


def environment(home, shared_servers=True, **extra):
    """Under `python -m tests.services`, each data folder gets a PostgreSQL database and a Redis one."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
    if shared_servers and "TEST_DATABASE_URL" in inherited:
        number = zlib.crc32(bytes(Path(home)))
        inherited["DATABASE_URL"] = create_database(inherited["TEST_DATABASE_URL"], f"farm_{number}")
        inherited["REDIS_URL"] = f"{inherited['TEST_REDIS_URL'].rpartition('/')[0]}/{number % 10_000}"
    return {**inherited, "BELLWETHER_HOME": str(home), **extra}


def run(home, *arguments, **extra):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(home, **extra), capture_output=True, text=True, timeout=300
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


def copy_blank_database(home):
    """Migrating takes seconds, so a run of the tests does it once. tests/conftest.py says where."""
    blank = Path(os.environ["TEST_BLANK_FARM"])
    with blank.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not blank.exists():
            assert run(blank, "export_animals", DATABASE_URL="").returncode == 0
    home.mkdir(mode=0o700, parents=True)
    for file in blank.glob("farm.sqlite3*"):
        shutil.copy(file, home)


class Server:
    def __init__(self, home, *arguments, echo=True, fresh=False, **extra):
        if "TEST_BLANK_FARM" in os.environ and not (fresh or arguments or home.exists()):
            copy_blank_database(home)
        self.home = home
        self._echo = echo
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [*COMMAND, *(arguments or ["serve"]), "--port", str(self.port)]
        self._environment = environment(home, **extra)
        self._log = home.with_name(f"{home.name}-{self.port}.log")

    def __enter__(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(self._command, env=self._environment, stdout=log, stderr=log)
        try:
            wait_for(lambda: "Ctrl+C" in self.output or self.process.poll() is not None, 400)
        except AssertionError:
            self.process.terminate()
            raise
        assert self.process.poll() is None, self.output
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(60)
        if self._echo:
            print(self.output)

    @property
    def output(self):
        return self._log.read_text()

    @property
    def setup_code(self):
        return re.search(r"code: (\S+)", self.output)[1]

    def run(self, *arguments):
        """Run another command on the same data folder and return what it printed."""
        result = run(self.home, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def set_up(self, page):
        """Make the first visit, which leaves the page signed in as `manager`."""
        page.goto(self.url)
        page.get_by_label("Set-up code").fill(self.setup_code)
        page.get_by_label("Farm name").fill("Test farm")
        page.get_by_label("Time zone").select_option("Europe/London")
        page.get_by_label("Your name").fill("Manager")
        page.get_by_label("Username").fill("manager")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_role("button", name="Create the farm").click()
        page.wait_for_url(f"{self.url}/")

    def sign_in(self, page, username="manager", password=PASSWORD):
        page.goto(f"{self.url}/sign-in/")
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{self.url}/")
