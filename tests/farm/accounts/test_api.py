from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from rest_framework.test import APIClient

from farm.accounts.models import Token
from tests.serving import PASSWORD


def holding(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


def make(api, role="staff", **details):
    return api.post("/api/v1/tokens/", {"name": "Scale", "role": role, **details}).json()


def test_a_token_expires(api_for, staff):
    made = make(api_for(staff), expires_at=timezone.now() + timedelta(days=1))
    assert holding(made["secret"]).get("/api/v1/me/").json()["token"]["id"] == made["id"]
    Token.objects.filter(pk=made["id"]).update(expires_at=timezone.now())
    assert holding(made["secret"]).get("/api/v1/me/").status_code == 401
    assert "expires_at" in make(api_for(staff), expires_at="2020-01-01T00:00Z")


def test_the_page_and_the_command_set_an_expiry(client_for, staff):
    client_for(staff).post("/tokens/", {"name": "Scale", "role": "staff", "days": 30})
    call_command("create_token", "--role", "staff", "--days", "30")
    assert [(token.expires_at - timezone.now()).days for token in Token.objects.all()] == [29, 29]


def test_a_token_makes_none_that_can_do_more_or_outlasts_it(staff):
    end = timezone.now() + timedelta(days=1)
    parent = holding(Token.issue(staff, "Parent", "staff", end))
    assert "role" in make(parent, "manager")
    child = holding(make(parent)["secret"])
    assert Token.objects.get(name="Scale").expires_at == end
    parent.delete(f"/api/v1/tokens/{Token.objects.get(name='Parent').pk}/")
    assert child.get("/api/v1/me/").status_code == 401


def test_a_narrow_token_cannot_revoke_its_owners_others(api_for, manager):
    api_for(manager)
    wide = Token.objects.get()
    narrow = holding(Token.issue(manager, "Narrow", "staff"))
    assert narrow.delete(f"/api/v1/tokens/{wide.pk}/").status_code == 404
    assert wide.digest not in api_for(manager).get("/api/v1/tokens/").text


def test_a_person_is_invited_given_a_role_and_removed(api_for, client, manager):
    api = api_for(manager)
    link = api.post("/api/v1/invitations/", {"name": "Ann", "role": "vet"}).json()["link"]
    client.post(link, {"name": "Ann", "username": "ann", "password": PASSWORD})
    ann = type(manager).objects.get(username="ann")
    hers, address = api_for(ann), f"/api/v1/people/{ann.pk}/"
    assert api.patch(address, {"role": "readonly"}).json()["role"] == "readonly"
    assert hers.get("/api/v1/me/").json()["abilities"] == ["read"]
    assert api.delete(address).status_code == 204
    assert hers.get("/api/v1/me/").status_code == 401
    assert "only manager" in api.delete(f"/api/v1/people/{manager.pk}/").json()["detail"]


@pytest.mark.parametrize(("zone", "status"), [("Pacific/Auckland", 200), ("Mars/Olympus", 400)])
def test_the_farms_settings(api_for, manager, zone, status):
    api = api_for(manager)
    assert api.patch("/api/v1/farm/", {"time_zone": zone}).status_code == status
    assert (api.get("/api/v1/farm/").json()["time_zone"] == zone) == (status == 200)


def test_revoking_a_token_withdraws_its_invitations(api_for, manager):
    api = api_for(manager)
    api.post("/api/v1/invitations/", {"name": "Ann", "role": "manager"})
    assert manager.invitations.exists()
    api.delete(f"/api/v1/tokens/{Token.objects.get().pk}/")
    assert not manager.invitations.exists()
