"""Each function of lanes does in a compiled loop what its body does in the interpreter."""

import numpy as np
import pytest

from cmdp._jit.compiling import compiled_in_place
from cmdp._jit.lanes import (
    WIDTH,
    anywhere,
    fill,
    gather,
    larger,
    load,
    padded,
    scatter,
    states_from,
    store,
    take,
    where,
)
from cmdp.observed._loop.kwik import project
from cmdp.observed.textbook import nearest_distribution


@compiled_in_place
def use_each(table, flags, states, floats, whole):
    for first in range(0, len(table), WIDTH):
        one, other = take(table, first, 0), take(table, first, 1)
        store((one + other) * (2 - one) / (other * other + 1), floats, 0, first)
        store(larger(one, other), floats, 1, first)
        store(where(one < other, states_from(first), -1), whole, first)
        store(where(take(flags, first) > 0, load(whole, first), load(floats, 1, first)), floats, 2, first)
        store(gather(floats[0], states), floats, 3, first)
        store(fill(0.5 if anywhere(one == other) else 1.5), floats, 4, first)
        scatter(other, floats[5], states)


@pytest.mark.parametrize("n_states", [1, 7, 8, 9, 20])
def test_compiled_lanes_are_the_interpreters(n_states):
    rng = np.random.default_rng(n_states)
    table = rng.integers(-9, 9, size=(n_states, 2)) / 4
    given = (table, rng.random(n_states) < 0.5, rng.integers(WIDTH, size=WIDTH, dtype=np.uint16))
    results = []
    for loop in (use_each, use_each.py_func):
        floats, whole = padded(6, n_states), padded(n_states, dtype=np.int32)
        loop(*given, floats, whole)
        results.append((floats, whole))
    assert results[0][0] == pytest.approx(results[1][0], rel=1e-15)
    assert np.array_equal(results[0][1], results[1][1])
    assert np.array_equal(results[0][0][1, :n_states], table.max(axis=1))


def test_a_padded_array_has_whole_blocks_and_starts_on_a_line_of_the_cache():
    for n_states, width in [(1, 8), (8, 8), (9, 16)]:
        array = padded(3, n_states, dtype=np.int32)
        assert (array.shape, array.ctypes.data % 64) == ((3, width), 0)


@compiled_in_place
def project_each(chances):
    project(chances)


def test_each_lane_is_projected_on_its_own():
    rng, chances = np.random.default_rng(0), padded(6, WIDTH)
    for _ in range(50):
        chances[...] = rng.normal(size=chances.shape) * 10.0 ** rng.integers(-2, 2, WIDTH)
        expected = [nearest_distribution(vector) for vector in chances.T]
        project_each(chances)
        assert pytest.approx(np.array(expected), abs=1e-13) == chances.T
