import re
import sqlite3
from contextlib import closing
from datetime import timedelta

from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.db.models import Max, Min

from farm.alerts.models import Alert
from farm.demo.simulation import simulate
from farm.herd.models import Animal, Change, Event
from farm.observations.models import Bout, TagReading
from tests.conftest import person
from tests.serving import Server, run
from workers.bench.addresses import every_address


def test_the_simulated_farm_has_weeks_of_history_and_says_so_on_every_page(db, client_for):
    simulate()
    assert Animal.objects.filter(dam__dam__isnull=False, sire__isnull=False).count() > 10
    assert {"weight", "treatment", "birth", "sale"} <= set(Event.objects.values_list("kind", flat=True))
    assert set(Change.objects.values_list("source", flat=True)) == {"simulation"}
    observed = Bout.objects.aggregate(first=Min("started_at"), last=Max("started_at"))
    assert observed["last"] - observed["first"] > timedelta(weeks=2)
    assert TagReading.objects.filter(match="linked").count() > 100
    raised = set(Alert.objects.values_list("kind", "animal__name", "verdict"))
    assert {("unknown_tag", None, ""), ("wrong_pen", "Heather", ""), ("eating_less", "Olive", "")} <= raised

    client = client_for(person("visitor", "manager"))
    pages = 0
    for address in every_address():
        response = client.get(address)
        if not response.streaming and b"<html" in response.content:
            assert "Simulated farm." in response.text, address
            pages += 1
    assert pages > 20


def test_the_demo_leaves_the_real_farm_alone_and_has_no_fixed_password(tmp_path):
    passwords = []
    for _ in range(2):
        # The real farm's database address must not even be read.
        with Server(tmp_path / "farm", "demo", DATABASE_URL="not-for-the-demo") as demo:
            passwords.append(re.search(r"password: (\S+)", demo.output)[1])
    assert passwords[0] != passwords[1]
    assert [entry.name for entry in (tmp_path / "farm").iterdir()] == ["demo"]
    with closing(sqlite3.connect(tmp_path / "farm" / "demo" / "farm.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM herd_animal WHERE name = 'Bell'").fetchone() == (1,)
        people = database.execute("SELECT username, role, password FROM accounts_user").fetchall()
    roles = {"demo": "manager", "vet": "vet", "staff": "staff", "readonly": "readonly"}
    assert {username: role for username, role, _ in people} == roles
    (hashed,) = {hashed for *_, hashed in people}
    assert PBKDF2PasswordHasher().verify(passwords[1], hashed)


def test_the_demo_refuses_a_real_farms_folder(tmp_path):
    real = tmp_path / "demo"
    real.mkdir()
    (real / "farm.sqlite3").write_text("records")
    result = run(tmp_path, "demo", "--reset")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "real farm" in result.stderr
    assert (real / "farm.sqlite3").read_text() == "records"
