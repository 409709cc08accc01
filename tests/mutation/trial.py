"""One mutant against the tests that run its line, fastest first, until one fails or its time is spent."""

import itertools
import re
import resource
import signal
from pathlib import Path

import pytest

from tests.mutation.forking import Timed, in_fork, set_loops, substitute
from tests.mutation.mutants import ROOT

_SECONDS = {"cached": 6, "interpreted": 4, "afresh": 2}  # of tests, as surveyed, that one mutant gets
_MOST_SECONDS = 20  # with compiling. A mutant that is stopped there has survived
_BATCHES = (0.1, 1)  # seconds at which more test files are imported

# A statement is built on import, where no test has a line of its own. These are the tests of each file.
_STATEMENTS = {
    "hallak_latent": r"hallak\.lemma1",
    "hallak_latent_regret": r"hallak\.(theorem1|corollary1)",
    "hallak_lemmas": r"hallak\.lemma[23]",
    "letters": r"modi\.lemma|hallak\.lemma[23]",
    "modi_kwik": r"modi\.theorem(9|10|16)",
    "modi_lemmas": r"modi\.(lemma1|corollary14|claim8)",
    "modi_lower": r"modi\.theorem[67]",
    "modi_rmax": r"modi\.(lemma5|theorem4)",
}
# Likewise for files of constants.
_CONSTANTS = {"bounds/evidence/budget.py": "test_calibration|test_two_sample|test_judging|test_looks"}
_CONSTANTS |= {"cmdp/io/limits.py": "test_readers|test_file_rules", "cmdp/compiling.py": "test_compiling"}


def choose(mutant, tests, mode):
    """Ids in the order to try them. Of the variants of one test, the first few go before the others."""
    stem = Path(mutant.file).stem
    pattern = f"{_STATEMENTS[stem]}|test_statement_terms" if stem in _STATEMENTS else _CONSTANTS.get(mutant.file)
    named = {test for test in tests if pattern and re.search(pattern, test)}
    if mutant.lines.start == 1:  # outside any function
        named |= {test for test in tests if "test_records" in test}
    running = {
        test for test, each in tests.items() if any(line in mutant.lines for line in each["lines"].get(mutant.file, ()))
    }
    cost, spent = {}, {}
    for test in sorted(named | running, key=lambda test: (tests[test]["seconds"], test)):
        function = test.partition("[")[0]
        cost[test] = spent[function] = spent.get(function, 0) + tests[test]["seconds"]
    ordered = sorted(cost, key=cost.get)
    totals = itertools.accumulate(tests[test]["seconds"] for test in ordered)
    return {test: total for test, total in zip(ordered, totals, strict=True) if total <= _SECONDS[mode]}


class Chosen(Timed):
    batch = ()

    def pytest_collection_modifyitems(self, items):
        by_id = {item.nodeid: item for item in items}
        items[:] = [by_id[test] for test in self.batch if test in by_id]


def _run(chosen, tests, mode, path, tree, import_only=False):
    """None if every test passes. Otherwise how it ended, and in which test."""

    def work(note):
        if tree:
            substitute(path, tree)
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS + 5))
        signal.setitimer(signal.ITIMER_PROF, 10)
        set_loops(mode, mutated=True)
        plugin = Chosen(note, lambda test: 3 + 5 * tests[test]["seconds"])
        for _, batch in itertools.groupby(chosen, lambda test: sum(chosen[test] > each for each in _BATCHES)):
            plugin.batch = list(batch)
            files = {test.partition("::")[0]: None for test in plugin.batch}
            status = plugin.run("--collect-only" if import_only else "-x", *files)
            if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
                note(refused=True)
                return

    notes, status, _ = in_fork(work)
    started = [each["started"] for each in notes if "started" in each]
    last = started[-1] if started else None
    if any(each.get("failed") for each in notes):
        return "failure", last
    if status == -signal.SIGXCPU:
        return None if tree else ("timeout", last)
    if status:
        return "timeout" if status == -signal.SIGPROF else "crash", last
    return ("import error", last) if any("refused" in each for each in notes) else None


def try_out(mutant, source, surveyed):
    """A record of what happened. Anything but a failed test is a kill only if the unmutated code passes a rerun."""
    path, (tree, change) = ROOT / mutant.file, mutant.apply(source)
    mode = "afresh" if path.name == "compiling.py" else "interpreted" if mutant.compiled else "cached"
    tests = surveyed["interpreted" if mode == "interpreted" else "cached"]
    chosen = choose(mutant, tests, mode)
    record = {"mutant": mutant.name, "change": change, "loops": mode, "tests": len(chosen), "killed": False}
    if not chosen or not (ended := _run(chosen, tests, mode, path, tree)):
        return record
    how, test = ended
    if how != "failure":
        on_import = how == "import error"
        tried = {each: total for each, total in chosen.items() if on_import or not test or total <= chosen[test]}
        if _run(tried, tests, mode, path, None, import_only=on_import):
            raise RuntimeError(f"{mutant.name}: the unmutated code fails too, at {test}")
    return record | {"killed": True, "how": how, "by": test}
