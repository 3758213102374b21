"""How refusals are put to pages and to the API."""

from collections import defaultdict
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.core.exceptions import RequestDataTooBig, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views import defaults
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

WHOLE_REQUEST = "non_field_errors"
_CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "permission_denied",
    413: "too_large",
    422: "key_reused",
    500: "server_error",
}


class Conflict(exceptions.APIException):
    status_code = 409


class Gone(exceptions.APIException):
    status_code = 410


class TooLarge(exceptions.APIException):
    status_code = 413


def error_body(status: int, detail: str) -> dict[str, Any]:
    """Every refusal of the API has these two keys. A 400 adds one for each field at fault."""
    return {"detail": detail, "code": _CODES.get(status) or HTTPStatus(status).name.lower()}


def refusal(status: int, detail: str) -> JsonResponse:
    return JsonResponse(error_body(status, detail), status=status)


def is_for_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _faults(found: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each message with its field. A field of the third item of a list is `2.field`."""
    if isinstance(found, dict):
        for name, inner in found.items():
            yield from _faults(inner, path if name in (WHOLE_REQUEST, "__all__") else (*path, str(name)))
    elif isinstance(found, list):
        for index, inner in enumerate(found):
            yield from _faults(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        # A key that is not Unicode could not be sent back.
        yield ".".join(path).encode(errors="replace").decode() or WHOLE_REQUEST, str(found)


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Pages and the API share the functions that change records, so their refusals become a 400 here."""
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    elif isinstance(error, RequestDataTooBig):
        error = TooLarge("The request is too large. Send it in several parts.")
    if (response := views.exception_handler(error, context)) is None:
        return None
    fields = defaultdict(list)
    for field, message in _faults(response.data):
        fields[field].append(message.encode(errors="replace").decode())
    field, (message, *_) = next(iter(fields.items()), (WHOLE_REQUEST, ["The request was refused."]))
    detail = message if field in ("detail", WHOLE_REQUEST) else f"{field}: {message}"
    response.data = dict(fields) | error_body(response.status_code, detail)
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_for_api(request):
        return refusal(400, "The request cannot be read, or is for a host name that is not allowed.")
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_for_api(request):
        return refusal(404, "The API has no such address.")
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if is_for_api(request):
        return refusal(500, "Something went wrong on the server. Its log has the cause.")
    return defaults.server_error(request)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    explanation = "This form has expired, so nothing was saved. Go back, reload the page and try again."
    if request.headers.get("Origin", "").startswith("https:") and not request.is_secure():
        explanation = (
            "Nothing was saved, because Bellwether does not know that it is reached over HTTPS. "
            "Start it with BELLWETHER_HTTPS=1, and have the proxy send Host and X-Forwarded-Proto."
        )
    return render(request, "403.html", {"exception": explanation}, status=403)
