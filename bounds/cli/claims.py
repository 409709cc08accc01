"""`bounds list`, `bounds show` and `bounds eval`: the statements, with nothing simulated."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import bounds
from bounds.cli.terminal import AsJson, ClaimFiles, print_table
from bounds.core.errors import InputError
from bounds.output.notices import notify

if TYPE_CHECKING:
    from bounds.core.records.evaluation import Evaluation

ClaimId = Annotated[str, typer.Argument(metavar="CLAIM", help="An id from `bounds list`.")]


def list_claims(claim_files: ClaimFiles = None) -> None:
    """List the claims."""
    from bounds.api.shared.contents import contents

    print_table(("claim", "expected", "what it bounds"), contents(claim_files or ()))


def show(claim: ClaimId, claim_files: ClaimFiles = None) -> None:
    """Print a claim's statement, hypotheses and source."""
    from bounds.api.shared.catalogue import catalogue_of, select
    from bounds.core.claims.claim import by_id
    from bounds.output.text import description

    for parts in by_id(select([claim], catalogue_of(claim_files or (), [claim]))).values():
        print(description(parts), end="\n\n")


def evaluate(  # noqa: PLR0913 (one for each flag)
    words: Annotated[
        list[str], typer.Argument(metavar="CLAIM... NAME=VALUE...", help="Ids, and values such as H=10 or H=1,10,100.")
    ],
    *,
    solve: Annotated[str | None, typer.Option(metavar="NAME", help="Find this symbol's value instead.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="X", help="What the bound should come to: a number, a claim or a formula.")
    ] = None,
    part: Annotated[str | None, typer.Option(metavar="NAME", help="The claim's part; its first by default.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the table, as .svg, .pdf or .png.")] = None,
    as_json: AsJson = False,
    claim_files: ClaimFiles = None,
) -> None:
    """Evaluate bounds side by side, or solve them for one symbol."""
    from bounds.core.symbolic.formulas import text

    claims = [word for word in words if "=" not in word]
    values = _by_name(word for word in words if "=" in word)
    evaluation = bounds.evaluate(
        claims, values, solve=solve, target=target, part=part, plot=plot, claim_files=claim_files or ()
    )
    notify(evaluation.notices)
    if len(claims) == 1 and not evaluation.varied:
        value = evaluation.columns[claims[0]][0].value
        print(f'{{"value": {text(value, 15)}}}' if as_json else text(value, 10))
    elif as_json:
        _print_json(evaluation)
    else:
        _print_side_by_side(evaluation)
    if plot:
        notify([f"Wrote {plot}."])


def _by_name(assignments: Iterable[str]) -> dict[str, list[str]]:
    values = {}
    for assignment in assignments:
        name, _, written = (word.strip() for word in assignment.partition("="))
        if not name:
            raise InputError(f"{assignment!r} is not NAME=VALUE; write it without spaces, such as H=10")
        if name in values:
            raise InputError(f"{name} is given twice")
        values[name] = written.split(",")
        if any(re.fullmatch(r"0\d+", each) for each in values[name][1:]):
            raise InputError(f"commas separate the values in {assignment}; write a thousand as 1000, and a half as 0.5")
    return values


def _print_json(evaluation: "Evaluation") -> None:
    """Numbers are written out by `text`, since they may be far beyond any float."""
    from bounds.core.symbolic.formulas import text

    rows = []
    for claim, column in evaluation.columns.items():
        for point, cell in zip(evaluation.points, column, strict=True):
            at = ", ".join(f"{json.dumps(name)}: {text(value, 15)}" for name, value in point.items())
            value = "null" if cell.value is None else text(cell.value, 15)
            outside = json.dumps(cell.outside)
            rows.append(f'{{"claim": {json.dumps(claim)}, "at": {{{at}}}, "value": {value}, "outside": {outside}}}')
    print(f'{{"rows": [{", ".join(rows)}]}}')


def _print_side_by_side(evaluation: "Evaluation") -> None:
    from bounds.core.symbolic.formulas import text

    rows = []
    for point, *cells in zip(evaluation.points, *evaluation.columns.values(), strict=True):
        row = [text(point[name], 10) for name in evaluation.varied]
        for cell in cells:
            shown = "none" if cell.value is None else text(cell.value, 10)
            row.append(f"{shown} *" if cell.outside else shown)
        rows.append(row)
    headings = [f"{evaluation.unknown} for {claim}" if evaluation.unknown else claim for claim in evaluation.columns]
    print_table([*evaluation.varied, *headings], rows)
    if any(cell.outside for column in evaluation.columns.values() for cell in column):
        print("* outside the hypotheses")
