"""Encrypts the secrets that the database must give back, with a key that is kept outside it."""

import base64
import hashlib
import os
from typing import TYPE_CHECKING

from django.conf import settings

from farm import home

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class WrongKey(Exception):
    """The database came from another installation, without its key."""


def _cipher() -> Fernet:
    from cryptography.fernet import Fernet

    key = os.environ.get("BELLWETHER_CAMERA_KEY") or home.secret(settings.HOME, "camera-key")
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))


def seal(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def unseal(sealed: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(sealed).decode() if sealed else ""
    except InvalidToken:
        raise WrongKey from None
