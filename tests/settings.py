"""The real settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

from tests.serving import NOT_INHERITED

for name in [name for name in os.environ if name.startswith(NOT_INHERITED) and "DJANGO" not in name]:
    del os.environ[name]
for name in ("DATABASE_URL", "REDIS_URL"):
    if f"TEST_{name}" in os.environ:  # see tests/services.py
        os.environ[name] = os.environ[f"TEST_{name}"]
os.environ["BELLWETHER_HOME"] = tempfile.mkdtemp(prefix="bellwether-tests-")
atexit.register(shutil.rmtree, os.environ["BELLWETHER_HOME"], ignore_errors=True)

from farm.settings import *  # noqa: E402, F403
from farm.settings import DATABASES, HOME  # noqa: E402

# Otherwise each test client would list every static file on starting.
SERVESTATIC_AUTOREFRESH = True
CELERY_BROKER_URL = "memory://"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, because SQLite in memory locks differently between threads.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
