"""Finds where in a JSON file a bad entry stands, which the parser does not record."""

import json
import re

_GAP = re.compile(r"[\s,:]*")


def line_of(content: bytes, key: str, index: int) -> int:
    """The line on which entry `index` of the top-level list `key` begins."""
    text, decoder = content.decode(json.detect_encoding(content)), json.JSONDecoder()

    def token(at: int) -> int:
        gap = _GAP.match(text, at)
        return gap.end() if gap else at

    at = text.index("{") + 1
    while True:
        name, at = decoder.raw_decode(text, token(at))
        if name == key:
            break
        _, at = decoder.raw_decode(text, token(at))
    at = token(at) + 1
    for _ in range(index):
        _, at = decoder.raw_decode(text, token(at))
    return text.count("\n", 0, token(at)) + 1
