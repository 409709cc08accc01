import ast

from tests.mutation.mutants import compiled_constants, mutants_of

SOURCE = '''
STEP = 2
SHOWN = 7

@compiled
def loop(x: Literal[3]) -> Literal[4]:
    """Prose."""
    x[1:] += STEP

def check(x):
    if x < 0 or not x:
        raise ValueError("prose")
'''


def test_each_mutant_makes_one_change_and_knows_whether_it_is_compiled():
    original, found = ast.unparse(ast.parse(SOURCE)).splitlines(), {}
    for mutant in mutants_of("cmdp/example.py", SOURCE, compiled_constants([SOURCE])):
        lines = ast.unparse(mutant.apply(SOURCE)[0]).splitlines()
        (changed,) = (new.strip() for old, new in zip(original, lines, strict=True) if old != new)
        found.setdefault(mutant.compiled, []).append(changed)
    assert found[True] == ["STEP = 3", "x[1:] -= STEP", "pass", "x[:] += STEP", "x[2:] += STEP"]
    assert found[False] == [
        "SHOWN = 8",
        "if not (x < 0 or not x):",
        "if x < 0 and (not x):",
        "if x <= 0 or not x:",
        "if x < 1 or not x:",
        "if x < 0 or x:",
        "pass",
    ]
