"""Benchmarks run only with `pytest tests/benchmarks --benchmark-only`, on one thread, and end with their ratios.

Each group has one test with the id `ours`, and one for each peer.
"""

from collections import defaultdict
from importlib import import_module
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

FASTEST = defaultdict(dict)  # [group][id]: the seconds of the fastest round, which is therefore a warm one


def pytest_configure(config):
    if not config.pluginmanager.hasplugin("benchmark"):
        config.addinivalue_line("markers", "benchmark: needs pytest-benchmark, from the extra `bench`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("benchmark_only", default=False):
        for item in items:
            if Path(__file__).parent in item.path.parents:
                item.add_marker(pytest.mark.skip(reason="run with: pytest tests/benchmarks --benchmark-only"))


@pytest.fixture(autouse=True)
def _timed_on_one_thread(request, benchmark):
    import_module("sklearn.cluster")  # loads every thread pool: only those that are loaded can be limited
    with threadpool_limits(1):
        yield
    if benchmark.stats and benchmark.stats.stats.data:
        name = request.node.callspec.id if hasattr(request.node, "callspec") else request.node.name
        FASTEST[benchmark.group][name] = benchmark.stats.stats.min


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter):
    result = yield
    if FASTEST:
        terminalreporter.section("fastest rounds, and each as a multiple of ours")
    for group, times in FASTEST.items():
        for name, seconds in sorted(times.items(), key=lambda entry: entry[1]):
            ratio = f"{seconds / times['ours']:10.2f}x" if "ours" in times and name != "ours" else ""
            terminalreporter.line(f"{group!s:20}{name:20}{1000 * seconds:12.3f} ms{ratio}")
    return result
