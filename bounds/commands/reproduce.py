"""`bounds reproduce`: the latent-context paper's experiments."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def reproduce(
    experiment: Annotated[
        str | None,
        typer.Argument(metavar="[EXPERIMENT]", help="hallak.experiment1 or hallak.experiment2. Both if left out."),
    ] = None,
    profile: Annotated[
        str, typer.Option("--profile", metavar="quick|full", help="full has the paper's sizes and trial counts.")
    ] = "quick",
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the results.")] = Path(
        "bounds-report"
    ),
) -> None:
    """Run the experiments of Hallak et al. (2015), and say which of their conclusions reproduce."""
    from bounds import experiments
    from bounds.files import check_writable, write_files

    check_writable(out)
    results = experiments.reproduce(experiment, profile, progress=_progress)
    write_files(out, experiments.render(results))
    for record in results["experiments"]:
        print(f"{record['title']} ({profile}, {record['n_trials']} trials)")
        for conclusion in record["conclusions"]:
            print(f"  {conclusion['verdict']:14}  {conclusion['statement']}")
        print(f"  {record['headline']}")
    print(f"Wrote {out / 'experiments.html'}, with the data and figures beside it.", file=sys.stderr)


def _progress(name: str, done: int, total: int) -> None:
    if done == 1 or done * 10 // total > (done - 1) * 10 // total:
        print(f"{name}: {done} of {total} trials", file=sys.stderr)
