"""The real command and its real processes."""

import http.client
import signal
import socket
from contextlib import closing, suppress
from http.cookies import SimpleCookie

import psutil
import pytest

from tests.serving import Server, copy_blank_database, run, wait_for
from workers import processes


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("serve") / "Hof Müller #2 (100%)", fresh=True) as server:
        yield server


def status(server, path="/healthz", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def children(server):
    """Once all have started."""

    def named():
        with suppress(psutil.Error):
            found = {child.name(): child for child in psutil.Process(server.process.pid).children()}
            return set(found) == {f"bw-{name}" for name in ("web", *processes.BACKGROUND)} and found

    return wait_for(named)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_it_listens_on_loopback_only_and_logs_no_trouble(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert status(server, Host="192.168.1.20") == 400
    assert server.output.startswith(f"Bellwether is running at {server.url}/")


def test_health_styles_and_the_api_work_before_set_up(server):
    token = server.run("create_token", "--role", "manager")
    assert status(server) == status(server, "/static/base.css") == 200
    assert status(server, "/api/v1/clips/") == 401
    assert status(server, "/api/v1/clips/", Authorization=f"Bearer {token}") == 200


def test_a_second_serve_on_the_same_folder_is_one_line(server):
    result = run(server.home, "serve", "--port", "0")
    assert (result.returncode, result.stderr) == (
        1,
        f"bellwether: Bellwether is already serving {server.home}.\n",
    )
    assert status(server) == 200


def test_a_busy_port_is_one_line(server):
    copy_blank_database(server.home.with_name("other"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(server.home.with_name("other"), "serve", "--port", taken.getsockname()[1])
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "Address already in use" in result.stderr


def test_dead_processes_are_started_again(server):
    before = children(server)
    for child in before.values():
        child.kill()
    wait_for(lambda: set(children(server).values()).isdisjoint(before.values()))
    assert status(server) == 200


def test_behind_an_https_proxy_forms_work_and_cookies_are_secure(tmp_path):
    proxied = {"Host": "farm.test", "X-Forwarded-Proto": "https", "Origin": "https://farm.test"}
    settings = {"BELLWETHER_HTTPS": "1", "BELLWETHER_ALLOWED_HOSTS": "barn.test, farm.test"}
    with (
        Server(tmp_path / "home", **settings) as server,
        closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection,
    ):
        connection.request("GET", "/set-up/", headers=proxied)
        (response := connection.getresponse()).read()
        cookie = SimpleCookie(response.headers["Set-Cookie"])["csrftoken"]
        assert cookie["secure"]
        token = {"Cookie": f"csrftoken={cookie.value}", "X-CSRFToken": cookie.value}
        connection.request("POST", "/set-up/", headers=proxied | token)
        assert connection.getresponse().status == 200
        assert status(server, Host="elsewhere.test") == 400


@pytest.mark.parametrize(("stop", "exit_status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_nothing_outlives_it(tmp_path, stop, exit_status):
    with Server(tmp_path / "home") as server:
        family = children(server).values()
        server.process.send_signal(stop)
        assert server.process.wait(30) == exit_status
        wait_for(lambda: not any(map(is_alive, family)), 10)
        assert "Traceback" not in server.output
