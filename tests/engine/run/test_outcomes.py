"""A decided case is kept only if it can be read back exactly."""

import pytest
import sympy

import bounds
from bounds.engine.run.outcomes import outcome_text, read_outcome
from bounds.engine.run.stages import prepare
from bounds.engine.run.trials import Job

x = sympy.Symbol("x")


def decided(bound):
    claim = bounds.claim("my.bound", at_most=bound, symbols=lambda size: {x: size})(lambda size: size / 3)
    return prepare(Job(claim, bounds.Case("a half", 0.5, known={"quantity": 1}), seed=0))


def test_a_decision_keeps_its_exact_numbers():
    prepared = decided(sympy.sqrt(x) + sympy.exp(-x))
    again = read_outcome(outcome_text(prepared))
    assert again.decision.statement.bound == sympy.sqrt(2) / 2 + sympy.exp(-sympy.S.Half)
    assert again.decision.miss is not None
    assert (again.decision, again.samples) == (prepared.decision, prepared.samples)


def test_a_formula_that_no_tree_can_hold_is_not_kept():
    assert outcome_text(decided(sympy.cos(x))) is None


@pytest.mark.parametrize("text", ["", "[]", '{"record": "Popen", "fields": {}}', '{"formula": ["eval", "1"]}'])
def test_other_text_is_not_an_outcome(text):
    assert read_outcome(text) is None
