"""Running independent tasks, with results in order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def _on_one_thread(task: Callable[[], Result]) -> Result:
    with threadpool_limits(1):
        return task()


@dataclass(frozen=True)
class Workers:
    """`count` processes, or this one if it is 1. BLAS gets one thread either way, so that sums keep their order."""

    count: int

    def run(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        if self.count == 1:
            yield from map(_on_one_thread, tasks)
            return
        with joblib.parallel_config(backend="loky", inner_max_num_threads=1):
            parallel = joblib.Parallel(self.count, return_as="generator", batch_size=1)
        yield from parallel(joblib.delayed(_on_one_thread)(task) for task in tasks)
