"""`bounds solve`: the optimal values and policies of a model."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bounds.cli.columns import Columns, by_role
from bounds.cli.terminal import AsJson, print_table
from bounds.core.text import printable
from bounds.output.notices import notify

if TYPE_CHECKING:
    from bounds.api.models import Solution


def solve(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A model table, an .npz, gym:ID or example:two-clinics.")
    ],
    *,
    horizon: Annotated[int, typer.Option(metavar="N", help="The number of steps.")],
    discount: Annotated[float, typer.Option(metavar="G", help="Step h counts G^h.")] = 1.0,
    policy: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write the best action for each context, step and state.")
    ] = None,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Print each context's optimal total reward, in the file's own units."""
    from bounds.api import models

    solution = models.solve(file, horizon, discount=discount, columns=by_role(columns), policy=policy)
    notify(solution.notices)
    if policy is not None:
        notify([f"Wrote {policy}."])
    if as_json:
        _print_json(solution)
    else:
        _print_values(solution)


def _print_json(solution: "Solution") -> None:
    result = {"values": solution.values, "mean": solution.mean, "contexts": solution.contexts}
    if solution.weights is not None:
        result |= {"weights": solution.weights, "weighted_mean": solution.weighted_mean}
    print(json.dumps(result))


def _print_values(solution: "Solution") -> None:
    rows = [*zip(solution.contexts, solution.values, strict=True), ("mean", solution.mean)]
    if solution.weighted_mean is not None:
        rows.append(("weighted mean", solution.weighted_mean))
    print_table(("context", "total reward"), ((printable(label), f"{value:.12g}") for label, value in rows))
