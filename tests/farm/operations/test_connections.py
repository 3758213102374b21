import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.http import HttpResponse

from farm.backends.sqlite3 import base
from farm.herd.models import Pen
from farm.operations import middleware
from tests.farm.footage.building import add_pen

pytestmark = pytest.mark.django_db(transaction=True)


def elsewhere(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return ThreadPoolExecutor().submit(run)


def test_a_connection_left_half_read_shows_its_next_user_what_is_new(monkeypatch):
    monkeypatch.setattr(base, "_idle", deque(maxlen=1))
    for name in "ABC":
        add_pen(name)
    half_read = Pen.objects.iterator(1)
    elsewhere(lambda: next(half_read)).result()
    add_pen("D")
    assert len(base._idle) == (connection.vendor == "sqlite")
    assert elsewhere(Pen.objects.count).result() == 4


def test_a_transaction_sees_all_of_the_one_that_began_before_it():
    with transaction.atomic():
        later = elsewhere(transaction.atomic()(Pen.objects.count))
        with pytest.raises(TimeoutError):
            later.result(0.3)
        add_pen("A")
    assert later.result(30) == 1


def test_a_request_that_hangs_does_not_stop_the_next(monkeypatch):
    monkeypatch.setattr(middleware.connection, "vendor", "sqlite")
    entered, released = threading.Event(), threading.Event()

    def view(hangs):
        entered.set()
        return HttpResponse(str(not hangs or released.wait(30)))

    handle = middleware.TakeTurns(view)
    hanging = elsewhere(lambda: handle(True))
    entered.wait()
    handle(False)
    released.set()
    assert hanging.result().content == b"True"
