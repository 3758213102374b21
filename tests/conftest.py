import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from django.test import Client
from rest_framework.test import APIClient

from farm.accounts.models import Farm, Token, User
from tests.services import program
from tests.serving import PASSWORD, Server

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SLOW = ("tests/browser", "tests/workers", "tests/farm/demo", "tests/vision/training")
BROWSER_FLAGS = ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP barn.test 127.0.0.1"]


def pytest_addoption(parser):
    parser.addoption(
        "--database-only", action="store_true", help="only tests that use Django's test database"
    )


def pytest_collection_modifyitems(config, items):
    # Slow files first, so that no core is left alone with one at the end.
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW))
    if config.getoption("--database-only"):
        items[:] = [
            item
            for item in items
            if item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
        ]


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        unavailable(f"the sample pictures and clips are not at {SHARED_DATA}")
    return SHARED_DATA


def require_programs(*names):
    if missing := [name for name in names if not program(name)]:
        unavailable(f"{' and '.join(missing)} must be on the PATH")


@pytest.fixture(scope="session", autouse=True)
def shared_between_tests(tmp_path_factory):
    tempfile.tempdir = None  # importing farm.asgi points it into the data folder
    folder = tmp_path_factory.getbasetemp()
    os.environ["TEST_BLANK_FARM"] = str(
        (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "blank"
    )
    # Collection has imported everything, and the garbage collector need not walk it again and again.
    gc.freeze()


@pytest.fixture(autouse=True)
def media_root(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("media")
    return settings.MEDIA_ROOT


@pytest.fixture
def farm(db):
    return Farm.objects.create(pk=1, name="Test farm", time_zone="Europe/London")


def person(username, role):
    user = User(username=username, name=username.title(), role=role)
    user.set_password(PASSWORD)
    user.save()
    return user


@pytest.fixture
def manager(farm):
    return person("manager", "manager")


@pytest.fixture
def vet(farm):
    return person("vet", "vet")


@pytest.fixture
def staff(farm):
    return person("staff", "staff")


@pytest.fixture
def reader(farm):
    return person("reader", "readonly")


@pytest.fixture
def client_for():
    def signed_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def api_for():
    def with_token(user):
        client = APIClient()
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {Token.issue(user, 'test', user.role)}")
        return client

    return with_token


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        unavailable("Chromium is not installed")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser, messages = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS), []

        def overheard(opened):
            opened.on("console", lambda message: messages.append(message.text))
            return opened

        for name in ("new_context", "new_page"):
            open_one = getattr(browser, name)
            patch.setattr(browser, name, lambda open_one=open_one, **options: overheard(open_one(**options)))
        yield browser
    assert not [text for text in messages if "Content Security Policy" in text]


@pytest.fixture
def served_farm(tmp_path):
    """A real `bellwether serve` on a fresh data folder."""
    with Server(tmp_path / "home") as server:
        yield server


@pytest.fixture(scope="session")
def assert_accessible():
    from axe_playwright_python.sync_playwright import Axe

    axe = Axe()

    def check(page):
        results = axe.run(page)
        assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"
        overflow = page.evaluate(
            "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        )
        assert overflow <= 0, f"{page.url} scrolls sideways by {overflow} px"

    return check
