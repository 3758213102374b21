"""A server that was told to use a GPU refuses to start without one, instead of failing clip after clip."""

import os
import subprocess
import sys

from django.conf import settings
from django.core.management.base import CommandError


def check() -> None:
    if os.environ.get("BELLWETHER_DEVICE", "").strip().lower() in ("", "auto", "cpu"):
        return
    # In a process of its own, because CUDA does not survive a fork.
    trial = subprocess.run(
        [sys.executable, "-m", __name__], cwd=settings.BASE_DIR, capture_output=True, text=True
    )
    if trial.returncode:
        raise CommandError(trial.stdout.strip() or f"The GPU test ended with status {trial.returncode}.")


if __name__ == "__main__":
    from vision.runtime import Model, ModelError

    try:
        Model("detector")
    except ModelError as error:
        print(error)
        sys.exit(1)
