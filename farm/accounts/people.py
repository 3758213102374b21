"""Who belongs to the farm. Pages and the API change that only through these functions."""

import secrets
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from farm.accounts.models import Invitation, Token, User, digest
from farm.accounts.roles import ABILITIES, Ability, Role, require


def invite(manager: User, name: str, role: str) -> str:
    require(manager, Ability.MANAGE)
    secret = secrets.token_urlsafe(24)
    expires_at = timezone.now() + Invitation.LIFETIME
    manager.invitations.create(
        name=name, role=role, digest=digest(secret), expires_at=expires_at, made_with=manager.token
    )
    return secret


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("pk")


@transaction.atomic
def join(invitation: Invitation, person: User) -> None:
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise ValidationError("This invitation has been used or withdrawn.")
    person.role = invitation.role
    person.save()


def _step_down(person: User) -> None:
    managers = User.objects.people().filter(role=Role.MANAGER).select_for_update().order_by("pk")
    if list(managers) == [person]:
        raise ValidationError(f"{person} is the only manager. Make someone else a manager first.")
    person.invitations.all().delete()


@transaction.atomic
def change_role(manager: User, person: User, role: str) -> None:
    require(manager, Ability.MANAGE)
    if role != Role.MANAGER:
        _step_down(person)
    person.role = role
    person.save(update_fields=["role"])


@transaction.atomic
def remove(manager: User, person: User) -> None:
    require(manager, Ability.MANAGE)
    _step_down(person)
    person.tokens.all().delete()
    person.is_active = False
    # Sessions and reset links are signed over the password, so this ends them for good.
    person.set_unusable_password()
    # Frees the username, in case they are invited back.
    person.name, person.username = str(person), f"removed#{person.pk}"
    person.save()


def token_roles(user: User) -> list[Role]:
    return [role for role in Role if ABILITIES[role] <= user.abilities]


def make_token(user: User, name: str, role: str, expires_at: datetime | None = None) -> str:
    """The secret, which is not kept. A token made with a token does not outlast that one."""
    if role not in token_roles(user):
        raise ValidationError({"role": "A token cannot do more than whoever makes it."})
    if expires_at and expires_at <= timezone.now():
        raise ValidationError({"expires_at": "That time has passed."})
    limits = (expires_at, user.token.expires_at if user.token else None)
    return Token.issue(user, name, role, min(filter(None, limits), default=None))


def visible_tokens(user: User) -> QuerySet[Token]:
    """Those that the user may see and revoke. A narrow token cannot reach its owner's wider ones."""
    tokens = Token.objects.select_related("user").order_by("-pk")
    if user.can(Ability.MANAGE):
        return tokens
    return tokens.filter(Q(pk=user.token.pk) | Q(made_with=user.token) if user.token else Q(user=user))


def service_account(role: Role) -> User:
    # The colon cannot be typed into a username, so no person can hold this one.
    details = {"name": f"API ({role.label.lower()})", "role": role, "is_service": True, "password": "!"}
    return User.objects.get_or_create(username=f"api:{role}", defaults=details)[0]
