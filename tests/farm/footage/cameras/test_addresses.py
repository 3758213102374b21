import base64
import random
import re
import socket
import string
import threading
import traceback
from urllib.parse import quote

import pytest
from django.core.exceptions import ValidationError

from farm.footage.cameras import addresses
from farm.footage.cameras.models import Camera
from vision.video import streams

SECRET = "Zq7@:/?#%x&+ \"'<é>Kv"


def test_any_password_is_taken_out_of_a_pasted_address():
    chance = random.Random(7)
    for _ in range(2000):
        password = "".join(chance.choices(string.punctuation + "aZ9é", k=chance.randint(1, 12)))
        place = chance.choice(["cam.local", "127.0.0.1:554/a/b?channel=1&subtype=0", "[::1]:8554/s"])
        for typed in (password, quote(password, safe="")):
            found = addresses.split(f"RTSP://a.b:{typed}@{place}")
            assert found[:2] == (f"rtsp://{place}", "a.b")
            assert found.password == password or re.search("%[aA9]{2}", password)


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:81/flv?user=admin&password={password}&channel=0",
        "http://127.0.0.1/videostream.cgi?loginuse=admin&loginpas={password}",
        "rtsp://127.0.0.1:554/user=admin_password={password}_channel=1_stream=0.sdp",
    ],
)
def test_a_password_in_a_field_is_taken_out_and_put_back(url):
    found = addresses.split(url.replace("{password}", "p@ss&w#rd"))
    assert (found.url, found.password) == (url, "p@ss&w#rd")
    assert addresses.joined(*found) == url.replace("{password}", "p%40ss%26w%23rd")


@pytest.mark.parametrize(
    "url",
    ["file:///tmp/pen.mp4", "/tmp/pen.mp4", "concat:a|b", "tcp://127.0.0.1:9", "rtsp://", "rtsp://a:99999/"]
    + ["rtsp://a b/", "rtsp://a/\r\nX: y", "rtsp://admin:hunter2", "http+crypto://a/"],
)
def test_what_is_no_camera_address_is_refused_without_being_quoted(url):
    with pytest.raises(ValidationError) as refusal:
        addresses.split(url)
    assert "hunter2" not in str(refusal.value)


def test_only_camera_protocols_are_opened_whatever_the_database_holds(tmp_path):
    with pytest.raises(streams.StreamError, match="Only rtsp"):
        next(streams.packets(f"file://{tmp_path}/pen.mp4"))


def test_the_camera_gets_the_very_password_and_the_error_does_not_hold_it():
    logins = []

    def refuse(listener):
        with listener.accept()[0] as connection:
            while request := connection.recv(4096):
                logins.extend(
                    base64.b64decode(each).decode() for each in re.findall(rb"Basic (\S+)", request)
                )
                reply = b'RTSP/1.0 401 Unauthorized\r\nCSeq: %s\r\nWWW-Authenticate: Basic realm="c"\r\n\r\n'
                connection.sendall(reply % re.search(rb"CSeq: (\d+)", request)[1])

    password = string.punctuation + " é%41"
    addresses.check_login("a.b@c", password)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse, args=[listener], daemon=True).start()
        address = addresses.joined(f"rtsp://127.0.0.1:{listener.getsockname()[1]}/", "a.b@c", password)
        with pytest.raises(streams.StreamError, match="refused the user name") as refusal:
            next(streams.packets(address))
    assert logins == [f"a.b@c:{password}"]
    assert "127.0.0.1" not in "".join(traceback.format_exception(refusal.value))


def test_the_password_is_in_no_row_reply_or_page(manager, api_for, client_for):
    api, client = api_for(manager), client_for(manager)
    pasted = {"name": "Barn", "url": f"rtsp://admin:{SECRET}@127.0.0.1:9/main"}
    created = api.post("/api/v1/cameras/", pasted | {"substream_url": pasted["url"] + "2"})
    camera = Camera.objects.get()
    assert (camera.url, camera.username, camera.enabled) == ("rtsp://127.0.0.1:9/main", "admin", True)
    replies = [
        created,
        api.post("/api/v1/cameras/", pasted),
        api.patch(f"/api/v1/cameras/{camera.pk}/", {"name": "Shed"}, format="json"),
        api.get("/api/v1/cameras/"),
        client.get(f"/cameras/{camera.pk}/edit/"),
        client.post("/cameras/add/", pasted | {"name": "", "password": SECRET}),
        client.post(f"/cameras/{camera.pk}/edit/", pasted | {"url": f"ftp://a:{SECRET}@b"}),
    ]
    assert [reply.status_code for reply in replies] == [201, 400, 200, 200, 200, 200, 200]
    for text in [*(reply.content.decode() for reply in replies), repr(list(Camera.objects.values()))]:
        assert "Zq7@" not in text and "Zq7%" not in text
    assert addresses.opened(Camera.objects.get())[1] == addresses.joined(
        camera.substream_url, "admin", SECRET
    )


def test_an_empty_password_field_keeps_the_password_and_the_api_can_clear_it(manager, api_for, client_for):
    given = {"name": "Barn", "url": "rtsp://127.0.0.1:9/a", "username": "admin"}
    client_for(manager).post("/cameras/add/", given | {"password": " spaced "})
    pk = Camera.objects.get().pk
    assert client_for(manager).post(f"/cameras/{pk}/edit/", given | {"password": ""}).status_code == 302
    assert addresses.opened(Camera.objects.get())[0] == "rtsp://admin:%20spaced%20@127.0.0.1:9/a"
    assert (
        not api_for(manager).patch(f"/api/v1/cameras/{pk}/", {"password": ""}, "json").json()["has_password"]
    )


def test_only_managers_set_or_try_an_address(camera, staff, api_for, client_for):
    given = {"name": "Other", "url": "rtsp://127.0.0.1:9/other"}
    for path in ("cameras/", "cameras/test/"):
        assert api_for(staff).post(f"/api/v1/{path}", given).status_code == 403
    assert client_for(staff).post(f"/cameras/{camera.pk}/edit/", given).status_code == 403


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("rtsp://127.0.0.1:9/admin/Old1/sub", "rtsp://127.0.0.1:9/admin/{password}/sub"),
        ("rtsp://admin:Secret123x@127.0.0.1:9/Secret123x1", "rtsp://127.0.0.1:9/{password}1"),
        ("http://127.0.0.1:9?u=admin&p=Old1", "http://127.0.0.1:9?u=admin&p={password}"),
        ("http://127.0.0.1:9/v?auth=YWRtaW46U2VjcmV0MTIzeA==", "http://127.0.0.1:9/v?auth={login}"),
    ],
)
def test_a_password_is_found_anywhere_in_an_address(camera, manager, reader, api_for, given, kept):
    api, path = api_for(manager), f"/api/v1/cameras/{camera.pk}/"
    api.patch(path, {"username": "admin", "password": "Old1"}, format="json")
    assert api.patch(path, {"url": given}, format="json").json()["url"] == kept
    assert addresses.opened(Camera.objects.get())[0].endswith(given.partition(":9")[2])
    assert api_for(reader).get(path).json()["url"] == ""
