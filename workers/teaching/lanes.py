"""Does each waiting run, and records how it ended."""

import logging
import shutil

from farm.teaching import runs
from farm.teaching.models import Run
from vision.runtime import ModelError
from vision.training.coco import DataError
from workers.teaching import collecting, improving

logger = logging.getLogger(__name__)

_WORK = {
    Run.Kind.PICK: collecting.pick,
    Run.Kind.GATHER: collecting.gather,
    Run.Kind.MEASURE: collecting.measure,
    Run.Kind.IMPROVE: improving.improve,
    Run.Kind.COMPARE: improving.compare,
}


def work_through(lane: str) -> None:
    while run := runs.take(lane):
        try:
            runs.end(run, Run.Status.DONE, _WORK[Run.Kind(run.kind)](run, runs.Reporter(run)))
        except runs.Cancelled:
            shutil.rmtree(run.workshop, ignore_errors=True)
        except (DataError, ModelError) as error:
            runs.end(run, Run.Status.FAILED, str(error))
        except ModuleNotFoundError:
            logger.exception("%s failed", run)
            runs.end(run, Run.Status.FAILED, runs.NO_EXTRA)
        except Exception as error:
            logger.exception("%s failed", run)
            cause = error.strerror if isinstance(error, OSError) else type(error).__name__
            runs.end(
                run, Run.Status.FAILED, f"It stopped with an error ({cause}); the server's log has more."
            )
