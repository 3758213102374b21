import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command

import manage
from tests.serving import run


def test_commands_started_together_on_a_fresh_folder_all_work(tmp_path):
    home = tmp_path / "new" / "home"
    with ThreadPoolExecutor() as pool:
        results = list(
            pool.map(lambda _: run(home, "create_token", "--role", "staff", DATABASE_URL=""), range(3))
        )
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 3
    assert len({result.stdout for result in results}) == 3
    assert all(len(result.stdout.split()) == 1 for result in results)
    for private in (home, home / "secret-key", home / "farm.sqlite3"):
        assert private.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["sevre"], {}, "no command called sevre"),
        (["create_token", "--role", "boss"], {}, "invalid choice"),
        (["serve"], {"DATABASE_URL": "mysql://farm"}, "postgresql://"),
        (["serve"], {"BELLWETHER_MAX_UPLOAD_MB": "lots"}, "whole number"),
        (["serve"], {"BELLWETHER_LOG_LEVEL": "loud"}, "BELLWETHER_LOG_LEVEL"),
        (["serve"], {"BELLWETHER_S3_BUCKET": "video"}, "BELLWETHER_S3_ENDPOINT"),
        (["serve", "--port", "eighty"], {}, "--port"),
        (["analyze"], {}, "FILE"),
        (["train", "detector"], {}, "--data"),
        (["evaluate"], {}, "--data"),
        (["serve"], {"BELLWETHER_HOME": __file__}, "Not a directory"),
    ],
)
def test_a_failure_is_one_line_naming_the_cause(tmp_path, arguments, variables, cause):
    result = run(tmp_path, *arguments, **variables)
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert cause in line


def test_help_creates_nothing(tmp_path):
    assert "serve" in run(tmp_path / "home", "--help").stdout
    assert not (tmp_path / "home").exists()


def test_a_commands_help_has_only_its_own_options(tmp_path):
    assert set(re.findall(r"--[a-z-]+", run(tmp_path, "help", "serve").stdout)) == {
        "--help",
        "--host",
        "--port",
    }


def test_an_unforeseen_error_is_one_line_unless_debugging(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["bellwether", "doctor"])
    monkeypatch.setattr(manage, "run_in_django", lambda *_: 1 / 0)
    assert manage.main() == 1
    assert capsys.readouterr().err.startswith("bellwether: ZeroDivisionError: division by zero (")
    monkeypatch.setenv("BELLWETHER_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        manage.main()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (
            ["create_token", "--role", "vet"],
            {"av", "celery", "cv2", "onnxruntime", "openpyxl", "PIL"},
        ),
        (["analyze", "--help"], {"celery", "django", "scipy", "torch"}),
    ],
)
def test_a_command_imports_only_what_it_uses(tmp_path, arguments, unwanted):
    run(tmp_path, *arguments)  # making the database loads the whole API, for its triggers
    result = run(tmp_path, *arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "argparse" in imported and not imported & unwanted


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")
