"""What each supervised process runs."""

import os
import socket
import warnings
from functools import partial
from typing import Any

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.urls import reverse

from farm import home
from farm.backends.sqlite3.base import reuse_connections
from workers import recorder, video_worker
from workers.app import app
from workers.supervisor import Child

LIGHT_THREADS = 16
# It gives up reconnecting early, so that the next request tries afresh and waits out no long back-off.
POOL = {"min_size": 2, "max_size": 20, "timeout": 10, "reconnect_timeout": 5}


def web(listener: socket.socket) -> None:
    import uvicorn

    from farm.alerts import watchdog
    from farm.asgi import application

    reuse_connections()
    database = settings.DATABASES["default"]
    if database["ENGINE"].endswith("postgresql"):
        # Each request has a thread of its own, and would otherwise open a connection of its own.
        database["CONN_HEALTH_CHECKS"] = True
        database["OPTIONS"]["pool"] = POOL

    # Loads every view now, so that the first visitor does not wait for it.
    reverse("healthz")
    watchdog.start()
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        server_header=False,
        # Without a proxy, a forwarded address is only a way around the limit on sign-in attempts.
        proxy_headers=settings.BEHIND_HTTPS_PROXY,
        ws_max_size=65_536,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])


def _work(queue: str, **pool: Any) -> None:
    reuse_connections()
    # Celery warns about root because of pickled messages, and takes only JSON here.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    quietly = {"quiet": True, "without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.Worker(hostname=f"{queue}@{socket.gethostname()}", queues=[queue], **quietly, **pool).start()


def video(last_status: int | None) -> None:
    """One task at a time, since the models use every core."""
    # Pages stay quick while a clip takes every core.
    os.nice(5)
    if last_status is not None:
        video_worker.recover(last_status)
    video_worker.Minder()
    _work("video", pool="solo", concurrency=1)


def light() -> None:
    """Everything but video. It mostly waits for the network or the disk, so threads will do."""
    _work("light", pool="threads", concurrency=LIGHT_THREADS)


def scheduler() -> None:
    # A second one stands by until the first ends.
    with home.lock(settings.HOME, "scheduler"):
        app.Beat(quiet=True).run()


def web_child(listener: socket.socket) -> Child:
    return Child("web", partial(web, listener), [listener.fileno()], grace=4)


def child(name: str) -> Child:
    """The workers need no grace: a task that was cut short is simply run again."""
    if name == "video":
        worker: Child = Child(name, lambda: video(worker.last_status))
        return worker
    if name == "recorder":
        return Child(name, recorder.run, grace=3)
    return Child(name, {"light": light, "scheduler": scheduler}[name])


BACKGROUND = ("video", "light", "scheduler", "recorder")
