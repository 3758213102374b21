"""A container's health check: `python -m workers.health PROCESS [PORT]`. It loads no Django."""

import http.client
import os
import sys
import time
from contextlib import closing, suppress

import psutil

# One that keeps dying never gets this old.
SETTLED_SECONDS = 3


def answers(address: str, port: int, timeout: float = 1) -> bool:
    with suppress(OSError), closing(http.client.HTTPConnection(address, port, timeout=timeout)) as connection:
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    return False


def _is_settled(name: str) -> bool:
    return any(
        each.info["name"] == f"bw-{name}" and time.time() - each.info["create_time"] > SETTLED_SECONDS
        for each in psutil.process_iter(["name", "create_time"])
    )


def check(name: str, port: str = "8000") -> str | None:
    """What is wrong, if anything."""
    if name == "web":
        return None if answers("127.0.0.1", int(port), timeout=5) else "/healthz does not answer."
    import psycopg
    import redis

    try:
        psycopg.connect(os.environ["DATABASE_URL"], connect_timeout=3).close()
        redis.Redis.from_url(os.environ["REDIS_URL"], socket_timeout=3, socket_connect_timeout=3).ping()
    except (psycopg.Error, redis.RedisError) as error:
        return " ".join(str(error).split())
    return None if _is_settled(name) else f"The {name} process is not staying up."


if __name__ == "__main__":
    sys.exit(check(*sys.argv[1:]))
