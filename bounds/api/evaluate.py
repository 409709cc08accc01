"""`bounds eval`: bounds side by side at given values, or the value of one symbol at which each meets a target."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import sympy
from sympy import Expr

from bounds.api.shared.catalogue import Claims, as_list, catalogue_of, select
from bounds.core.claims.claim import Inequality, by_id
from bounds.core.errors import InputError
from bounds.core.records.evaluation import Cell, Evaluation
from bounds.core.symbolic import formulas, solving
from bounds.core.symbolic.asymptotics import constants_as_one
from bounds.core.symbolic.formulas import symbols_of
from bounds.core.symbolic.parsing import is_number, read_formula, read_number
from bounds.core.symbolic.statement import Statement

MOST_CELLS = 1000  # claims x combinations of values

_DOTTED_ID = re.compile(r"[\w-]+(\.[\w-]+)*\.[A-Za-z_][\w.-]*(:.*)?")  # unlike H-0.5, it cannot be a formula


@dataclass(frozen=True)
class _Question:
    """The symbol to solve for, and the target as a statement, whose hypotheses must be met too."""

    unknown: str
    target: Statement
    written: str


def evaluate(  # noqa: PLR0913 (one for each flag)
    claims: Claims,
    values: Mapping[str, Any] | None = None,
    *,
    solve: str | None = None,
    target: Any = None,
    part: str | None = None,
    plot: str | Path | None = None,
    claim_files: Sequence[str | Path] = (),
) -> Evaluation:
    """Work out the bounds of these claims at every combination of the values, and return them side by side.

    claims: ids or claim objects. An id gives the claim's first part, and "ID:PART" another.
    values: a number or a list of numbers for each symbol, by name. A hidden constant that is left out is 1.
    solve: a symbol to find the value of instead: that at which each bound first crosses the `target`.
    target: a number, another claim, or a formula as text, such as "H / 2". The text is never run.
    part: the part of each claim that does not name its own.
    plot: an .svg, .pdf or .png file to draw the results in. Only an earlier plot of this kind is replaced.
    claim_files: Python files that define claims. They are run.
    """
    if (solve is None) != (target is None):
        raise InputError("--solve and --target go together")
    plot = None if plot is None else Path(plot).absolute()  # a claims file may change the working directory
    names = as_list(claims)
    wanted = [*names, target] if _names_a_claim(target) else names
    known = catalogue_of(claim_files, wanted)
    chosen = _choose(names, part, known)
    question = None if solve is None else _question(solve, target, chosen, known)
    lists = _read_values(values or {}, chosen, question)
    points = _combinations(lists, len(chosen))
    varied = tuple(name for name, numbers in lists.items() if len(numbers) > 1)
    for inequality in chosen.values():
        _check_given(inequality, lists, question)
    if plot:
        from bounds.output.figures import evaluation as figure  # imports matplotlib

        figure.check_plot(plot, n_lines=len(chosen) * math.prod(len(lists[name]) for name in varied[1:]), varied=varied)

    columns, notices = _tabulate(chosen, points, question, varied)
    evaluation = Evaluation(points, columns, varied, solve, question.written if question else None, notices)
    if plot:
        figure.write_plot(plot, evaluation)
    return evaluation


# Reading the input.


def _names_a_claim(target: Any) -> bool:
    if isinstance(target, str):
        return not is_number(target) and _DOTTED_ID.fullmatch(target) is not None
    return isinstance(target, Inequality)


def _choose(names: Sequence[str | Inequality], part: str | None, known: Sequence[Inequality]) -> dict[str, Inequality]:
    """The inequality that each name stands for, by the heading of its column."""
    if not names:
        raise InputError("name at least one claim; `bounds list` shows them all")
    chosen: dict[str, Inequality] = {}
    for name in names:
        if name not in by_id(known) and name in _symbols(each.statement for each in chosen.values()):
            raise InputError(f"{name!r} is not NAME=VALUE; write it without spaces, such as H=10")
        inequality = _find(name, part, known)
        heading = name if isinstance(name, str) else name.id
        if isinstance(name, Inequality) and heading in chosen:
            heading = f"{name.id}:{name.part}"
        if heading in chosen or inequality in chosen.values():
            raise InputError(f"{inequality.label} is given twice")
        chosen[heading] = inequality
    return chosen


def _find(name: str | Inequality, part: str | None, known: Sequence[Inequality]) -> Inequality:
    """The inequality that "ID:PART" names; or else the one named `part`, or the first, of the claim that ID names."""
    if not isinstance(name, str):
        return select([name], known)[0]
    if ":" in name:
        name, _, part = name.partition(":")
    claims = by_id(select([name], known))
    if name not in claims and len(claims) > 1:
        raise InputError(f"{name} names several claims; choose one of {', '.join(claims)}")
    inequalities = claims.get(name) or next(iter(claims.values()))
    for inequality in inequalities:
        if part in (None, inequality.part):
            return inequality
    parts = [inequality.part for inequality in inequalities if inequality.part]
    raise InputError(f"{name} has no part {part!r}; it has {', '.join(parts) or 'only one'}")


def _question(unknown: str, target: Any, chosen: Mapping[str, Inequality], known: Sequence[Inequality]) -> _Question:
    symbols = _symbols(each.statement for each in chosen.values())
    is_plain_id = isinstance(target, str) and target.partition(":")[0] in by_id(known) and target not in symbols
    if isinstance(target, str) and is_number(target):
        return _Question(unknown, Statement(at_most=read_number("--target", target)), target)
    if is_plain_id or _names_a_claim(target):
        rival = _find(target, None, known)
        return _Question(unknown, rival.statement, target if isinstance(target, str) else rival.label)
    bound = read_formula(target, symbols) if isinstance(target, str) else target
    return _Question(unknown, Statement(at_most=bound), str(target))


def _symbols(statements: Iterable[Statement]) -> dict[str, sympy.Symbol]:
    """The symbols of all these statements, by name. One that is a whole number in any of them is so here."""
    symbols = [symbol for statement in statements for symbol in statement.symbols.values()]
    return {symbol.name: symbol for symbol in sorted(symbols, key=lambda each: (each.name, bool(each.is_integer)))}


def _read_values(
    values: Mapping[str, Any], chosen: Mapping[str, Inequality], question: _Question | None
) -> dict[str, list[Expr]]:
    statements = [each.statement for each in chosen.values()]
    symbols = _symbols([*statements, question.target] if question else statements)
    lists = {}
    for name, given in values.items():
        if str(name) not in symbols:
            raise InputError(_no_such_symbol(str(name), list(chosen.values()), symbols))
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        lists[str(name)] = [_read_value(symbols[str(name)], each) for each in (given if is_list else [given])]
        if not lists[str(name)]:
            raise InputError(f"{name} is given no value")
    return lists


def _no_such_symbol(name: str, inequalities: Sequence[Inequality], symbols: Iterable[str]) -> str:
    hint = ""
    if any(each.part for each in inequalities):
        hint = "; --part chooses another of the parts that `bounds show` lists"
    if len(inequalities) == 1:
        return f"{inequalities[0].label} has no symbol {name!r}; it has {', '.join(symbols)}{hint}"
    return f"these claims have no symbol {name!r}; they have {', '.join(symbols)}{hint}"


def _read_value(symbol: sympy.Symbol, given: Any) -> Expr:
    value = read_number(symbol.name, given.strip()) if isinstance(given, str) else formulas.formula(given)
    if not formulas.is_finite(value):
        raise InputError(f"{symbol} must be a finite number, not {given}")
    if symbol.is_integer and not value.is_Integer:
        raise InputError(f"{symbol} must be a whole number, not {given}")
    return value


def _combinations(lists: Mapping[str, Sequence[Expr]], n_claims: int) -> tuple[dict[str, Expr], ...]:
    n_cells = n_claims * math.prod(map(len, lists.values()))
    if n_cells > MOST_CELLS:
        raise InputError(f"these claims and values make {n_cells:,} results, and the limit is {MOST_CELLS:,}")
    return tuple(dict(zip(lists, combination, strict=True)) for combination in product(*lists.values()))


def _needed(inequality: Inequality, question: _Question | None) -> list[str]:
    """The symbols that must have a value, hidden constants among them."""
    if question is None:
        return list(symbols_of(inequality.statement.bound))
    return [name for name in symbols_of(inequality.statement.bound, question.target.bound) if name != question.unknown]


def _check_given(inequality: Inequality, given: Mapping[str, Any], question: _Question | None) -> None:
    bound = inequality.statement.bound
    if question:
        symbols = symbols_of(bound, question.target.bound)
        if not symbols:
            raise InputError(f"the bound of {inequality.label} is the constant {bound}, with nothing to solve for")
        if question.unknown not in symbols or question.unknown in given:
            raise InputError(f"--solve takes one of {', '.join(symbols)}, which must not be given a value")
    needed = _needed(inequality, question)
    missing = [name for name in needed if name not in given and name not in constants_as_one(needed)]
    if missing:
        asker = inequality.label if symbols_of(bound).keys() & set(missing) else "the target"
        raise InputError(f"{asker} needs a value for {', '.join(missing)}")


# Working out the table.


@dataclass(frozen=True)
class _Outcome:
    """A cell, with a sentence on each subject that is in doubt, and the reason if it has no value."""

    cell: Cell
    doubts: Mapping[str, str]
    failure: InputError | None = None


def _tabulate(
    chosen: Mapping[str, Inequality],
    points: Sequence[Mapping[str, Expr]],
    question: _Question | None,
    varied: Sequence[str],
) -> tuple[dict[str, tuple[Cell, ...]], tuple[str, ...]]:
    """The columns and the notices. A cell with no value gets a notice, and a table with none is an error."""
    is_comparison = len(chosen) * len(points) > 1 or bool(question and question.target.symbols)
    columns, notices, failures = {}, [], []
    for heading, inequality in chosen.items():
        hidden = constants_as_one(name for name in _needed(inequality, question) if name not in points[0])
        outcomes = [_work_out(inequality.statement, {**hidden, **point}, question, varied) for point in points]
        columns[heading] = tuple(outcome.cell for outcome in outcomes)
        failures += [outcome.failure for outcome in outcomes if outcome.failure]

        doubts: dict[str, str] = {}  # the first on each subject
        if hidden and is_comparison:
            doubts["hidden constant"] = f"The hidden constant {', '.join(hidden)} is taken as 1."
        for outcome in outcomes:
            for subject, doubt in outcome.doubts.items():
                doubts.setdefault(subject, doubt)
        notices += [f"{heading}: {doubt}" if len(chosen) > 1 else doubt for doubt in doubts.values()]
    if len(failures) == len(chosen) * len(points):
        raise failures[0]
    return columns, tuple(notices)


def _work_out(
    statement: Statement, values: Mapping[str, Expr], question: _Question | None, varied: Sequence[str]
) -> _Outcome:
    statements = [statement, question.target] if question else [statement]
    doubts = dict(doubt for each in statements for doubt in _doubts(each, values))
    outside = any(not check.met for each in statements for check in each.findings(values))
    row = ", ".join(f"{name} = {formulas.text(values[name])}" for name in varied)
    where = f" at {row}" if row else ""
    try:
        if question is None:
            return _Outcome(Cell(_bound_at(statement, values), outside), doubts)
        solved = solving.solve(statement, values, question.unknown, question.target, question.written)
    except InputError as error:
        return _Outcome(Cell(None, outside), doubts | {"no result": f"No result{where}: {error}."}, error)
    if not solved.crosses:
        doubts["no crossing"] = f"There is no crossing{where}: every {question.unknown} meets the target."
    return _Outcome(Cell(solved.value, outside), doubts)


def _bound_at(statement: Statement, values: Mapping[str, Expr]) -> Expr:
    value = formulas.evaluate(statement.bound, values)
    if not formulas.is_finite(value):
        raise InputError(f"{statement.bound} has no finite value there, or one too extreme to compute")
    return value


def _doubts(statement: Statement, values: Mapping[str, Expr]) -> Iterator[tuple[str, str]]:
    """The subject and the sentence of each doubt about these values."""
    for check in statement.findings(values):
        if not check.met:
            yield check.name, f"Outside the hypotheses: {check.name} ({check.numbers})."
    for name, symbol in symbols_of(statement.bound).items():
        if name in values and values[name] < 0:
            yield name, f"{name} is negative, which may be a slip."
        elif name in values and values[name] == 0 and symbol.is_integer:
            yield name, f"{name} is 0, which may be a slip."
