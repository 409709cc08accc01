"""What a command tells the user beside its result."""

import sys
from collections.abc import Iterable

from bounds.core.text import printable


def notify(notices: Iterable[str]) -> None:
    """Print each notice on a line of the standard error stream, so that it stays out of a command's result."""
    for notice in notices:
        print(printable(notice), file=sys.stderr)
