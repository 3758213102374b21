"""Tries every address as each role, so that a new one that forgets to ask for an ability fails here."""

import pytest
from django import forms
from django.db import connection, transaction
from django.template.base import Template
from django.urls import resolve

from tests.conftest import person
from tests.farm.integrations.stock import stock
from tests.farm.roles import EVERYONE, allowed
from workers.bench.addresses import every_address


def _methods(address):
    """The API says which it takes. A page can only be read or posted to."""
    actions = getattr(resolve(address).func, "actions", ["get", "post"])
    return [method.upper() for method in actions if method != "head"]


# Signing out would end the walk.
REQUESTS = [
    (method, address)
    for address in every_address()
    for method in _methods(address)
    if address != "/sign-out/"
]


@pytest.fixture
def attempt(manager, monkeypatch):
    """Gives the status, and whether the request stored something or had its form checked as if it would."""
    ewe = stock(manager)
    checked, stored, full_clean = [], [], forms.BaseForm.full_clean

    def watched(form):
        checked.append("posted" in form.data)
        full_clean(form)

    def logged(execute, sql, *details):
        stored.append(sql.startswith(("INSERT", "UPDATE", "DELETE")))
        return execute(sql, *details)

    monkeypatch.setattr(forms.BaseForm, "full_clean", watched)
    # Drawing the pages would be most of the work, and they have tests of their own.
    monkeypatch.setattr(Template, "render", lambda *_: "")

    def send(client, method, address):
        checked.clear()
        stored.clear()
        with transaction.atomic(), connection.execute_wrapper(logged):
            if method == "POST":
                status = client.post(address, {"posted": "yes", "animals": ewe.pk}).status_code
            else:
                status = client.generic(method, address).status_code
            transaction.set_rollback(True)
        # The API's serializers are not forms, and answer 400 for what they checked.
        return status, status not in (403, 405) and (any(stored + checked) or status in (400, 415))

    return send


def test_each_role_does_what_it_may_and_nothing_else(attempt, client_for):
    wrong = []
    for role in sorted(EVERYONE):
        client = client_for(person(f"another-{role}", role))
        for method, address in REQUESTS:
            status, was_taken = attempt(client, method, address)
            if role in allowed(method, address):
                if status == 403:
                    wrong.append(f"{role} is refused {method} {address}")
            elif status not in (403, 405) if method == "GET" else was_taken:
                wrong.append(f"{role} gets {status} from {method} {address}")
    assert not wrong, "\n".join(["Fix the view, or tests/farm/roles.py:", *wrong])
