import django.db.models.expressions
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("history", "0002_recognisers_and_zones"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="countedclip",
            index=models.Index(
                django.db.models.expressions.CombinedExpression(models.F("end"), "-", models.F("start")),
                name="counted_clip_length",
            ),
        ),
    ]
