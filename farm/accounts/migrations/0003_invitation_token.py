import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_token_expiry"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="made_with",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.token"
            ),
        ),
    ]
