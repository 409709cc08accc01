"""`bounds replay`."""

from pathlib import Path
from typing import Annotated

import typer

import bounds
from bounds.commands.terminal import ClaimFiles


def replay(
    file: Annotated[
        Path, typer.Argument(metavar="COUNTEREXAMPLE.json", help="From a report's counterexamples folder.")
    ],
    claim_files: ClaimFiles = None,
) -> None:
    """Recompute a counterexample. Exits with 0 if it stands, and 1 if not."""
    from bounds.display import figure, printable
    from bounds.statements.wording import as_text

    replayed = bounds.replay(file, claim_files=claim_files or ())
    statement, result = replayed.claim.statement, replayed.result
    lines = [("Claim", replayed.claim.id), ("Case", result.name), ("Source", statement.source)]
    lines += [("Statement", as_text(statement)), ("Reading", statement.reading)]
    lines += [("Note", "The claim has been reworded since the file was written." * replayed.changed)]
    lines += [("Symbols", ", ".join(f"{name} = {figure(value, 6)}" for name, value in result.parameters.items()))]
    lines += [("Met" if each.met else "NOT MET", f"{each.name} ({each.numbers})") for each in result.hypotheses]
    lines += [("Measured", figure(result.empirical, 12)), ("Bound", figure(result.bound, 12))]
    lines += [("Verdict", f"{result.verdict}. {result.reason}")]
    print(*(f"{heading + ':':<11}{printable(line)}" for heading, line in lines if line), sep="\n")
    print("The counterexample stands." if replayed.stands else "The counterexample does not stand.")
    raise typer.Exit(0 if replayed.stands else 1)
