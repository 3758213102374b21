"""A write that is sent twice with one Idempotency-Key is done once, and answered alike both times."""

import hashlib
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.permissions import SAFE_METHODS

from farm.accounts.api_access import known_sender
from farm.errors import refusal
from farm.integrations.models import Receipt

HEADER = "Idempotency-Key"
LONGEST_KEY = 255
# A slow request that has left no reply by then died with its process.
PRESUMED_DEAD = timedelta(minutes=15)
_FORMS = ("application/json", "application/x-www-form-urlencoded")

View = Callable[..., Any]


def idempotent(view: Any) -> View:
    @wraps(view)
    def once(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        key = request.headers.get(HEADER)
        if not key or request.method in SAFE_METHODS or (user := known_sender(request)) is None:
            return view(request, *args, **kwargs)
        if len(key) > LONGEST_KEY:
            return refusal(400, f"An {HEADER} has at most {LONGEST_KEY} characters.")
        try:
            fingerprint = _fingerprint(request)
        except RequestDataTooBig:
            return refusal(413, "The request is too large. Send it in several parts.")
        scoped = _hash(user.pk, user.token and user.token.pk, key)
        # The receipt commits with the write, unless that would keep other writers waiting.
        with nullcontext() if _is_slow(view, request) else transaction.atomic():
            return _answer(scoped, fingerprint, lambda: view(request, *args, **kwargs))

    return once


def _is_slow(view: Any, request: HttpRequest) -> bool:
    action = getattr(view, "actions", {}).get(str(request.method).lower())
    has_file = request.content_type not in _FORMS and int(request.headers.get("Content-Length") or 0) > 0
    return has_file or action in getattr(view.cls, "slow_actions", ())


def _hash(*parts: object) -> str:
    # Keyed, since a body may hold a camera's password.
    return salted_hmac(__name__, ascii(parts), algorithm="sha256").hexdigest()


def _fingerprint(request: HttpRequest) -> str:
    content: object = request.headers.get("Content-Length"), request.headers.get("Upload-Offset")
    if request.content_type in _FORMS:
        content = request.body
    elif request.content_type == "multipart/form-data" and request.method == "POST":
        # Not the body, whose boundary is new each time.
        files = [(name, _digest(file)) for name, listed in request.FILES.lists() for file in listed]
        content = sorted(request.POST.lists()), sorted(files)
    elif request.content_type == "multipart/form-data":  # an edit, which never has a file
        content = request.body.replace((request.content_params or {}).get("boundary", "").encode(), b"")
    tus = request.headers.get("Upload-Length"), request.headers.get("Upload-Metadata")
    return _hash(request.method, request.get_full_path(), content, tus)


def _digest(file: Any) -> str:
    digest = hashlib.file_digest(file.file, "sha256").hexdigest()
    file.seek(0)
    return digest


def _answer(key: str, fingerprint: str, run: Callable[[], Any]) -> Any:
    Receipt.objects.filter(key=key, status=None, created_at__lt=timezone.now() - PRESUMED_DEAD).delete()
    receipt, is_new = Receipt.objects.get_or_create(key=key, defaults={"fingerprint": fingerprint})
    if not is_new:
        return _replay(receipt, fingerprint)
    try:
        response = run()
    except Exception:
        # Within a transaction, the rollback takes the receipt away.
        if not transaction.get_connection().in_atomic_block:
            receipt.delete()
        raise
    if response.status_code >= 400 or response.streaming:
        # Nothing was done, so the key is free for the corrected request.
        receipt.delete()
        return response
    if hasattr(response, "render"):
        response.render()
    receipt.status, receipt.headers = response.status_code, dict(response.headers)
    receipt.body = None if "no-store" in response.get("Cache-Control", "") else response.content
    receipt.save()
    return response


def _replay(receipt: Receipt, fingerprint: str) -> HttpResponse:
    if receipt.fingerprint != fingerprint:
        return refusal(422, f"This {HEADER} was used for a different request.")
    if receipt.status is None:
        return refusal(409, f"The first request with this {HEADER} is still running. Try again shortly.")
    if receipt.body is None:
        return refusal(409, "This was done already. Its reply held a secret, which is shown only once.")
    headers = {**receipt.headers, "Idempotent-Replayed": "true"}
    return HttpResponse(bytes(receipt.body), status=receipt.status, headers=headers)
