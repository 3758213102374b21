"""How the commands that work on data sets and models end: with their result, or one line on why not."""

import sys
from collections.abc import Callable

from vision.runtime import ModelError
from vision.training.coco import DataError


def print_outcome(work: Callable[[], str], doing: str = "That") -> int:
    """Returns the exit status."""
    try:
        print(work())
    except ModuleNotFoundError as error:
        cause = f'{doing} needs {error.name}. In the checkout, run: pip install ".[train]"'
    except (DataError, ModelError) as error:
        cause = str(error)
    else:
        return 0
    print(f"bellwether: {cause}", file=sys.stderr)
    return 1
