"""Which code this process runs: our source, the libraries' versions, and the text of the user's own modules."""

import hashlib
import platform
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from bounds.core.errors import is_users
from bounds.engine.parallel.errors import WorkerError

_ROOT = Path(__file__).parents[3]
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "sympy", "numba", "scikit-learn", "hypothesis")


def digest(content: bytes) -> str:
    """The SHA-256 of these bytes, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def file_digest(path: str | Path) -> str | None:
    """The digest of a file, or None if it cannot be read."""
    try:
        return digest(Path(path).read_bytes())
    except OSError:
        return None


def _digest_source() -> str:
    paths = sorted(path for package in ("bounds", "cmdp") for path in (_ROOT / package).rglob("*.py"))
    digests = [(path.relative_to(_ROOT).as_posix(), file_digest(path)) for path in paths]
    return digest(repr(digests).encode())[:16]


_OUR_SOURCE = _digest_source()  # taken on import, since the files may be edited later


def our_source() -> str:
    """A digest of the source of both our packages."""
    return _OUR_SOURCE


@cache
def installed() -> dict[str, str]:
    """The version of every installed distribution, by its name in lower case."""
    found: dict[str, str] = {}
    for distribution in metadata.distributions():
        header = distribution.metadata
        if "Name" in header:  # of two with one name, the first on the path is the one in use
            found.setdefault(header["Name"].lower().replace("_", "-"), header["Version"])
    return found


def versions() -> dict[str, str]:
    """The versions that results depend on, by name."""
    return {"python": platform.python_version(), **_versions_of("cmdp-bounds", *_NUMERICAL_LIBRARIES)}


def identity() -> dict[str, str]:
    """What a worker must share with the process that sends it work, by name."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"cmdp-bounds source": _OUR_SOURCE, "python": python, **_versions_of(*_NUMERICAL_LIBRARIES)}


def _versions_of(*names: str) -> dict[str, str]:
    return {name: installed()[name] for name in names if name in installed()}


def check_identity(worker: str, *, ours: dict[str, str], theirs: dict[str, str]) -> None:
    """Refuse the `worker` so named, unless its identity, `theirs`, is the same as the sender's, `ours`."""
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise WorkerError(
                f"{worker} has {name} {theirs.get(name, 'missing')}, where this process has {version}; "
                "install the same on both, and restart whichever is older"
            )


@dataclass(frozen=True)
class Source:
    """A module's file, as it was first seen. `digest` is None if it may have been edited since it was imported."""

    path: str
    text: bytes
    digest: str | None


@dataclass(frozen=True)
class _Seen:
    spec: object  # reloading a module gives it a new one
    source: Source | None  # None unless the module is a file of the user's


_seen: dict[str, _Seen] = {}
_last_look = time.time()
_last_imported: Mapping[str, object] = {}
_last_found: list[str] = []


def users_modules() -> dict[str, Source]:
    """The imported modules that are neither ours nor a library's, by name."""
    global _last_look, _last_imported, _last_found
    now, imported = time.time(), sys.modules.copy()
    # There are thousands. With no import since the last look, all that can matter is a reload of one of the user's.
    names = list(_last_found if imported == _last_imported else imported)
    found = {}
    for name in names:
        try:
            spec = object.__getattribute__(imported[name], "__spec__")  # plain access would load a lazy module
        except AttributeError:
            continue
        if name not in _seen or _seen[name].spec is not spec:
            _seen[name] = _Seen(spec, _source_of(name, spec))
        if source := _seen[name].source:
            found[name] = source
    _last_look, _last_imported, _last_found = now, imported, list(found)
    return found


def _source_of(name: str, spec: Any) -> Source | None:
    if not (getattr(spec, "has_location", False) and spec.name == name and is_users(spec.origin)):
        return None
    try:
        text = Path(spec.origin).read_bytes()
        # The module was imported since the last look, so a file that is older than that look is what it ran.
        is_as_imported = Path(spec.origin).stat().st_mtime < _last_look
    except OSError:
        return Source(spec.origin, b"", None)
    return Source(spec.origin, text, digest(text) if is_as_imported else None)
