"""The table that `bounds list` prints.

Making it means importing every library and building every formula, so the table of the built-in claims is kept in the
user's cache folder. Its file is named after a digest of our source, and so is never out of date.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bounds.engine.parallel.versions import digest, our_source


def contents(claim_files: Sequence[str | Path] = ()) -> list[list[str]]:
    """The id, expected verdict and title of each built-in claim, and of each that these Python files define."""
    file = None if claim_files else _cache_file()
    if file is None:
        return _rows(claim_files)
    with suppress(OSError):
        checksum, _, content = file.read_bytes().partition(b"\n")
        if checksum == digest(content).encode():
            return list(json.loads(content))
    rows = _rows(())
    content = json.dumps(rows).encode()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(digest(content).encode() + b"\n" + content)
    return rows


def _rows(claim_files: Sequence[str | Path]) -> list[list[str]]:
    from bounds.api.shared.catalogue import catalogue  # imports SymPy and numba
    from bounds.core.claims.claim import by_id
    from bounds.core.verdicts import Verdict, combine

    claims = by_id(catalogue(claim_files))
    return [[id, combine(Verdict(part.expected) for part in parts), parts[0].title] for id, parts in claims.items()]


def _cache_file() -> Path | None:
    """It lies beside the compiled loops. None if the user has no home."""
    try:
        root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    except RuntimeError:
        return None
    return Path(root, "cmdp-bounds", f"claims-{our_source()}.txt")
