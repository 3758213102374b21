from farm import home
from tests.serving import run

# An older version's database: the first of accounts' migrations, and someone in it.
OLD_FARM = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
state = MigrationExecutor(connection).migrate([("accounts", "0001_initial")])
state.apps.get_model("accounts", "User").objects.create(username="ann")
"""


def test_an_upgrade_backs_up_first_and_that_backup_replaces_a_ruined_database(tmp_path):
    def bellwether(*arguments):
        result = run(tmp_path, *arguments, DATABASE_URL="")
        assert result.returncode == 0, result.stderr
        return result

    bellwether("shell", "--no-imports", "-c", OLD_FARM)
    with home.lock(tmp_path, "serve"):
        assert "Stop that first" in run(tmp_path, "reset_password", "ann", DATABASE_URL="").stderr
    upgrade = bellwether("reset_password", "ann")
    (backup,) = (tmp_path / "backups").iterdir()
    assert upgrade.stderr.endswith(f"It is saved as {backup}\n")

    (tmp_path / "farm.sqlite3").write_text("ruined" * 1000)
    assert "damaged" in bellwether("restore", backup, "--overwrite").stdout
    assert bellwether("reset_password", "ann").stderr == ""
    assert next(tmp_path.glob("replaced-*/farm.sqlite3")).read_text().startswith("ruined")
