"""Running tests in a fork of this process, on a module that is changed in memory only."""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import resource
import signal
import sys
import tempfile
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest

from tests.mutation.mutants import ROOT

_LIBRARIES = """coverage gymnasium hypothesis.extra.numpy hypothesis.strategies jinja2 joblib matplotlib.figure
    numba rich.progress rich.table scipy.optimize scipy.sparse.linalg scipy.stats sklearn.cluster sklearn.metrics sympy
    sympy.assumptions.wrapper sympy.sets.setexpr sympy.tensor.tensor typer"""
_MOST_BYTES = 6 << 30
_PYTEST = ["-q", "--tb=no", "--assert=plain", "--capture=sys", "-p", "no:cacheprovider", "-p", "no:faulthandler"]


def prepare():
    """Pay once for what every fork needs. Nothing of the product is imported."""
    os.chdir(ROOT)
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1"))
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in _LIBRARIES.split():
        importlib.import_module(name)
    import hypothesis
    import numba

    numba.njit(lambda: 0)()
    phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate, hypothesis.Phase.target]
    hypothesis.settings.register_profile("unshrunk", phases=phases, report_multiple_bugs=False, database=None)
    hypothesis.settings.load_profile("unshrunk")
    gc.freeze()


def in_fork(work):
    """Call `work(note)` in a child. Gives what it noted, its exit status, and the CPU seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        notes = Path(folder, "notes")
        notes.touch()
        if not (child := os.fork()):
            try:
                tempfile.tempdir = folder
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                with notes.open("w") as file:
                    work(lambda **fields: print(json.dumps(fields), file=file, flush=True))
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        _, status, usage = os.wait4(child, 0)
        noted = [json.loads(line) for line in notes.read_text().splitlines()]
    return noted, os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime


def substitute(path, tree):
    """From now on, importing this file runs the tree instead. No bytecode is written for it."""
    usual = SourceFileLoader.get_code

    def get_code(loader, name):
        return compile(tree, loader.path, "exec") if Path(loader.path) == path else usual(loader, name)

    SourceFileLoader.get_code = get_code


def set_loops(mode, mutated=False):
    """numba's loops are "cached", "interpreted" or compiled "afresh". Beside a mutant, the cache is never written."""
    import numba
    from numba.core.caching import Cache

    if mutated:
        Cache.save_overload = lambda *_: None
    if mode == "afresh":
        Cache.load_overload = lambda *_: None
    if mode == "interpreted":
        os.environ["NUMBA_DISABLE_JIT"] = "1"
        numba.config.reload_config()
        with contextlib.suppress(Exception):  # a mutant that cannot be imported fails in pytest
            compiling = importlib.import_module("cmdp.compiling")
            call = compiling.call  # which a compiled loop gives an address

            def call_address(hook, arguments):
                call(ctypes.cast(hook, ctypes.py_object).value if isinstance(hook, int) else hook, arguments)

            for name, module in list(sys.modules.items()):
                if name.startswith("cmdp") and getattr(module, "call", None) is call:
                    module.call = call_address


class Timed:
    """A pytest plugin that notes each test, and sends SIGPROF once it has had its CPU seconds. Compiling is free."""

    def __init__(self, note, allowance):
        from numba.core import event

        self.note, self.allowance, self.failed, self.skipped = note, allowance, False, False
        paused = []

        class Pause(event.Listener):
            def on_start(self, _):
                paused.append(signal.setitimer(signal.ITIMER_PROF, 0)[0])

            def on_end(self, _):
                signal.setitimer(signal.ITIMER_PROF, paused.pop())

        event.register("numba:compiler_lock", Pause())

    def run(self, *arguments):
        signal.setitimer(signal.ITIMER_PROF, 10)  # for the imports
        return pytest.main([*_PYTEST, *arguments], plugins=[self])

    def pytest_runtest_logstart(self, nodeid):
        self.failed = self.skipped = False
        self.note(started=nodeid)
        signal.setitimer(signal.ITIMER_PROF, self.allowance(nodeid))

    def pytest_runtest_logreport(self, report):
        self.failed |= report.failed
        self.skipped |= report.skipped

    def pytest_runtest_logfinish(self, nodeid):
        seconds = self.allowance(nodeid) - signal.setitimer(signal.ITIMER_PROF, 0)[0]
        self.note(test=nodeid, failed=self.failed, skipped=self.skipped, seconds=round(max(seconds, 0.001), 3))
