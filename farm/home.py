"""The data folder: where it is, and the secrets and locks kept in it. Needs no Django."""

import fcntl
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

KEY_FILES = "*-key"
RESTORING = "restore-unfinished"
FARMS_OWN = (
    "DATABASE_URL",
    "REDIS_URL",
    "BELLWETHER_SECRET_KEY",
    "BELLWETHER_CAMERA_KEY",
    "BELLWETHER_S3_BUCKET",
    "BELLWETHER_BACKUP_DIR",
)


def location() -> Path:
    return Path(os.environ.get("BELLWETHER_HOME") or "~/.bellwether").expanduser().resolve()


def switch_to_demo() -> None:
    """Point this process and its children at the demo's folder, and away from all that the farm uses."""
    # Inside the data folder, which is the one place known to be writable.
    location().mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ["BELLWETHER_HOME"] = str(location() / "demo")
    for name in FARMS_OWN:
        os.environ.pop(name, None)


def prepare(home: Path) -> Path:
    if not home.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("locks", "media", "tmp"):
        (home / name).mkdir(mode=0o700, exist_ok=True)
    return home


@contextmanager
def lock(home: Path, name: str, wait: bool = True, shared: bool = False) -> Iterator[None]:
    """A lock between processes, released however its holder ends. BlockingIOError if taken and not `wait`."""
    with (home / "locks" / name).open("a+") as file:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield


def is_served(home: Path) -> bool:
    try:
        with lock(home, "serve", wait=False):
            return False
    except BlockingIOError:
        return True


def secret(home: Path, name: str, generate: Callable[[], str] = lambda: secrets.token_urlsafe(50)) -> str:
    """Made on first use and kept in a file that only its owner can read."""
    path = home / name
    with lock(home, name):
        if not path.exists() or not path.read_text().strip():
            path.touch(mode=0o600)
            path.write_text(generate())
        return path.read_text().strip()
