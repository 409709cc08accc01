"""numba, with a disk cache that cannot serve old code.

numba checks only the file that defines a cached function, so it would go on running a callee that was edited in
another file. The cache folder here is named after a digest of the whole package's source instead.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_FAST_SUMS = {"reassoc"}  # lets sums be vectorised; NaN and infinity keep their meaning


def _cache_folder() -> str | None:
    """A writable folder for this exact source, or None."""
    package = Path(__file__).parent
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        digest.update(path.relative_to(package).as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    try:
        root = numba.config.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(root, "cmdp-bounds", digest.hexdigest()[:20])
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return None
    return str(folder)


_CACHE_FOLDER = _cache_folder()


def compiled(function: Function) -> Function:
    """Compile a loop on its first call. Without a writable cache it is compiled anew in each process."""
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _CACHE_FOLDER or theirs  # read once, as the function is decorated
    try:
        return cast(Function, numba.njit(cache=_CACHE_FOLDER is not None, fastmath=_FAST_SUMS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def compilable(function: Function) -> Function:
    """Mark a helper that is compiled inside a compiled loop, and is plain Python elsewhere."""
    return cast(Function, register_jitable(fastmath=_FAST_SUMS)(function))


def run(loop: Callable[..., None], *arguments: Any) -> None:
    """Run a compiled loop; in the interpreter if an array holds fractions."""
    exact = any(isinstance(argument, np.ndarray) and argument.dtype == object for argument in arguments)
    (getattr(loop, "py_func", loop) if exact else loop)(*arguments)
