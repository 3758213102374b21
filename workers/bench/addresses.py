"""Finds every address that Bellwether answers, so that a new page is tested and timed unasked."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from farm.herd.models import Kind

# Values for the parts of an address that choose between pages.
BY_NAME = {
    "kind": [*Kind.values, "move"],
    "record_type": ["animal", "identifier", "pen", "move", "event"],
    "name": ["register"],
    "collection": ["animals"],
}
SAMPLES = ("1", "2025-06-10", "00000000-0000-0000-0000-000000000001")


def _patterns(resolver: URLResolver, prefix: str = "") -> Iterator[str]:
    for entry in resolver.url_patterns:
        regex = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from _patterns(entry, regex)
        else:
            yield regex


def _values(name: str, regex: str) -> list[str]:
    group = re.findall(rf"\(\?P<{name}>((?:[^()]|\([^()]*\))*)\)", regex)[0]
    named = [text for text in BY_NAME.get(name, ()) if re.fullmatch(group, text)]
    samples = [text for text in (*SAMPLES, *group.split("|")) if re.fullmatch(group, text)]
    assert named or samples, f"Add a sample value for <{name}> in {regex} to {__file__}"
    return named or samples[:1]


def every_socket() -> list[str]:
    from farm.asgi import sockets

    return _addresses(route.pattern.regex.pattern.removeprefix("^") for route in sockets.routes)


def every_address() -> list[str]:
    return _addresses(_patterns(get_resolver()))


def _addresses(regexes: Iterable[str]) -> list[str]:
    addresses = []
    for regex in regexes:
        template, names = normalize(regex)[0]
        for values in product(*(_values(name, regex) for name in names)):
            addresses.append("/" + template % dict(zip(names, values, strict=True)))
    return addresses
