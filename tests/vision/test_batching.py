import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from vision.batching import SharedRuns


def ask_during_a_run(run, batches):
    """The futures of `batches`, which all arrive while an earlier one holds the model."""
    busy, arrived = threading.Event(), threading.Event()

    def held(batch):
        busy.set()
        arrived.wait(30)
        return run(batch)

    shared = SharedRuns(held)
    with ThreadPoolExecutor(len(batches) + 1) as threads:
        threads.submit(shared, np.zeros((1, 1)))
        busy.wait(30)
        futures = [threads.submit(shared, batch) for batch in batches]
        deadline = time.monotonic() + 30
        while len(shared._waiting) < len(batches) and time.monotonic() < deadline:
            time.sleep(0.001)
        arrived.set()
    return futures


def test_batches_of_one_shape_share_a_run_and_each_gets_its_own_answers():
    runs, random = [], np.random.default_rng(0)

    def run(batch):
        runs.append(batch.shape)
        return [batch * 2, batch.sum(axis=1)]

    batches = [random.random(shape) for shape in [(2, 3), (1, 4), (5, 3), (1, 3)]]
    for batch, future in zip(batches, ask_during_a_run(run, batches), strict=True):
        doubled, sums = future.result()
        assert np.array_equal(doubled, batch * 2) and np.array_equal(sums, batch.sum(axis=1))
    assert sorted(runs) == [(1, 1), (1, 4), (8, 3)]


def test_a_failed_run_fails_all_that_shared_it_and_no_other():
    def run(batch):
        if batch.shape[1] == 3:
            raise MemoryError
        return [batch]

    *failed, other = ask_during_a_run(run, [np.ones((1, 3)), np.ones((2, 3)), np.ones((1, 4))])
    for future in failed:
        with pytest.raises(MemoryError):
            future.result()
    assert other.result()[0].shape == (1, 4)
