from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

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


def test_many_records_are_one_change_that_can_be_undone(api, django_assert_max_num_queries):
    barn = pen()
    with django_assert_max_num_queries(45):
        made = api.post("/api/v1/animals/bulk/", [{"tag": str(n), "pen": barn.pk} for n in range(60)]).json()
    ids = [row["id"] for row in made["results"]]
    weights = [{"animal": pk, "kind": "weight", "date": str(ago(0)), "value": 40} for pk in ids]
    with django_assert_max_num_queries(45):
        assert api.post("/api/v1/events/bulk/", weights).status_code == 201
    edited = api.patch("/api/v1/animals/bulk/", [{"id": pk, "breed": "Lleyn"} for pk in ids[:2]]).json()
    assert [(row["tag"], row["breed"]) for row in edited["results"]] == [("0", "Lleyn"), ("1", "Lleyn")]
    revisions = api.get(f"/api/v1/herd-changes/{edited['change']}/revisions/").json()["results"]
    assert revisions[0]["values"] == {"breed": ["", "Lleyn"]}
    deletion = api.post("/api/v1/animals/bulk-delete/", {"ids": ids}).json()["change"]
    assert not Animal.objects.exists()
    assert api.post(f"/api/v1/herd-changes/{deletion}/undo/").status_code == 201
    assert Animal.objects.count() == Event.objects.count() == 60


def test_one_bad_row_saves_nothing_and_is_named(api):
    ewe = animal("16")
    for send, rows, field in (
        (api.post, [{"tag": "17"}, {"tag": "16"}], "1.tag"),
        (api.post, [{"tag": "17"}, {"tag": "18", "sex": "ewe"}], "1.sex"),
        (api.patch, [{"id": ewe.pk, "name": "A"}, {"id": ewe.pk}], "1.id"),
        (api.post, {"tag": "17"}, "non_field_errors"),
    ):
        assert set(send("/api/v1/animals/bulk/", rows).json()) == {field, "detail", "code"}
    assert [str(each) for each in Animal.objects.all()] == ["16"]


def test_a_bulk_write_needs_the_right_to_each_kind(api):
    today = {"animal": animal("16").pk, "date": str(ago(0))}
    rows = [today | {"kind": "weight", "value": 40}, today | {"kind": "diagnosis", "name": "Lame"}]
    assert api.post("/api/v1/events/bulk/", rows).status_code == 403
    assert not Event.objects.exists()


def test_a_birth_can_describe_its_young(api):
    birth = {"animal": animal("16").pk, "kind": "birth", "date": str(ago(0)), "value": 2}
    assert "young" in api.post("/api/v1/events/", birth | {"young": [{"tag": "16"}]}).json()
    api.post("/api/v1/events/", birth | {"young": [{"tag": "17", "sex": "male", "weight_kg": 4.5}]})
    (lamb,) = api.get("/api/v1/animals/?number=17").json()["results"]
    assert (lamb["sex"], lamb["weight_kg"], Animal.objects.count()) == ("male", 4.5, 3)


def test_what_a_page_would_point_out_is_in_the_reply(api):
    weight = {"animal": animal("16").pk, "kind": "weight", "date": str(ago(0)), "value": 410}
    assert "unusual" in api.post("/api/v1/events/", weight).json()["cautions"][0]


def test_moves_are_back_dated_and_say_who_was_where(api):
    barn, field = pen(), pen("Field")
    ewe = animal("16", barn)
    assert "pen" in api.post("/api/v1/moves/", {"animal": ewe.pk}).json()
    api.post("/api/v1/moves/", {"animal": ewe.pk, "pen": field.pk, "at": f"{ago(10)}T12:00"})
    stays = [api.get("/api/v1/moves/", {"on": ago(days)}).json()["results"] for days in (11, 9)]
    assert [[stay["pen"] for stay in day] for day in stays] == [[barn.pk], [field.pk]]


def test_doses_that_are_due_and_the_medicine_book(api):
    course = treat(animal("16"), 2, doses=2, interval_days=2)
    assert api.get("/api/v1/events/", {"due_by": ago(0)}).json()["count"] == 1
    api.post(
        "/api/v1/events/", {"animal": course.animal_id, "kind": "dose", "course": course.pk, "date": ago(0)}
    )
    assert api.get("/api/v1/events/", {"due_by": ago(0)}).json()["count"] == 0
    book = api.get("/api/v1/reports/medicines/").json()["results"]
    assert [row["cells"]["Medicine"] for row in book] == ["Oxytet", "Oxytet (repeat dose)"]


def test_a_photo_is_set_read_and_removed(api):
    address, png = f"/api/v1/animals/{animal('16').pk}/photo/", BytesIO()
    Image.new("RGB", (8, 8)).save(png, "PNG")
    for content, status in ((b"text", 400), (png.getvalue(), 204)):
        assert (
            api.post(address, {"file": SimpleUploadedFile("a", content)}, format="multipart").status_code
            == status
        )
    assert api.get(address, headers={"Accept": "image/jpeg"}).content.startswith(b"\xff\xd8")
    api.delete(address)
    assert api.get(address).status_code == 404


def test_an_import_asks_previews_and_saves_what_was_previewed(api):
    def send(**options):
        file = SimpleUploadedFile("herd.csv", b"Ear,Born\n00016,01/02/2024\n")
        return api.post(
            "/api/v1/imports/", {"file": file, "columns": ["Ear=visual"], **options}, format="multipart"
        )

    assert "date_order" in send().json()
    preview = send(date_order="dmy", preview=True).json()
    assert preview["summary"].startswith("1 animal created") and not Animal.objects.exists()
    assert "fingerprint" in send(date_order="dmy", fingerprint="other").json()
    assert send(date_order="dmy", fingerprint=preview["fingerprint"]).json()["saved"]
    assert "2024-02-01" in api.get("/api/v1/exports/animals/").text
