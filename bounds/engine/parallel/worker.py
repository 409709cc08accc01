"""What a worker's process does with a task."""

import os
import sys
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from bounds.engine.parallel.pickling import pack, unpack
from bounds.engine.parallel.project import working_in
from bounds.engine.parallel.versions import check_identity, identity

__all__ = ["ONE_THREAD", "identity", "on_one_thread", "perform"]

Result = TypeVar("Result")

# These reach the libraries that are not loaded yet, which threadpoolctl cannot.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "BLIS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's Accelerate
}

# A Dask worker has threads, but BLAS limits, imports and caches belong to its whole process.
_ONE_AT_A_TIME = threading.Lock()


def on_one_thread(task: Callable[[], Result]) -> Result:
    """The task's result. BLAS gets one thread wherever a task runs, so that sums keep their order."""
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return task()


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding the loaded libraries takes longer than many tasks do, so it is done again only after an import."""
    return ThreadpoolController()


def perform(sender: dict[str, str], project: bytes, task: bytes) -> bytes:
    """Run a packed task in the sender's packed `Project`, and give its packed result.

    sender: the `identity()` of the process that sent it. Nothing is unpacked unless this one's is the same.
    """
    check_identity("a worker", ours=sender, theirs=identity())
    os.environ.update(ONE_THREAD)
    with _ONE_AT_A_TIME, working_in(unpack(project)):
        return pack(on_one_thread(unpack(task)))
