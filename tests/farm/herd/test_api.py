import pytest

from farm.herd.models import Animal, Change, Event
from tests.farm.herd.making import ago, animal, fresh, pen, treat


@pytest.fixture
def api(api_for, staff):
    return api_for(staff)


def test_an_animal_is_added_with_its_numbers_and_pen(api):
    barn = api.post("/api/v1/pens/", {"name": "Barn"}).json()
    reply = api.post("/api/v1/animals/", {"tag": "00016", "eid": "982 000123456789", "pen": barn["id"]})
    assert reply.status_code == 201
    assert {"tag": "00016", "eid": "982000123456789", "pen": barn["id"]}.items() <= reply.json().items()
    assert api.get("/api/v1/pens/").json()["results"][0]["head_count"] == 1
    assert api.get("/api/v1/animals/?q=6789").json()["count"] == 1
    change = Animal.objects.get().created_in
    assert (change.author_name, change.source, change.summary) == ("Staff", "api", "Added 00016")


def test_patching_retags_and_moves_with_history(api):
    ewe, field = animal("16", pen()), pen("Field")
    reply = api.patch(f"/api/v1/animals/{ewe.pk}/", {"tag": "99", "pen": field.pk}).json()
    assert sorted((row["number"], row["end"]) for row in reply["identifiers"]) == [
        ("16", str(ago(0))),
        ("99", None),
    ]
    assert (reply["pen"], ewe.moves.count()) == (field.pk, 2)


def test_putting_back_what_was_read_changes_nothing(api):
    address = f"/api/v1/animals/{animal('16', pen()).pk}/"
    changes = Change.objects.count()
    assert api.put(address, api.get(address).json()).status_code == 200
    assert Change.objects.count() == changes


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"tag": "16"}, "tag"),
        ({"eid": "9.82E+14"}, "eid"),
        ({}, "tag"),
        ({"name": "Daisy", "birth_date": "2199-01-01"}, "birth_date"),
        ({"name": "Daisy", "dam": 999}, "dam"),
    ],
)
def test_a_refusal_names_the_field(api, body, field):
    animal("16")
    reply = api.post("/api/v1/animals/", body)
    assert (reply.status_code, set(reply.json())) == (400, {field, "detail", "code"})


def test_the_withdrawal_stop_holds(api, api_for, manager):
    ewe = animal("16")
    treat(ewe)
    sale = {"animal": ewe.pk, "kind": "sale", "date": str(ago(0)), "override_reason": "For breeding"}
    assert "withdrawal" in api.patch(f"/api/v1/animals/{ewe.pk}/", {"status": "sold"}).json()["status"][0]
    assert api.post("/api/v1/events/", sale).status_code == 400
    assert fresh(ewe).status == "active"
    assert api_for(manager).post("/api/v1/events/", sale).json()["overridden_by"] == "Manager"


def test_roles(api, api_for, vet, reader):
    ewe = animal("16")
    treatment = {"animal": ewe.pk, "kind": "treatment", "date": str(ago(0)), "name": "Oxytet", "meat_days": 7}
    codes = [
        client.post("/api/v1/events/", treatment).status_code
        for client in (api, api_for(reader), api_for(vet))
    ]
    assert codes == [403, 403, 201]
    assert api_for(vet).post("/api/v1/animals/", {"tag": "17"}).status_code == 403
    assert (
        api_for(reader).patch(f"/api/v1/events/{Event.objects.get().pk}/", {"meat_days": 0}).status_code
        == 403
    )


def test_a_birth_adds_the_young(api):
    ewe = animal("16")
    api.post("/api/v1/events/", {"animal": ewe.pk, "kind": "birth", "date": str(ago(0)), "value": 2})
    assert ewe.young_as_dam.count() == 2


def test_deleting_only_hides(api):
    ewe = animal("16")
    assert api.delete(f"/api/v1/animals/{ewe.pk}/").status_code == 204
    assert api.get(f"/api/v1/animals/{ewe.pk}/").status_code == 404
    assert fresh(ewe).deleted_in.author_name == "Staff"
