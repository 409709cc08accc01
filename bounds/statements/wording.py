"""A statement written out, as LaTeX and as plain text."""

import sympy

from bounds.statements.statement import Statement


def latex(expression: sympy.Basic) -> str:
    return sympy.latex(expression, ln_notation=True)


def as_latex(statement: Statement) -> str:
    if statement.is_chance:
        return rf"\Pr\left({statement.quantity}\right) \leq {latex(statement.bound)}"
    quantity = rf"\mathbb{{E}}\left[{statement.quantity}\right]" if statement.in_expectation else statement.quantity
    relation = r"\geq" if statement.is_lower else r"\leq"
    inequality = f"{quantity} {relation} {latex(statement.bound)}"
    if statement.failure_probability is None:
        return inequality
    return rf"\Pr\left({inequality}\right) \geq {latex(1 - statement.failure_probability)}"


def as_text(statement: Statement) -> str:
    subject = "chance" if statement.is_chance else "mean" if statement.in_expectation else "quantity"
    inequality = f"{subject} {'>=' if statement.is_lower else '<='} {statement.bound}"
    if statement.failure_probability is None or statement.is_chance:
        return inequality
    return f"{inequality}, except with probability {statement.failure_probability}"
