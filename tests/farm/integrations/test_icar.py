import json
from datetime import date

import jsonschema
import pytest
from django.utils import timezone
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT4

from farm.herd.entries import repeat_dose
from farm.herd.models import Event
from farm.herd.records import retag
from tests.conftest import SHARED_DATA, unavailable
from tests.farm.herd import sample
from tests.farm.herd.making import ago, animal, delete, event, treat, write
from tests.farm.integrations.test_changes import tick

SCHEMAS = SHARED_DATA.parent / "icar"
FARM = "/api/v1/icar/locations/bellwether.farm/1"
COLLECTIONS = {
    "animals": "AnimalCore",
    "births": "MovementBirthEvent",
    "weights": "WeightEvent",
    "treatments": "TreatmentEvent",
    "diagnoses": "DiagnosisEvent",
    "arrivals": "MovementArrivalEvent",
    "departures": "MovementDepartureEvent",
    "deaths": "MovementDeathEvent",
}


@pytest.fixture(scope="module")
def validate():
    if not SCHEMAS.is_dir():
        unavailable(f"ICAR's schemas are not at {SCHEMAS}")
    files = [path for path in SCHEMAS.glob("*/*.json") if path.parent.name != "url-schemes"]
    texts = {path.as_uri(): json.loads(path.read_text("utf-8-sig")) for path in files}
    registry = Registry().with_resources((uri, Resource(text, DRAFT4)) for uri, text in texts.items())

    def check(reply, name):
        schema = {"$ref": (SCHEMAS / "collections" / f"icar{name}Collection.json").as_uri()}
        jsonschema.Draft4Validator(schema, registry=registry).validate(reply)

    return check


def members(api, collection, **query):
    return api.get(f"{FARM}/{collection}", query).json()["member"]


def test_every_collection_fits_icars_schemas(api, validate):
    ewe = sample.grow(100, 3)
    event(ewe, "diagnosis", name="Foot rot", party="The vet")
    event(ewe, "vaccination", name="Clostridial", meat_days=0, dose=1, dose_unit="shot")
    event(animal("7", sex=""), "death", name="Bloat", party="Collector", document="F1")
    catalogue = (SCHEMAS / "resources" / "resourceTypeCatalog.md").read_text()
    for collection, name in COLLECTIONS.items():
        reply = api.get(f"{FARM}/{collection}").json()
        validate(reply, name)
        kind = reply["member"][0]["resourceType"]
        assert any(
            line.startswith(f"{kind} ") and f"icar{name}Resource" in line for line in catalogue.splitlines()
        )
    validate(api.get("/api/v1/icar/locations").json(), "Location")
    refusal = api.get(f"{FARM}/weights", {"meta-modified-from": "soon"}).json()
    validate(refusal, "Error")
    assert refusal["errors"][0]["status"] == 400
    with pytest.raises(jsonschema.ValidationError):
        validate({"member": [members(api, "animals")[0] | {"specie": "sheep"}]}, "AnimalCore")


def test_a_treatment_names_the_eid_and_ends_after_its_last_day(api):
    ewe = animal("16")
    write(*retag(ewe, [], "eid", "982 000123456789", ago(0)))
    given = {"name": "Oxytet", "meat_days": 28, "dose": 5, "dose_unit": "mL"}
    write(Event(animal=ewe, kind="treatment", date=date(2025, 3, 10), **given))
    (found,) = members(api, "treatments")
    assert found["animal"] == {"scheme": "std.iso.11785", "id": "982000123456789"}
    assert found["eventDateTime"] == "2025-03-10T12:00:00Z"
    assert found["dose"] == {"doseQuantity": 5, "doseUnits": "MLT"}
    # Midnight after 7 April, in British summer time.
    assert found["withdrawals"] == [{"productType": "Meat", "endDate": "2025-04-07T23:00:00Z"}]


def test_a_reader_catches_up_with_deletions_and_new_numbers(api):
    untouched, retagged, deleted = animal("1"), animal("2"), animal("3")
    animal("4", species="other")
    tick()
    since = {"meta-modified-from": timezone.now().isoformat()}
    write(*retag(retagged, [], "tattoo", "T2", ago(0)))
    delete(deleted)
    found = {
        each["meta"]["sourceId"]: each["meta"].get("isDeleted") for each in members(api, "animals", **since)
    }
    assert found == {str(retagged.uuid): None, str(deleted.uuid): True}
    first = api.get(f"{FARM}/animals", {"page_size": 1}).json()
    second = api.get(first["view"]["next"]).json()
    assert [page["member"][0]["managementTag"] for page in (first, second)] == [untouched.number, "2"]
    assert "next" not in second["view"]


def test_a_corrected_course_changes_its_doses_too(api):
    course = treat(animal("16"), 2, doses=2, interval_days=2, meat_days=7)
    write(repeat_dose(course, ago(0)))
    tick()
    since = {"meta-modified-from": timezone.now().isoformat()}
    api.patch(f"/api/v1/events/{course.pk}/", {"meat_days": 28})
    found = members(api, "treatments", **since)
    assert len(found) == 2 and found[0]["withdrawals"] == found[1]["withdrawals"]
