import uuid
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def mark_the_start(apps: Any, schema_editor: Any) -> None:
    """A farm that is upgraded has changes from before the journal."""
    if any(
        apps.get_model(name).objects.exists() for name in ("herd.Change", "footage.Clip", "accounts.User")
    ):
        now = int(django.utils.timezone.now().timestamp() * 1000)
        apps.get_model("integrations.Entry").objects.create(topic="horizon", at=now, row=0)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("footage", "0002_cameras"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="A hash of the key and who sent it.", max_length=64, unique=True
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "status",
                    models.PositiveSmallIntegerField(help_text="Null while the request runs.", null=True),
                ),
                ("headers", models.JSONField(default=dict)),
                ("body", models.BinaryField(help_text="Null if it held a secret.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=2000, verbose_name="address")),
                ("name", models.CharField(blank=True, max_length=100)),
                ("events", models.JSONField(default=list)),
                (
                    "allow_private",
                    models.BooleanField(default=False, help_text="The host is on the farm's own network."),
                ),
                (
                    "camera_clips",
                    models.BooleanField(
                        default=False,
                        help_text="Tell of cameras' clips too: one a minute from each. Otherwise only uploads.",
                    ),
                ),
                ("active", models.BooleanField(default=True)),
                ("sealed_secret", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("told_at", models.BigIntegerField(default=0)),
                ("told_id", models.BigIntegerField(default=0)),
                (
                    "busy_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="A worker is sending to it, or it did not answer and is left alone.",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.BigIntegerField(help_text="Milliseconds since 1970.")),
                (
                    "topic",
                    models.CharField(
                        help_text="A list of the API, or a type of webhook event.", max_length=40
                    ),
                ),
                ("row", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["at", "id"], name="entry_time"),
                    models.Index(fields=["topic", "at"], name="entry_topic"),
                ],
                "constraints": [models.UniqueConstraint(fields=("topic", "row"), name="one_entry_per_row")],
            },
        ),
        migrations.CreateModel(
            name="Transfer",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField(help_text="Bytes in the whole file.")),
                ("sha256", models.CharField(blank=True, max_length=64)),
                (
                    "details",
                    models.JSONField(
                        default=dict, help_text="The pen, recording time and readers for the clip."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "duplicate",
                    models.BooleanField(default=False, help_text="The clip was here before this upload."),
                ),
                (
                    "clip",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="footage.clip",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("type", models.CharField(max_length=40)),
                ("body", models.TextField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=9,
                    ),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When the next attempt is.", null=True
                    ),
                ),
                ("attempts", models.JSONField(default=list)),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="integrations.webhook",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["webhook", "due_at"],
                        name="delivery_due",
                    )
                ],
            },
        ),
        migrations.RunPython(mark_the_start, migrations.RunPython.noop),
    ]
