from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("cameras", "0002_lasting_head_counts"),
        ("footage", "0003_expired_index"),
        ("herd", "0002_head_counts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="clip",
            index=models.Index(
                condition=models.Q(("from_camera", False)),
                fields=["pen", "from_camera"],
                name="clip_uploaded_in_pen",
            ),
        ),
        migrations.AddIndex(
            model_name="clip",
            index=models.Index(fields=["camera"], name="clip_of_camera"),
        ),
        migrations.AddIndex(
            model_name="clip",
            index=models.Index(
                condition=models.Q(("status", "done"), _negated=True), fields=["status"], name="clip_not_done"
            ),
        ),
    ]
