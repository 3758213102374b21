"""Keeps a camera's password apart from its address, and joins them only to open the stream.

No message here quotes what was typed.
"""

import base64
import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from django.core.exceptions import ValidationError

from farm.footage.cameras.models import Camera
from farm.sealing import unseal

SCHEMES = ("rtsp", "rtsps", "http", "https")
PLACE_OF_PASSWORD = "{password}"
PLACE_OF_LOGIN = "{login}"  # user name and password in base64
LOST_PASSWORD = "The password was stored with another installation's key. Enter it again."
_LONGEST_LOGIN = 127  # FFmpeg cuts off the rest
_TELLING_LENGTH = 8  # a shorter password may be part of a word by chance
_SHORTEST_TELLING = 4
_BASE64_LOGIN = re.compile(r"(?<=[?&]auth=)[A-Za-z0-9+/=%]+", re.IGNORECASE)
_HOST = r"(?:[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\])(?::[0-9]{1,5})?"
# Some makers want the password as a field of the path or query. It runs up to the next field.
_FIELD = re.compile(
    r"(?<=[?&/_;])((?:login_?)?(?:password|passwd|pass|pwd|pas|pw)=)(.*?)(?=&[a-z_]+=|_channel=|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_WELL_ENCODED = re.compile(r"(?:[A-Za-z0-9._~!$&'()*+,;=:-]|%[0-9A-Fa-f]{2})*")


class Address(NamedTuple):
    url: str
    username: str
    password: str


def split(pasted: str, *known_passwords: str) -> Address:
    """The address without its secrets, and those secrets. A known password is found wherever it stands."""
    scheme, found, rest = pasted.strip().partition("://")
    if not found or scheme.lower() not in SCHEMES:
        raise ValidationError("A camera's address starts with rtsp://, rtsps://, http:// or https://.")
    field = _FIELD.search(rest)
    has_host_before = field and re.match(rf"(?:.*@)?{_HOST}[/?]", rest[: field.start()], re.DOTALL)
    # A password may hold anything, so the login ends at the last @ that can end it.
    at = rest.rfind("@", 0, field.start() if field and has_host_before else None)
    login, place = rest[: max(at, 0)], rest[at + 1 :]
    if re.fullmatch(r"[^:@]*/[^:]*", login):  # no password: the @ belongs to the path
        login, place = "", rest
    if (match := _BASE64_LOGIN.search(place)) and (decoded := _from_base64(match[0])):
        login, place = quote(decoded, safe=":"), place.replace(match[0], PLACE_OF_LOGIN)
    username, _, password = login.partition(":")
    in_fields = {_decoded(match[2]) for match in _FIELD.finditer(place)} - {"", PLACE_OF_PASSWORD}
    passwords = ({_decoded(password)} | in_fields) - {""}
    if len(passwords) > 1:
        raise ValidationError("The address holds two different passwords.")
    place = _FIELD.sub(lambda match: match[1] + PLACE_OF_PASSWORD, place)
    host, slash, path = re.split("([/?]|$)", place, maxsplit=1)
    for secret in sorted({*passwords, *known_passwords}, key=len, reverse=True):
        path = _without(secret, path)
    place = host + slash + path
    url = f"{scheme.lower()}://{place}"
    if not re.fullmatch(rf"{_HOST}(?:[/?][!-~]*)?", place) or not _has_valid_port(url):
        raise ValidationError("That is not an address. One looks like rtsp://192.168.1.20:554/stream1.")
    return Address(url, _decoded(username), passwords.pop() if passwords else "")


def _without(password: str, path: str) -> str:
    if len(password) < _SHORTEST_TELLING:
        return path
    pattern = "|".join(map(re.escape, (quote(password, safe=""), password)))
    if len(password) < _TELLING_LENGTH:
        pattern = f"(?<![A-Za-z0-9])(?:{pattern})(?![A-Za-z0-9])"
    places = f"{re.escape(PLACE_OF_PASSWORD)}|{re.escape(PLACE_OF_LOGIN)}"
    return re.sub(f"({places})|{pattern}", lambda match: match[1] or PLACE_OF_PASSWORD, path)


def _from_base64(text: str) -> str:
    """A user name and password, or nothing."""
    try:
        login = base64.b64decode(unquote(text) + "==").decode()
    except ValueError:
        return ""
    return login if ":" in login and login.isprintable() else ""


def _has_valid_port(url: str) -> bool:
    try:
        return urlsplit(url).port != 0
    except ValueError:
        return False


def _decoded(text: str) -> str:
    """Text that could not be part of a proper URL was pasted as it is, percent signs and all."""
    try:
        return unquote(text, errors="strict") if _WELL_ENCODED.fullmatch(text) else text
    except UnicodeDecodeError:
        return text


def _login(username: str, password: str) -> str:
    """Encoded no more than FFmpeg needs, since it has little room."""
    return quote(f"{username}:{password}", safe="!\"$&'()*,:;<=>\\^`{|}")


def check_login(username: str, password: str) -> None:
    if ":" in username:
        raise ValidationError({"username": "A user name cannot hold a colon."})
    if not (username + password).isprintable():
        raise ValidationError({"password": "The user name or password holds an invisible character."})
    if len(_login(username, password)) > _LONGEST_LOGIN:
        raise ValidationError({"password": "The user name and password are too long for a camera."})


def joined(url: str, username: str, password: str) -> str:
    scheme, _, place = url.partition("://")
    place = place.replace(PLACE_OF_LOGIN, base64.b64encode(f"{username}:{password}".encode()).decode())
    login = (
        f"{_login(username, password)}@" if username or (password and PLACE_OF_PASSWORD not in url) else ""
    )
    return url and f"{scheme}://{login}{place.replace(PLACE_OF_PASSWORD, quote(password, safe=''))}"


def opened(camera: Camera) -> tuple[str, str]:
    """The stream's and the substream's address with the password in them: for FFmpeg and nothing else."""
    password = unseal(camera.sealed_password)
    stream, substream = (joined(url, camera.username, password) for url in (camera.url, camera.substream_url))
    return stream, substream
