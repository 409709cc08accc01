"""All that the package asks of numba. Only this module and the two that it imports touch numba's internals.

numba checks only the file that defines a cached function, so it would go on running a callee that was edited in
another file. The cache folder here is named after a digest of all the source that a loop can reach instead.
"""

import contextlib
import functools
import hashlib
import inspect
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.extending import (
    intrinsic,
    models,
    overload,
    overload_method,
    register_jitable,
    register_model,
    typeof_impl,
)

from cmdp._jit import instructions  # noqa: F401 (it lets the loops use lanes)
from cmdp._jit.short_loops import ShortLoops

Function = TypeVar("Function", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=type)
Hook: TypeAlias = Any  # A Python callable, or 0 for none. A compiled loop sees its address.

_INDEPENDENT = ("agents", "io", "latent", "observed")  # No loop outside one of these folders calls into it.
# With "reassoc", sums can be vectorised. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc"}, "pipeline_class": ShortLoops}
_METHODS: dict[str, dict[type, Callable[..., Any]]] = {}  # For each name, the method of each class that has one.


def compiled(function: Function, **options: Any) -> Function:
    """Compile a loop on its first call, with these options of `numba.njit`, and cache it on disk.

    Without a writable cache it is compiled anew in each process.
    """
    loop = numba.njit(no_cfunc_wrapper=True, **_OPTIONS, **options)(function)
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    if folder is not None:
        loop._cache = _DiskCache(folder, f"{function.__module__}.{function.__qualname__}")
    return cast(Function, loop)


def compiled_in_place(function: Function) -> Function:
    """The same for a loop that allocates no array. It runs without reference counts, which would dominate its time."""
    return compiled(function, _nrt=False)


def compilable(function: Function) -> Function:
    """Mark a helper that is compiled inside a compiled loop, and is plain Python elsewhere."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def run(loop: Callable[..., None], *arguments: Any) -> None:
    """Run a compiled loop on these arguments. If one is an array of fractions, the interpreter runs it instead."""
    if any(isinstance(argument, np.ndarray) and argument.dtype == object for argument in arguments):
        loop = getattr(loop, "py_func", loop)
    loop(*arguments)


def variables(**initial: float) -> Any:
    """A record of named numbers that a compiled loop can assign to. Each keeps the type of its initial value."""
    fields = np.dtype([(name, type(value)) for name, value in initial.items()], align=True)
    return np.array([tuple(initial.values())], dtype=(np.record, fields))[0]


# The cache.


def _reachable_source(home: Path) -> list[Path]:
    """Every file that a loop in this folder may call into: all of `cmdp`, less the subpackages barred to it."""
    package = Path(sys.modules["cmdp"].__path__[0])
    barred = {package / name for name in _INDEPENDENT if not home.is_relative_to(package / name)}
    sources = {*package.rglob("*.py"), *home.glob("*.py")}
    return sorted(path for path in sources if barred.isdisjoint(path.parents))


@functools.cache
def _cache_folder(home: Path) -> Path | None:
    """The folder for this exact source, or None if the user has no home. `home` is the folder of the loop's file."""
    digest = hashlib.sha256()
    for path in _reachable_source(home):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    try:
        root = numba.config.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    except RuntimeError:
        return None
    return Path(root, "cmdp-bounds", digest.hexdigest()[:20])


class _DiskCache(NullCache):  # type: ignore[misc]
    """One file for each signature of a loop, behind a checksum. A file that is missing or damaged is a miss.

    There is no index for two processes to race for, and equal copies of the source share their files.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # A compiled loop needs this runtime, but none of the modules that compile.
        try:
            checksum, _, payload = self._file(signature, context.codegen()).read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(payload):
            return None
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # It holds addresses that are valid in this process alone.
            return
        payload = serialize.dumps(result._reduce())
        draft = self.folder / f"{uuid.uuid4().hex}.draft"
        with contextlib.suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(_checksum(payload) + b"\n" + payload)
                draft.replace(self._file(signature, result.codegen))
            finally:
                draft.unlink(missing_ok=True)

    def _file(self, signature: Any, codegen: Any) -> Path:
        key = (signature, codegen.magic_tuple(), sys.version, numba.__version__, np.__version__)
        return self.folder / f"{self.name}-{_checksum(repr(key).encode()).decode()[:20]}.compiled"


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


# Methods in compiled loops.


class _TupleWithMethods(numba.types.NamedTuple):  # type: ignore[misc]
    """numba's type for the classes marked by `jit_methods`. Other people's named tuples never get their methods."""


register_model(_TupleWithMethods)(models.TupleModel)


def jit_methods(kind: Kind) -> Kind:
    """Let compiled loops call the methods of a named tuple of arrays. Unlike a jitclass, this can be cached.

    Such a tuple must be made outside the loop. Methods of one name must have the same signature in every class.
    """
    typeof_impl.register(kind)(_type_of_tuple)
    for name, method in vars(kind).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            if name not in _METHODS:
                _METHODS[name] = {}
                _register_method(name, like=method)
            _METHODS[name][kind] = method
    return kind


def _type_of_tuple(value: tuple[Any, ...], context: Any) -> _TupleWithMethods:
    return _TupleWithMethods([typeof_impl(field, context) for field in value], type(value))


def _register_method(name: str, like: Callable[..., Any]) -> None:
    @overload_method(_TupleWithMethods, name, jit_options={**_OPTIONS, "forceinline": True})
    @functools.wraps(like)
    def implementation(*types: Any) -> Callable[..., Any] | None:
        return _METHODS[name].get(types[0].instance_class)


# Calls from compiled loops to Python.


def call(hook: Hook, arguments: tuple[int, ...]) -> None:
    """Call `hook(*arguments)` from a compiled loop. An exception ends the loop, and reaches its caller unchanged."""
    hook(*arguments)


def by_address(value: Any) -> Any:
    """A named tuple as a compiled loop takes it, with an address for each hook. Keep `value` until the loop ends."""
    if isinstance(value, tuple):
        return type(value)(*map(by_address, value))
    return id(value) if callable(value) else value


@overload(call)
def _compiled_call(hook: Any, arguments: Any) -> Any:
    def implementation(hook: Any, arguments: Any) -> None:
        _call_address(hook, arguments)

    return implementation


@intrinsic
def _call_address(_: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)  # The loops never release the interpreter's lock.
        boxed = [python.long_from_longlong(each) for each in cgutils.unpack_tuple(builder, values[1], len(arguments))]
        result = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), boxed)
        for each in (*boxed, result):
            python.decref(each)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return numba.types.none(address, arguments), generate
