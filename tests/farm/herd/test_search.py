import pytest
from django.db import connection
from django.http import QueryDict

from farm.herd.models import Identifier
from farm.herd.search import filter_animals
from tests.farm.herd.making import ago, animal, event, pen, treat, write


@pytest.fixture(autouse=True)
def herd(farm):
    barn = pen()
    first = animal("116", barn, name="Éowyn", birth_date=ago(400))
    write(Identifier(animal=first, kind="eid", number="982000123456789"))
    write(Identifier(animal=first, kind="official", number="UK 0 724345 00099"))
    event(first, "weight", value=60)
    treat(animal("16", sex="male"))
    event(animal("9", barn), "weight", value=30)
    event(animal("216"), "sale")


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("", "9 16 116"),
        ("q=16", "16 116"),
        ("q=16&status=all", "16 116 216"),
        ("q=11", ""),
        ("q=6789", "116"),
        ("q=3D6.00075BCD15", "116"),
        ("q=45 00099", "116"),
        ("q=éOW", "116"),
        ("q=%25", ""),
        ("sex=male", "16"),
        ("flag=withdrawal", "16"),
        ("flag=no_pen", "16"),
        ("sort=-weight", "116 9 16"),
        ("sort=weight", "9 116 16"),
        ("born_from=2000-01-01", "116"),
        ("pen=999", ""),
        ("ids=nonsense", ""),
    ],
)
def test_queries(query, numbers):
    assert [found.number for found in filter_animals(QueryDict(query))] == numbers.split()


def test_ticked_animals_replace_the_filters():
    ticked = list(filter_animals(QueryDict("q=16&status=all")))
    assert list(filter_animals(QueryDict("q=9&" + "&".join(f"ids={one.pk}" for one in ticked)))) == ticked


def found(query):
    return [each.number for each in filter_animals(QueryDict(query))]


def test_letters_that_the_index_of_tails_takes_for_one_are_told_apart():
    animal("5Ö1"), animal("5Å1")
    assert found("q=ö1") == ["5Ö1"]


def test_a_corrected_number_is_found_by_its_new_tail():
    tag = Identifier.objects.get(number="9")
    tag.number = "4471"
    write(tag)
    assert (found("q=471"), found("q=9")) == (["4471"], ["116"])


def test_either_withdrawal_counts_and_an_animal_never_treated_is_clear():
    treat(animal("1"), 10, meat_days=2, milk_days=20)
    treat(animal("2"), 10, meat_days=2, milk_days=2)
    assert (found("flag=withdrawal"), found("flag=clear")) == (["1", "16"], ["2", "9", "116"])


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by the size of the tables")
@pytest.mark.parametrize("query", ["q=6789", "parent=1", "sort=name", "sort=-weight", "sort=due"])
def test_a_list_neither_reads_nor_sorts_the_whole_herd(query):
    plan = filter_animals(QueryDict(query)).values("pk")[:50].explain()
    assert ("TEMP B-TREE" if "sort" in query else "SCAN") not in plan
