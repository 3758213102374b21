"""Who an API request is from, and whether their role allows it."""

from typing import TYPE_CHECKING, cast

from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from farm.accounts.models import Token, User
from farm.accounts.roles import Ability, allows

if TYPE_CHECKING:
    from rest_framework.views import APIView


def sender(request: Request) -> User:
    """For a view, which only a known user reaches."""
    return cast(User, request.user)


def known_sender(request: HttpRequest) -> User | None:
    """For code that runs before a view, or outside the REST framework."""
    authorization = request.headers.get("Authorization", "")
    if authorization.lower().startswith("bearer"):
        return Token.bearer(authorization)
    return request.user if isinstance(request.user, User) else None


def needed(view: object, method: str) -> tuple[Ability, ...]:
    """Any one of these will do. Unless a view says otherwise, every role reads and only managers write."""
    if method in SAFE_METHODS:
        abilities = getattr(view, "read_ability", Ability.READ)
    else:
        abilities = getattr(view, "write_ability", Ability.MANAGE)
    return abilities if isinstance(abilities, tuple) else (abilities,)


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        authorization = request.headers.get("Authorization", "")
        if not authorization.lower().startswith("bearer"):
            return None
        user = Token.bearer(authorization)
        if user is None:
            raise AuthenticationFailed("This token is unknown, has expired or was revoked.")
        return user, None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class RolePermission(BasePermission):
    message = "Your role does not allow this."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return any(allows(request.user, ability) for ability in needed(view, str(request.method)))


class BearerScheme(OpenApiAuthenticationExtension):
    """Defining this class is what puts the token into the schema."""

    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
