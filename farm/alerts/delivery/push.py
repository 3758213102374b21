"""Push messages through Apprise.

An Apprise address can name any host, file or local program, and anyone may give one. So only two kinds are
taken: services whose host is fixed, and servers that a manager has listed.
"""

import logging
import re
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from farm.alerts.delivery.composing import Message, Undelivered

if TYPE_CHECKING:
    from apprise import NotifyBase

HOSTED = ("pover", "tgram", "pbul", "discord", "slack", "twilio")
OWN_SERVER = ("ntfy", "ntfys", "gotify", "gotifys", "signal", "signals", "json", "jsons")
# Others would change the host, follow redirects, read files or stretch the timeouts.
OPTIONS = ("priority", "sound", "token", "topic")
PUBLIC_NTFY = "ntfy.sh:443"
_OPTION = rf"(?:{'|'.join(OPTIONS)})=[\w.-]+"
_ADDRESS = re.compile(rf"(?P<scheme>[a-z]+)://[\w.~%:@/+#!*=-]+(?:\?{_OPTION}(?:&{_OPTION})*)?", re.ASCII)


def server_name(text: str) -> str:
    """A manager's "host:port" in one spelling. ValueError if it is anything else."""
    parts = urlsplit(f"//{text}")
    if not re.fullmatch(r"[\w.-]+:\d+", text, re.ASCII) or not parts.port:
        raise ValueError(text)
    return f"{parts.hostname}:{parts.port}"


def service(address: str, servers: Collection[str]) -> NotifyBase:
    """Contacts nothing. A refusal never repeats the address, which is a secret."""
    match = _ADDRESS.fullmatch(address)
    if not match or match["scheme"] not in HOSTED + OWN_SERVER:
        schemes, options = ", ".join(OWN_SERVER + HOSTED), ", ".join(OPTIONS)
        raise Undelivered(f"Give an Apprise address for one of {schemes}, with no options but {options}.")
    import apprise  # slow and large, and most farms never need it

    logging.getLogger("apprise").disabled = True  # it would log addresses
    asset = apprise.AppriseAsset(http_redirects=False, async_mode=False, allow_templates=False)
    found = apprise.Apprise.instantiate(address, asset=asset)
    if found is None:
        raise Undelivered("Apprise cannot read that address. Compare it with the service's example.")
    if match["scheme"] in OWN_SERVER and getattr(found, "mode", None) != "cloud":
        server = f"{found.host.lower()}:{found.port or (443 if found.secure else 80)}"
        if server != PUBLIC_NTFY and server not in servers:
            raise Undelivered("That server is not among the push servers that a manager has listed.")
    return found


def send(message: Message, address: str, servers: Collection[str]) -> None:
    import apprise

    found = service(address, servers)
    sent = apprise.Apprise(found).notify(message.body, message.title, body_format=apprise.NotifyFormat.TEXT)
    if not sent:
        raise Undelivered(f"{found.service_name} could not be reached, or refused the message.")
