import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from workers.bench.addresses import every_address

OPEN_TO_ALL = {"healthz", "accounts:sign-in", "accounts:set-up", "accounts:join", "accounts:reset"}
GUARDED = [address for address in every_address() if resolve(address).view_name not in OPEN_TO_ALL]


def test_the_walk_reaches_pages_and_the_api():
    assert {"/", "/people/1/remove/", "/api/v1/schema/", "/api/v1/clips/1/"} <= set(GUARDED)


@pytest.mark.parametrize("method", ["get", "head", "post", "put", "patch", "delete", "options"])
def test_a_stranger_gets_nothing_anywhere(client, manager, method):
    for address in GUARDED:
        response = getattr(client, method)(address)
        if address == "/metrics":
            assert response.status_code in (401, 405)
        elif address.startswith("/api/"):
            assert response.status_code == 401, address
        else:
            assert response.status_code == 302, address
            assert response.url.startswith("/sign-in/"), address
            assert response.content == b""


def test_a_token_opens_the_api_but_no_page(api_for, manager):
    api = api_for(manager)
    assert api.get("/api/v1/").status_code == 200
    assert api.get("/people/").status_code == 302


def test_a_read_only_token_is_refused_every_write(api_for, reader):
    api = api_for(reader)
    for address in (address for address in GUARDED if address.startswith("/api/")):
        for send in (api.post, api.put, api.patch, api.delete):
            with CaptureQueriesContext(connection) as queries:
                assert send(address).status_code in (403, 405), address
            assert all(query["sql"].startswith("SELECT") for query in queries), address


def test_htmx_reloads_the_page_instead_of_showing_sign_in_inside_it(client, manager):
    response = client.get("/", headers={"HX-Request": "true"})
    assert (response.status_code, response["HX-Refresh"]) == (401, "true")


def test_stored_files_have_no_address(client_for, manager, media_root):
    (media_root / "note.txt").write_text("private")
    for address in ("/media/note.txt", "/static/note.txt", "/static/../manage.py"):
        assert client_for(manager).get(address).status_code == 404


def test_an_unknown_host_name_is_refused(client, db):
    assert client.get("/healthz", headers={"Host": "elsewhere.example"}).status_code == 400
