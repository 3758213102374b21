from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("footage", "0004_list_indexes"),
        ("herd", "0002_head_counts"),
        ("observations", "0003_zoned_index"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="tagreading",
            name="reading_waiting",
        ),
        migrations.AddIndex(
            model_name="tagreading",
            index=models.Index(fields=["clip"], name="reading_in_clip"),
        ),
        migrations.AddIndex(
            model_name="tagreading",
            index=models.Index(
                condition=models.Q(("waiting", True)),
                fields=["id", "number", "waiting"],
                name="reading_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="track",
            index=models.Index(
                condition=models.Q(("animal__isnull", False)), fields=["animal", "clip"], name="track_named"
            ),
        ),
    ]
