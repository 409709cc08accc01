"""Adding a paper takes one folder and one line."""

import json

import pytest

from tests.support import SourceCopy

THIRD_PAPER = '''
"""A paper with one true result, one false one, a record and a role of its own."""

from dataclasses import dataclass

import sympy

from bounds import Case, claim, plugged
from bounds.core.claims.paper import Paper
from bounds.core.roles import Role

n = sympy.Symbol("n", integer=True)


@dataclass(frozen=True)
class Steps:
    count: int


@claim(
    "third.lemma1",
    at_most=n**2,
    symbols=lambda steps: {n: steps.count},
    cases=[Case("ten steps", Steps(10))],
    roles=["adder"],
)
def total(steps):
    return plugged("adder", sum)(range(steps.count))


linear = total.variant("third.lemma2", at_most=n, roles=[])
PAPER = Paper([total, linear], {"adder": Role(lambda guard, terms: guard(terms), {"sum": None})}, [Steps])
'''


@pytest.mark.slow
def test_a_third_paper_is_verified_plugged_into_and_replayed(tmp_path):
    copy = SourceCopy(tmp_path)
    (tmp_path / "bounds/papers/third2030").mkdir()
    (tmp_path / "bounds/papers/third2030/paper.py").write_text(THIRD_PAPER)
    copy.edit("bounds/papers/__init__.py", '    "modi2018",\n', '    "modi2018",\n    "third2030",\n')

    assert copy.python("-m", "bounds", "verify", "third", "--workers", 1).returncode == 1
    claims = json.loads((tmp_path / "bounds-report/report.json").read_text())["claims"]
    assert [(claim["id"], claim["verdict"]) for claim in claims] == [
        ("third.lemma1", "holds"),
        ("third.lemma2", "refuted"),
    ]
    replayed = copy.python("-m", "bounds", "replay", f"bounds-report/{claims[1]['counterexample']}")
    assert "The counterexample stands." in replayed.stdout

    (tmp_path / "mine.py").write_text("def triple(terms):\n    return 3 * sum(terms)\n")
    plugged = copy.python("-m", "bounds", "verify", "--use", "adder=mine.py:triple", "--workers", 1)
    assert "triple does not meet this guarantee" in plugged.stdout
