import hashlib
import secrets
from datetime import date, datetime, timedelta
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone

from farm.accounts.roles import ABILITIES, Ability, Role


class Farm(models.Model):
    """The one farm that this installation serves."""

    class WeightUnit(models.TextChoices):
        KG = "kg", "Kilograms"
        LB = "lb", "Pounds"

    name = models.CharField(max_length=100, default="My farm")
    time_zone = models.CharField(max_length=64, default="UTC")
    weight_unit = models.CharField(max_length=2, choices=WeightUnit, default=WeightUnit.KG)
    simulated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def current(cls) -> Self:
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username=User.normalize_username(username or ""))

    def people(self) -> models.QuerySet[User]:
        return self.filter(is_active=True, is_service=False)


class User(AbstractBaseUser):
    """A removed person stays as an inactive row, so that their records keep an author."""

    username = models.CharField(
        max_length=150,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": "Someone has that username already."},
    )
    name = models.CharField(max_length=100, blank=True)
    role = models.CharField(max_length=10, choices=Role, default=Role.READONLY)
    is_active = models.BooleanField(default=True)
    # The owner of tokens made on the command line. It is not a person and cannot sign in.
    is_service = models.BooleanField(default=False)

    USERNAME_FIELD = "username"
    objects: ClassVar[UserManager] = UserManager()

    # The token that this request came with, whose role can only narrow the user's own.
    token: Token | None = None

    def __str__(self) -> str:
        return self.name or self.username

    @classmethod
    def normalize_username(cls, username: str) -> str:
        """Phones capitalise the first letter unasked."""
        return super().normalize_username(username).lower()

    @property
    def abilities(self) -> frozenset[Ability]:
        if not self.is_active:
            return frozenset()
        return ABILITIES[self.role] & ABILITIES[(self.token or self).role]

    def can(self, ability: Ability) -> bool:
        return ability in self.abilities


def digest(secret: str) -> str:
    """Secrets here are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Token(models.Model):
    """A key to the API. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True, help_text="Null for never.")
    # Revoking a token that leaked must also end whatever was made with it.
    made_with = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @classmethod
    def issue(cls, user: User, name: str, role: str, expires_at: datetime | None = None) -> str:
        secret = f"bw_{secrets.token_urlsafe(32)}"
        cls.objects.create(
            user=user,
            name=name,
            role=role,
            digest=digest(secret),
            expires_at=expires_at,
            made_with=user.token,
        )
        return secret

    @classmethod
    def usable(cls) -> models.QuerySet[Self]:
        return cls.objects.filter(user__is_active=True).exclude(expires_at__lte=timezone.now())

    @classmethod
    def bearer(cls, authorization: str) -> User | None:
        """The user whom an Authorization header stands for."""
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = cls.usable().select_related("user").filter(digest=digest(secret.strip())).first()
        if token is None:
            return None
        token.user.token = token
        return token.user


class Invitation(models.Model):
    """A link that lets one person join, once. Only its hash is kept."""

    LIFETIME = timedelta(days=7)

    name = models.CharField(max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    made_with = models.ForeignKey(Token, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
