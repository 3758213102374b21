"""Where a webhook may be sent, so that it is no way into the server or the network around it."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

_TRANSLATED = ip_network("64:ff9b::/96")


class Refused(Exception):
    """The message is one sentence for a manager."""


def _plain(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """An IPv4 address can be written inside an IPv6 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _TRANSLATED:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address


def check(text: str, allow_private: bool) -> None:
    address = _plain(ip_address(text))
    unusable = address.is_multicast or address.is_unspecified or address.is_reserved
    # Link-local is where rented servers keep their credentials, so nothing allows it.
    if address.is_link_local or (unusable and not address.is_loopback):
        raise Refused(f"Nothing is ever sent to an address such as {address}.")
    if not allow_private and (not address.is_global or getattr(address, "is_site_local", False)):
        raise Refused(f"{address} is a private address. Allow it if the host is on the farm's own network.")


def parse(url: str, allow_private: bool) -> SplitResult:
    """Checks what can be told without the network. A name is checked each time that it is looked up."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        is_sound = parts.scheme in ("http", "https") and host and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not url.isprintable() or " " in url:
        raise Refused("Give a whole address, such as https://example.org/hook.")
    if "@" in parts.netloc:
        raise Refused("Leave the user name and password out. The receiver checks the signature instead.")
    try:
        check("127.0.0.1" if host == "localhost" else host, allow_private)
    except ValueError:
        return parts
    return parts


def public_addresses(host: str, port: int, allow_private: bool = False) -> list[str]:
    """Connect to one of these, not to the name, which could give another answer the next time."""
    found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    for address in found:
        check(address, allow_private)
    return list(dict.fromkeys(found))
