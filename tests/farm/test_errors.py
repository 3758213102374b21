import pytest
from django.test import Client, RequestFactory
from django.views.defaults import server_error

from farm.paging import Paging


def test_a_missing_page_offers_the_way_back(client_for, staff):
    response = client_for(staff).get("/nowhere/")
    assert response.status_code == 404
    assert "Back to the farm" in response.text


def test_a_refusal_says_what_the_role_cannot_do(client_for, staff):
    response = client_for(staff).get("/settings/")
    assert response.status_code == 403
    assert "Your role cannot manage the farm" in response.text


def test_a_form_without_its_csrf_token_is_explained(manager):
    response = Client(enforce_csrf_checks=True).post("/sign-in/")
    assert response.status_code == 403
    assert "This form has expired" in response.text


def test_an_undeclared_https_proxy_is_named_as_the_cause(manager):
    response = Client(enforce_csrf_checks=True).post("/sign-in/", headers={"Origin": "https://testserver"})
    assert response.status_code == 403
    assert "BELLWETHER_HTTPS=1" in response.text


def test_the_crash_page_needs_no_database():
    assert "bellwether doctor" in server_error(RequestFactory().get("/")).text


@pytest.mark.parametrize(
    ("address", "body", "status", "code"),
    [
        ("nowhere/", "{}", 404, "not_found"),
        ("me/", "{}", 405, "method_not_allowed"),
        ("pens/", "{", 400, "invalid"),
        ("pens/", "[" * 200_000, 400, "invalid"),
        ("pens/", " " * 3_000_000, 413, "too_large"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_every_refusal_of_the_api_has_one_form(api_for, manager, address, body, status, code):
    reply = api_for(manager).post(f"/api/v1/{address}", body, content_type="application/json")
    assert (reply.status_code, reply.json()["code"]) == (status, code) and reply.json()["detail"]


def test_a_fault_names_its_field_in_the_line_and_as_a_key(api_for, manager):
    reply = api_for(manager).post("/api/v1/pens/", {}).json()
    required = "This field is required."
    assert reply == {"code": "invalid", "detail": f"name: {required}", "name": [required]}


def test_a_crash_in_the_api_is_json(api_for, manager, monkeypatch):
    monkeypatch.setattr(Paging, "paginate_queryset", lambda *_, **__: 1 / 0)
    api = api_for(manager)
    api.raise_request_exception = False
    assert api.get("/api/v1/pens/").json()["code"] == "server_error"
