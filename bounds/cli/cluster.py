"""`bounds cluster`: the latent contexts of a log."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bounds.cli.columns import Columns, by_role
from bounds.cli.terminal import AsJson
from bounds.core.stored.json_files import json_text
from bounds.output.notices import notify

if TYPE_CHECKING:
    from bounds.api.models import Clustering


def cluster(  # noqa: PLR0913
    log: Annotated[
        Path, typer.Argument(metavar="LOG.csv", help="Columns episode, step and state; optionally action and reward.")
    ],
    *,
    contexts: Annotated[
        int | None, typer.Option("--contexts", metavar="K", help="The number of contexts. Chosen if left out.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="MODEL.csv", help="Write the fitted models as a model table.")
    ] = None,
    columns: Columns = None,
    missing: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="Stands for a missing value, in place of NA and the like. Repeatable."),
    ] = None,
    dates: Annotated[
        str | None, typer.Option(metavar="ORDER", help="day-first or month-first, for dates such as 01/02/2024.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Sort a log's episodes into latent contexts, by fitting a mixture of Markov models."""
    from bounds.api import models
    from cmdp.io.log import Conventions

    clustering = models.cluster(
        log,
        contexts,
        out=out,
        columns=by_role(columns),
        conventions=Conventions(missing or None, dates),
        progress=lambda line: notify([line]),
    )
    if out is not None:
        notify([f"Wrote {out}."])
    if as_json:
        _print_json(clustering)
    else:
        _print_text(clustering)


def _print_json(clustering: "Clustering") -> None:
    result = {
        "labels": clustering.labels,
        "log_likelihood": clustering.log_likelihood,
        "contexts": len(clustering.weights),
        "weights": clustering.weights,
        "choice": clustering.choice,
        "log_evidence": clustering.log_evidence,
        "uses_rewards": clustering.uses_rewards,
    }
    print(json_text(result), end="")


def _print_text(clustering: "Clustering") -> None:
    labels = clustering.labels
    print(f"Episodes: {len(labels):,}. Transitions: {clustering.n_transitions:,}. States: {clustering.n_states:,}.")
    print(f"Contexts: {len(clustering.weights)}. {clustering.choice}")
    if clustering.uses_rewards:
        print("The rewards help to tell them apart.")
    print(f"Log-likelihood: {clustering.log_likelihood:.3f}")
    print("\ncontext  weight  episodes")
    sizes = Counter(labels.values())
    for context, weight in enumerate(clustering.weights):
        print(f"{context:7}  {weight:6.3f}  {sizes[context]:8,}")
    print("\ncontext  episode")
    for episode, context in labels.items():
        print(f"{context:7}  {_spelled_out(episode)}")


def _spelled_out(episode: str) -> str:
    """The id with escapes for what the terminal cannot show, so that two ids never look the same."""
    if not episode.isprintable():
        return ascii(episode)
    encoding = sys.stdout.encoding or "utf-8"
    return episode.encode(encoding, "backslashreplace").decode(encoding)
