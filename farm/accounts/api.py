"""`me/`, `farm/`, `people/`, `invitations/` and `tokens/`."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts import passwords, people
from farm.accounts.api_access import sender
from farm.accounts.models import Farm, Invitation, Token, User, digest
from farm.accounts.roles import Ability
from farm.accounts.serializers import (
    FarmSerializer,
    InvitationSerializer,
    LinkSerializer,
    MeSerializer,
    NewInvitationSerializer,
    NewTokenSerializer,
    PersonSerializer,
    TokenSerializer,
)
from farm.rest import SingleViewSet, shown_once, validated


class MeViewSet(SingleViewSet, mixins.RetrieveModelMixin):
    """Whom this token stands for, and what it may do."""

    serializer_class = MeSerializer

    def get_object(self) -> User:
        return sender(self.request)


class FarmViewSet(SingleViewSet, mixins.RetrieveModelMixin, mixins.UpdateModelMixin):
    """The farm's settings."""

    serializer_class = FarmSerializer

    def get_object(self) -> Farm:
        return Farm.current()


class PersonViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[User]):
    """The people who can sign in. Removing one ends their sign-ins, tokens and open sockets."""

    queryset = User.objects.people().order_by("pk")
    serializer_class = PersonSerializer
    read_ability = Ability.MANAGE
    untracked_fields = ("last_login", "password")

    def perform_update(self, serializer: serializers.BaseSerializer[Any]) -> None:
        person: Any = serializer.instance
        people.change_role(sender(self.request), person, serializer.validated_data.get("role", person.role))

    def perform_destroy(self, instance: User) -> None:
        people.remove(sender(self.request), instance)

    @extend_schema(request=None, responses=LinkSerializer)
    @action(detail=True, methods=["post"], url_path="password-link")
    def password_link(self, request: Request, pk: str) -> Response:
        """A link with which this person sets a new password, once, within 24 hours."""
        path = passwords.reset_path(sender(request), self.get_object())
        return shown_once({"link": request.build_absolute_uri(path)}, status=200)


class InvitationViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Invitation]):
    """Invitations that are still open."""

    serializer_class = InvitationSerializer
    read_ability = Ability.MANAGE

    def get_queryset(self) -> QuerySet[Invitation]:
        return people.open_invitations()

    @extend_schema(request=InvitationSerializer, responses=NewInvitationSerializer)
    def create(self, request: Request) -> Response:
        """Invite someone. The `link` is shown only in this reply."""
        secret = people.invite(sender(request), **validated(InvitationSerializer, request.data))
        link = request.build_absolute_uri(reverse("accounts:join", args=[secret]))
        made = InvitationSerializer(Invitation.objects.get(digest=digest(secret)))
        return shown_once({**made.data, "link": link})


class TokenViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Token]):
    """A manager's token sees and revokes all tokens. Any other sees itself and those made with it."""

    queryset = Token.objects.none()
    serializer_class = TokenSerializer
    write_ability = tuple(ability for ability in Ability if ability != Ability.READ)
    tracked = False

    def get_queryset(self) -> QuerySet[Token]:
        return people.visible_tokens(sender(self.request))

    @extend_schema(request=TokenSerializer, responses=NewTokenSerializer)
    def create(self, request: Request) -> Response:
        """Make a token, which ends when the one that made it does. Its `secret` is shown only here."""
        secret = people.make_token(sender(request), **validated(TokenSerializer, request.data))
        made = TokenSerializer(Token.objects.get(digest=digest(secret)))
        return shown_once({**made.data, "secret": secret})


def register(router: routers.BaseRouter) -> None:
    router.register("me", MeViewSet, basename="me")
    router.register("farm", FarmViewSet, basename="farm")
    router.register("people", PersonViewSet, basename="person")
    router.register("invitations", InvitationViewSet, basename="invitation")
    router.register("tokens", TokenViewSet, basename="token")
