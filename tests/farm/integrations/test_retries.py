from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from farm.accounts.models import Token
from farm.herd.models import Animal
from farm.integrations.models import Receipt

KEY = {"Idempotency-Key": "one"}


def add(api, name="Daisy"):
    return api.post("/api/v1/animals/", {"name": name}, headers=KEY)


def test_a_retry_gets_the_first_reply_and_does_nothing(api):
    first, second = add(api), add(api)
    assert (second.status_code, second.json()) == (201, first.json())
    assert second["Idempotent-Replayed"] == "true" and Animal.objects.count() == 1


def test_a_key_belongs_to_one_request_of_one_token(api, api_for, manager):
    add(api)
    assert add(api, "Hazel").json()["code"] == "key_reused"
    assert add(api_for(manager), "Hazel").status_code == 201


def test_a_refusal_leaves_the_key_free(api):
    assert add(api, "").status_code == 400
    assert add(api).status_code == 201


def test_a_crash_before_the_receipt_is_kept_undoes_the_write(api, monkeypatch):
    save = Receipt.save

    def crash(receipt, **options):
        if receipt.status:
            raise OSError
        save(receipt, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Receipt, "save", crash)
        add(api)
    assert add(api).status_code == 201 and Animal.objects.count() == 1


def test_a_secret_is_not_kept_for_a_retry(api):
    replies = [api.post("/api/v1/tokens/", {"name": "Scale", "role": "staff"}, headers=KEY) for _ in "12"]
    assert [reply.status_code for reply in replies] == [201, 409]
    assert Token.objects.filter(name="Scale").count() == 1 and Receipt.objects.get().body is None


def test_a_file_is_known_by_its_content(api):
    def send(content):
        file = SimpleUploadedFile("herd.csv", content)
        return api.post("/api/v1/imports/", {"file": file}, format="multipart", headers=KEY)

    assert send(b"tag\n16\n").json()["saved"]
    assert send(b"tag\n16\n")["Idempotent-Replayed"]
    assert send(b"tag\n17\n").status_code == 422


@pytest.mark.django_db(transaction=True)
def test_retries_that_race_make_one_record(api):
    def send(_):
        try:
            return add(api).json()["id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(send, range(4))) == {Animal.objects.get().pk}


def test_a_multipart_edit_is_known_by_its_fields(api):
    address = f"/api/v1/animals/{api.post('/api/v1/animals/', {'name': 'Daisy'}).json()['id']}/"
    replies = [api.patch(address, {"name": name}, format="multipart", headers=KEY) for name in "AAB"]
    assert [reply.status_code for reply in replies] == [200, 200, 422]
    assert Animal.objects.get().name == "A"
