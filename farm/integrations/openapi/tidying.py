"""Last touches to the schema, for the programs that generate clients from it."""

from decimal import Decimal
from typing import Any

_FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")


def tidy(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    _make_plain(result)
    for operations in result["paths"].values():
        for operation in operations.values():
            for response in operation["responses"].values():
                _offer_as_bytes(response.get("content", {}))
            content = operation.get("requestBody", {}).get("content", {})
            # Forms are taken too, but cannot say null or nest. One type of body keeps clients simple.
            if "application/json" in content and not _has_file(content["application/json"], result):
                for form in _FORMS:
                    content.pop(form, None)
    return result


def _offer_as_bytes(content: dict[str, Any]) -> None:
    """Generators leave out a reply whose type they do not know, such as image/jpeg."""
    if any(each["schema"].get("format") == "binary" for each in content.values()):
        content.setdefault("application/octet-stream", {"schema": {"type": "string", "format": "binary"}})


def _has_file(body: dict[str, Any], result: dict[str, Any]) -> bool:
    name = body["schema"].get("$ref", "").rpartition("/")[2]
    fields = result["components"]["schemas"].get(name, body["schema"]).get("properties", {})
    return any(field.get("format") == "binary" for field in fields.values())


def _make_plain(node: Any) -> None:
    if isinstance(node, dict):
        node.pop("x-spec-enum-id", None)
        # JSON would get these limits as text.
        node |= {key: float(value) for key, value in node.items() if isinstance(value, Decimal)}
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        _make_plain(inner)
