"""Every mutant of the source: one small change to one node of its syntax tree."""

import ast
import copy
import random
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = ("cmdp", "bounds/statements", "bounds/evidence")

_BOTH_WAYS = [
    *((ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.BitAnd, ast.BitOr), (ast.LShift, ast.RShift), (ast.And, ast.Or)),
    *((ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)),
    *(("min", "max"), ("minimum", "maximum"), ("Min", "Max"), ("argmin", "argmax"), ("any", "all")),
    *(("floor", "ceil"), ("zeros", "ones")),
]
_SWAPS = {ast.Pow: ast.Mult, ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, "ceiling": "floor"}
_SWAPS |= dict(_BOTH_WAYS) | {second: first for first, second in _BOTH_WAYS}
_COMPILING = {"compiled", "compiled_in_place", "compilable", "part"}


@dataclass(frozen=True)
class Mutant:
    """`lines`: a test that runs none of them cannot see it. `compiled`: a compiled loop may contain it."""

    file: str
    place: int  # of its node, in the order of `_walk`
    variant: int
    line: int
    lines: range
    compiled: bool

    @property
    def name(self):
        return f"{self.file}:{self.line}:{self.place}.{self.variant}"

    def apply(self, source):
        """The mutated module's tree, and the change in words."""
        tree = ast.parse(source)
        node, ancestors = list(_walk(tree))[self.place]
        changed = list(_variants(node, ancestors[-1]))[self.variant]
        shown = next(each for each in (node, *ancestors[::-1]) if not isinstance(each, ast.Constant | ast.Name))
        before = _first_line(shown)
        for field, value in ast.iter_fields(ancestors[-1]):
            if value is node:
                setattr(ancestors[-1], field, changed)
            elif isinstance(value, list) and node in value:
                value[value.index(node)] = changed
        ast.copy_location(changed, node)
        return ast.fix_missing_locations(tree), f"{before}  ->  {_first_line(changed if shown is node else shown)}"


def _first_line(node):
    return ast.unparse(node).splitlines()[0]


def _but(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _variants(node, parent):
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in _SWAPS:
            yield _but(node, op=_SWAPS[type(op)]())
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                yield _but(node, ops=[*ops[:place], _SWAPS[type(op)](), *ops[place + 1 :]])
        case ast.UnaryOp(op=ast.Not() | ast.USub() | ast.Invert()):
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Slice():
            yield from (_but(node, **{end: None}) for end in ("lower", "upper", "step") if getattr(node, end))
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _SWAPS and getattr(parent, "func", None) is node:
            yield _but(node, **{"id" if isinstance(node, ast.Name) else "attr": _SWAPS[name]})
        case ast.If() | ast.IfExp() | ast.While() if not isinstance(node.test, ast.UnaryOp):
            yield _but(node, test=ast.UnaryOp(ast.Not(), node.test))
    match node:  # statements that can be dropped without leaving a name undefined
        case ast.Expr(value=ast.Call()) | ast.Assign(targets=[ast.Subscript() | ast.Attribute()]):
            yield ast.Pass()
        case ast.AugAssign() | ast.Raise() | ast.Break() | ast.Continue():
            yield ast.Pass()


def _walk(node, ancestors=()):
    """Each node with its ancestors, but for what only a type checker reads."""
    match node:
        case ast.If(test=ast.Name(id="TYPE_CHECKING")) | ast.AnnAssign(annotation=ast.Name(id="TypeAlias")):
            return
    if ancestors:
        yield node, ancestors
    for child in ast.iter_child_nodes(node):
        if child not in (getattr(node, "annotation", None), getattr(node, "returns", None)):
            yield from _walk(child, (*ancestors, node))


def _is_compiled(node):
    return any(ast.unparse(mark) in _COMPILING for mark in getattr(node, "decorator_list", ()))


def _names(*nodes):
    return {getattr(each, "id", None) or getattr(each, "attr", None) for node in nodes for each in ast.walk(node)} - {
        None
    }


def compiled_constants(sources):
    """The names that compiled code may read: those in it, and those from which a module makes its own."""
    tops = [node for source in sources for node in ast.parse(source).body]
    return _names(*filter(_is_compiled, tops), *(node.value for node in tops if isinstance(node, ast.Assign)))


def mutants_of(file, source, constants):
    for place, (node, ancestors) in enumerate(_walk(ast.parse(source))):
        for variant, _ in enumerate(_variants(node, ancestors[-1])):
            chain = (*ancestors, node)
            statement = next(each for each in chain[::-1] if isinstance(each, ast.stmt))
            span = getattr(statement, "test", None) or getattr(statement, "iter", statement)
            lines = range(span.lineno, span.end_lineno + 1)
            if isinstance(statement, ast.FunctionDef):  # a default value
                lines = range(statement.lineno, statement.end_lineno + 1)
            elif not any(isinstance(each, ast.FunctionDef) for each in chain):
                lines = range(1, source.count("\n") + 2)
            top = chain[1]
            constant = isinstance(top, ast.Assign) and bool(_names(*top.targets) & constants)
            reached = _is_compiled(top) or constant or file == "cmdp/compiling.py"
            yield Mutant(file, place, variant, node.lineno, lines, reached and file.startswith("cmdp/"))


def sources():
    paths = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py"))
    return {path.relative_to(ROOT).as_posix(): path.read_text() for path in paths}


def sample(files, size, seed):
    """A uniform sample, and the number that it was drawn from."""
    constants = compiled_constants(source for file, source in files.items() if file.startswith("cmdp/"))
    every = [mutant for file, source in files.items() for mutant in mutants_of(file, source, constants)]
    return random.Random(seed).sample(every, min(size, len(every))), len(every)
