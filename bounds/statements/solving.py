"""The value of one symbol at which a bound meets a target."""

from collections.abc import Mapping
from itertools import pairwise

import sympy
from sympy import Expr

from bounds.errors import InputError
from bounds.statements.formulas import evaluate, is_finite, sign, text
from bounds.statements.statement import Statement

_OCTAVES = 120  # values from 2^-120 to 2^120 are searched


def solve(statement: Statement, values: Mapping[str, Expr], name: str, target: Expr) -> Expr:
    """Where the bound first crosses the target, as `name` grows from 0 within the hypotheses.

    The answer lies on the side where the bound is at most the target (at least, for a lower bound): for a whole
    number, the least that will do if the bound improves with it, and the greatest if it worsens.
    """
    whole = bool(statement.symbols[name].is_integer)
    concerned = [
        title for title, condition in statement.assuming.items() if statement.symbols[name] in condition.atoms()
    ]

    def meets(point: Expr) -> bool | None:
        """None outside the hypotheses."""
        at = {**values, name: point}
        if not all(finding.met for finding in statement.findings(at) if finding.name in concerned):
            return None
        bound = evaluate(statement.bound, at)
        return sign(bound - target) * (-1 if statement.is_lower else 1) <= 0 if is_finite(bound) else None

    def edge(inside: Expr, outside: Expr) -> Expr:
        """The last point that answers as `inside` does, on the way to `outside`."""
        answer = meets(inside)
        while abs(inside - outside) > (1 if whole else max(inside, outside) / 2**60):
            middle = (inside + outside) // 2 if whole else (inside + outside) / 2
            inside, outside = (middle, outside) if meets(middle) == answer else (inside, middle)
        return inside

    grid = [sympy.Integer(2) ** power for power in range(0 if whole else -_OCTAVES, _OCTAVES + 1)]
    answers = {point: meets(point) for point in grid}
    for pair in pairwise(grid):  # a crossing can lie between the last grid point and the edge of the hypotheses
        inside, outside = pair if answers[pair[1]] is None else pair[::-1]
        if answers[inside] is not None and answers[outside] is None:
            last = edge(inside, outside)
            answers[last] = meets(last)
    allowed = sorted(point for point, answer in answers.items() if answer is not None)
    for left, right in pairwise(allowed):
        if answers[left] != answers[right]:
            return edge(left, right) if answers[left] else edge(right, left)
    if not allowed:
        raise InputError(f"no value of {name} meets the hypotheses with the other values given")
    if answers[allowed[0]] and whole:
        return allowed[0]
    how = "every" if answers[allowed[0]] else "no"
    raise InputError(f"{how} {name} from {text(allowed[0])} to {text(allowed[-1])} meets the target {text(target)}")
