from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("herd", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="animal",
            index=models.Index(
                condition=models.Q(("deleted_in__isnull", True), ("pen__isnull", False)),
                fields=["pen", "deleted_in"],
                name="animal_housed",
            ),
        ),
    ]
