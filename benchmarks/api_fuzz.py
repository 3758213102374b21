"""Runs Schemathesis over the whole API, on a small simulated farm that is thrown away.

    python benchmarks/api_fuzz.py [--examples N] [SCHEMATHESIS OPTION...]

It tries the boundary values of every field, then N generated requests for each operation, valid and not.
Exits with 1 on a server error or a reply that does not fit the schema. No generated address is contacted.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import django

sys.path.insert(0, str(Path(__file__).parents[1]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--examples", type=int, default=25)
    options, others = parser.parse_known_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from farm.accounts.models import Farm, Token, User
    from farm.database import migrate
    from tests.farm.integrations.fuzzing import fuzz
    from tests.farm.integrations.stock import stock

    migrate()
    Farm.objects.create(pk=1, time_zone="Europe/London", simulated=True)
    stock(manager := User.objects.create(username="manager", role="manager"))
    with tempfile.TemporaryDirectory() as folder:
        phases = ("--phases=coverage,fuzzing", f"--max-examples={options.examples}")
        status, output = fuzz(Token.issue(manager, "Fuzzing", "manager"), Path(folder), *phases, *others)
    print(output)
    return status


if __name__ == "__main__":
    sys.exit(main())
