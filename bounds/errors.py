"""The error that a user can mend."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NOT_THE_USERS = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *(str(Path(__file__).parents[1] / package / "_")[:-1] for package in ("bounds", "cmdp")),
    "<frozen",
    "<string>",
)


class InputError(ValueError):
    """A bad argument, file or claim. The command prints the message and exits with status 2."""


def is_users(file: str) -> bool:
    """Whether this source file is neither ours nor an installed library's."""
    return not file.startswith(_NOT_THE_USERS)


@contextmanager
def blame_user(doing: str) -> Iterator[None]:
    """Turn an exception that passed through a user's own code into an `InputError` that gives the line.

    Any other exception, unless it is an `InputError` already, is a fault of ours and is left alone.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(each.filename, each.lineno) for each in frames if is_users(each.filename)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno))
        if not places and not isinstance(error, InputError):
            raise
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        where = " ({}, line {})".format(*places[-1]) if places else ""
        raise InputError(f"{doing}: {kind}{error}{where}") from error
