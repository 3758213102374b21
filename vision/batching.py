"""Lets threads share a model's runs. None waits for company: what comes during a run goes in the next."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

Run = Callable[[np.ndarray], list[np.ndarray]]


class SharedRuns:
    """`run` takes a batch of any length, and gives arrays of that length."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._waiting: list[tuple[np.ndarray, Future[list[np.ndarray]]]] = []
        self._running = threading.Lock()

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        answer: Future[list[np.ndarray]] = Future()
        self._waiting.append((batch, answer))
        with self._running:
            if not answer.done():
                self._answer_all(batch.shape[1:])
        return answer.result()

    def _answer_all(self, shape: tuple[int, ...]) -> None:
        # Other threads only append, so the front of the list is this one's to change.
        taken = self._waiting.copy()
        self._waiting[: len(taken)] = [each for each in taken if each[0].shape[1:] != shape]
        batches, answers = zip(*(each for each in taken if each[0].shape[1:] == shape), strict=True)
        try:
            outputs = self._run(np.concatenate(batches))
        except Exception as error:
            for answer in answers:
                answer.set_exception(error)
            return
        borders = np.cumsum([len(batch) for batch in batches[:-1]], dtype=int)
        for answer, *parts in zip(answers, *(np.split(output, borders) for output in outputs), strict=True):
            answer.set_result(parts)
