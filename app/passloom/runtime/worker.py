"""The one thread of the process that runs numba kernels, whose fallback pool allows no more."""

import queue
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from functools import cache
from typing import Any


@cache
def _queue() -> "queue.SimpleQueue[Job]":
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()

    def serve() -> None:
        while True:
            job = jobs.get()
            if job.advance():
                jobs.put(job)
            del job

    # A daemon, so that leaving the program does not wait for a kernel to compile.
    threading.Thread(target=serve, name="passloom kernels", daemon=True).start()
    return jobs


class Job:
    """A task on the worker. Generators take turns, a step each, so a bake starves no solver."""

    def __init__(self, key: bytes, work: Callable[[], Any]) -> None:
        self.key = key
        self.result: Future[Any] = Future()
        self.fraction: float | None = None
        self.cancelled = False
        self._work = work
        self._steps: Generator[float, None, Any] | None = None
        _queue().put(self)

    def advance(self) -> bool:
        """Do the next step, and say whether there is more."""
        if self.cancelled:
            return False
        try:
            if self._steps is None:
                outcome = self._work()
                if not isinstance(outcome, Generator):
                    self.result.set_result(outcome)
                    return False
                self._steps = outcome
            self.fraction = next(self._steps)
        except StopIteration as stop:
            self.result.set_result(stop.value)
        except BaseException as error:
            self.result.set_exception(error)
        return not self.result.done()
