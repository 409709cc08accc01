"""Which of the fast tests pass on the unmutated code, how long each takes, and which lines it runs."""

import hashlib
import json
import re
import signal
import sys
from pathlib import Path

import pytest

from tests.mutation.forking import Timed, in_fork, set_loops
from tests.mutation.mutants import FOLDERS, ROOT

_FILES = "tests/reference tests/observed tests/latent tests/harness tests/regressions property_tests"
_LEFT_OUT = re.compile(
    r"test_(browser|claims|experiments|fixture|fuzz|limits|outputs|real_models|shrunk_bounds|workers)\.py|two_workers"
)
_LOOPS = re.compile(r"cmdp/(latent|observed|planning|sampling|rows|aliases)")  # a compiled loop itself shows no line
_LONGEST = {"cached": 2.0, "interpreted": 0.6}  # CPU seconds of one test, under coverage


class TooSlow(BaseException):
    """Not an Exception, so that nothing under test catches it."""


class Covered(Timed):
    def __init__(self, note, mode, wanted, coverage):
        super().__init__(note, lambda _: _LONGEST[mode])
        self.wanted, self.coverage = wanted, coverage

    def pytest_collection_modifyitems(self, items):
        items[:] = [
            item
            for item in items
            if not (item.get_closest_marker("xdist_group") or "data" in item.fixturenames)
            if self.wanted(item.nodeid) and not _LEFT_OUT.search(item.nodeid)
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item):
        self.coverage.switch_context(item.nodeid)


def _survey(file, mode, wanted):
    def work(note):
        import coverage

        def stop(*_):
            raise TooSlow

        signal.signal(signal.SIGPROF, stop)
        measure = coverage.Coverage(data_file=None, config_file=False, include=[f"{ROOT / it}/*" for it in FOLDERS])
        measure.set_option("run:disable_warnings", ["no-data-collected"])
        measure.start()
        set_loops(mode)
        Covered(note, mode, wanted, measure).run(file)
        measure.stop()
        data = measure.get_data()
        for path in data.measured_files():
            note(file=Path(path).relative_to(ROOT).as_posix(), contexts=data.contexts_by_lineno(path))

    notes, status, seconds = in_fork(work)
    if status:
        sys.exit(f"The survey of {file} ended with status {status}.")
    ended = [each for each in notes if "test" in each]
    tests = {
        each["test"]: {"seconds": each["seconds"], "lines": {}}
        for each in ended
        if not (each["failed"] or each["skipped"])
    }
    for each in notes:
        for line, contexts in each.get("contexts", {}).items():
            for test in tests.keys() & contexts:
                tests[test]["lines"].setdefault(each["file"], []).append(int(line))
    print(f"{file}, {mode}: {len(tests)} of {len(ended)} tests can be used ({seconds:.0f} s)", flush=True)
    return tests


def survey(folder, only=()):
    """Tests by mode and id. A test file is surveyed once, and again if it is edited."""
    found = {"cached": {}, "interpreted": {}}
    for path in only or sorted(path for each in _FILES.split() for path in (ROOT / each).glob("test_*.py")):
        file, text = path.relative_to(ROOT).as_posix(), path.read_text()
        if _LEFT_OUT.search(file) or "pytestmark = pytest.mark.xdist_group" in text:
            continue
        kept = folder / f"{path.stem}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
        if not kept.exists():
            cached = _survey(file, "cached", lambda _: True)
            loops = {
                test
                for test, each in cached.items()
                if each["seconds"] < _LONGEST["interpreted"] / 2
                if any(map(_LOOPS.match, each["lines"])) or (not each["lines"] and "harness" not in file)
            }
            interpreted = _survey(file, "interpreted", loops.__contains__) if loops else {}
            kept.write_text(json.dumps({"cached": cached, "interpreted": interpreted}))
        for mode, tests in json.loads(kept.read_text()).items():
            found[mode] |= {test: each for test, each in tests.items() if not _LEFT_OUT.search(test)}
    return found
