"""Options and output that several commands share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from bounds.output.markup.escaping import aligned_lines

ClaimFiles = Annotated[
    list[Path] | None, typer.Option("--claims", metavar="FILE.py", help="A Python file that defines claims. It is run.")
]
Use = Annotated[
    list[str] | None,
    typer.Option("--use", metavar="ROLE=FILE.py:NAME", help="Your own part, in place of the built-in one. It is run."),
]
Tolerance = Annotated[float, typer.Option(metavar="X", help="Let a part of your own miss a bound by this much.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print the rows under their headings. Columns are never wrapped or cut, so they survive a pipe or a CI log."""
    print(*aligned_lines([headings, *rows]), sep="\n")
