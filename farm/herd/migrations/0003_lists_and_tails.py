import re
from typing import Any

import django.db.models.functions.comparison
from django.db import migrations, models


def write_backwards(apps: Any, schema_editor: Any) -> None:
    identifiers = apps.get_model("herd", "Identifier")._base_manager.values_list("compact", "pk")
    rows = [(re.sub("[^0-9A-Z]", "-", compact[::-1]), pk) for compact, pk in identifiers]
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany("UPDATE herd_identifier SET backwards = %s WHERE id = %s", rows)


class Migration(migrations.Migration):
    dependencies = [
        ("herd", "0002_head_counts"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="animal",
            name="animal_listing",
        ),
        migrations.RemoveIndex(
            model_name="animal",
            name="animal_due_on",
        ),
        migrations.RemoveIndex(
            model_name="animal",
            name="animal_meat_until",
        ),
        migrations.RemoveIndex(
            model_name="animal",
            name="animal_milk_until",
        ),
        migrations.RemoveIndex(
            model_name="move",
            name="move_time",
        ),
        migrations.AddField(
            model_name="identifier",
            name="backwards",
            field=models.CharField(default="", editable=False, max_length=40),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                condition=models.Q(("deleted_in__isnull", True), ("status", "active")),
                fields=[
                    "sort_key",
                    "id",
                    "status",
                    "deleted_in",
                    "pen",
                    "species",
                    "breed",
                    "meat_until",
                    "milk_until",
                ],
                name="animal_here",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                condition=models.Q(
                    ("deleted_in__isnull", True), models.Q(("status", "active"), _negated=True)
                ),
                fields=["status", "sort_key"],
                name="animal_gone",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["sort_key", "id", "status", "deleted_in", "left_on", "birth_date", "species"],
                name="animal_kept",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["search_name", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_search_name_rising",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["-search_name", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_search_name_falling",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["sex", "sort_key", "id", "status", "deleted_in", "pen"], name="animal_sex_rising"
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["-sex", "sort_key", "id", "status", "deleted_in", "pen"], name="animal_sex_falling"
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["birth_date", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_birth_date_rising",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["-birth_date", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_birth_date_falling",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["weight_kg", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_weight_kg_rising",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["-weight_kg", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_weight_kg_falling",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["daily_gain_kg", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_daily_gain_kg_rising",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["-daily_gain_kg", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_daily_gain_kg_falling",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["due_on", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_due_on_rising",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                fields=["-due_on", "sort_key", "id", "status", "deleted_in", "pen"],
                name="animal_due_on_falling",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                django.db.models.functions.comparison.Greatest(
                    django.db.models.functions.comparison.Coalesce("meat_until", "milk_until"),
                    django.db.models.functions.comparison.Coalesce("milk_until", "meat_until"),
                ),
                models.F("sort_key"),
                models.F("id"),
                models.F("status"),
                models.F("deleted_in"),
                models.F("pen"),
                name="animal_withheld",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                condition=models.Q(("meat_until__isnull", False)),
                fields=["meat_until", "sort_key", "id", "status", "deleted_in"],
                name="animal_meat_until",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                condition=models.Q(("milk_until__isnull", False)),
                fields=["milk_until", "sort_key", "id", "status", "deleted_in"],
                name="animal_milk_until",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                condition=models.Q(("number", "")),
                fields=["number", "sort_key", "id", "status", "deleted_in"],
                name="animal_untagged",
            ),
        ),
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                condition=models.Q(("pen", None), ("status", "active")),
                fields=["pen", "sort_key", "id", "status", "deleted_in"],
                name="animal_in_no_pen",
            ),
        ),
        migrations.AddIndex(
            model_name="identifier",
            index=models.Index(
                fields=["backwards", "compact", "animal", "deleted_in"],
                name="identifier_tail",
                opclasses=["varchar_pattern_ops", "text_ops", "int8_ops", "int8_ops"],
            ),
        ),
        migrations.AddIndex(
            model_name="move",
            index=models.Index(
                condition=models.Q(("deleted_in__isnull", True)),
                fields=["at", "id", "animal", "deleted_in"],
                name="move_time",
            ),
        ),
        migrations.RunPython(write_backwards, migrations.RunPython.noop),
    ]
