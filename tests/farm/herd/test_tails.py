from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from farm.herd.models import Identifier
from farm.herd.tails import may_end_in
from tests.farm.herd.making import animal, delete


def test_the_upgrade_indexes_the_numbers_that_a_farm_already_has(farm):
    animal("A-Ö 17")
    delete(animal("18"))
    Identifier.with_deleted.update(backwards="")
    upgrade = import_module("farm.herd.migrations.0003_lists_and_tails")
    upgrade.write_backwards(apps, SimpleNamespace(connection=connection))
    assert Identifier.with_deleted.filter(may_end_in(["AÖ17", "8"])).count() == 2
