import ipaddress
import os
import shutil
import socket
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

import psutil
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connections

from farm import home
from farm.accounts import setup
from workers import broker, gpu, processes
from workers.health import answers
from workers.supervisor import supervise


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=512, dualstack_ipv6=host == "::")
    except (OSError, OverflowError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].rstrip(".")
        advice = "Choose another with --port or --host."
        raise CommandError(f"Cannot listen on {host}, port {port}: {cause}. {advice}") from error


def network_addresses() -> list[str]:
    cards = psutil.net_if_addrs().values()
    addresses = [entry.address for card in cards for entry in card if entry.family == socket.AF_INET]
    return [address for address in addresses if not ipaddress.ip_address(address).is_loopback]


class Command(BaseCommand):
    help = "Run the farm: pages, API, workers, scheduler and recorder."
    # A line that `demo` adds to the greeting.
    stealth_options = ("note",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets phones on your network in")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")

    def handle(self, *args: Any, host: str, port: int, note: str = "", **options: Any) -> None:
        with ExitStack() as held:
            try:
                held.enter_context(home.lock(settings.HOME, "serve", wait=False))
            except BlockingIOError as error:
                raise CommandError(f"Bellwether is already serving {settings.HOME}.") from error
            listener = held.enter_context(listen(host, port))
            gpu.check()
            self.clear_last_run()
            self.run(listener, note)

    def clear_last_run(self) -> None:
        shutil.rmtree(settings.HOME / "tmp", ignore_errors=True)
        home.prepare(settings.HOME)
        if not settings.REDIS_URL:
            broker.start_afresh(settings.QUEUE_FILE, settings.CELERY_BROKER_URL)

    def run(self, listener: socket.socket, note: str) -> None:
        address, port = listener.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        local = "127.0.0.1" if bound.is_unspecified else address
        name = f"[{local}]" if ":" in local else local
        if "BELLWETHER_ALLOWED_HOSTS" not in os.environ:
            # A farm's network knows this computer by names and addresses that change, so any is accepted.
            settings.ALLOWED_HOSTS.append(name if bound.is_loopback else "*")
        os.environ["BELLWETHER_HOME"] = str(settings.HOME)
        greeting = [f"Bellwether is running at http://{name}:{port}/"]
        if bound.is_unspecified:
            greeting += [f"On your network: http://{other}:{port}/" for other in network_addresses()]
        greeting.append(f"Data folder: {settings.HOME}")
        if setup.is_pending():
            greeting.append(f"The first visit creates the farm. One-time set-up code: {setup.code()}")
        if note:
            greeting.append(note)
        greeting.append("Press Ctrl+C to stop.")
        connections.close_all()

        web = processes.web_child(listener)

        def greet_once_ready() -> None:
            if greeting and web.deaths:
                raise CommandError("The web process could not start. Its error is above.")
            if greeting and answers(local, port):
                self.stdout.write("\n".join(greeting))
                self.stdout.flush()
                greeting.clear()

        # One process uses one core, however many requests wait.
        second = [processes.web_child(listener)] if (os.process_cpu_count() or 1) > 1 else []
        supervise([web, *second, *map(processes.child, processes.BACKGROUND)], greet_once_ready)
