"""The tables that a run sets aside are large enough, within their limits, and put to use."""

import itertools

import numpy as np

import cmdp
from cmdp import observed
from cmdp.observed import protocol
from cmdp.observed.truth import judge


def test_the_curve_has_room_for_the_longest_run(monkeypatch):
    monkeypatch.setattr(protocol, "MAX_STEPS", 7)
    learner = observed.rmax_on_cover(observed.cover_box(1, 1), 100, 2, 3, 1)
    world = observed.SmoothCMDP([[0.5]], cmdp.random_cmdp(1, 2, 3, rng := np.random.default_rng(0)))
    assert observed.play(learner, world, rng, epsilon=0.5, max_episodes=7).curve[:, 0].tolist() == [1, 2, 4, 7]


def test_the_judge_remembers_every_context_and_first_row_when_it_has_room():
    memory, known = judge(2, 2, 3, 1), np.ones(2, dtype=bool)
    audits = [(index, np.array([row])) for index in range(2) for row in itertools.product(range(3), repeat=2)]
    assert not any(memory.recall(index, table, known)[1] for index, table in audits)
    assert all(memory.recall(index, table, known)[1] for index, table in audits)


def test_the_judges_table_stays_within_16_megabytes():
    assert 2**23 < judge(1, 17, 2, 2).keys.nbytes <= 2**24


def test_a_packing_lists_its_grid_with_the_last_axis_fastest():
    assert observed.pack_box(2, 0.5).tolist() == [[x, y] for x in (0, 0.5, 1) for y in (0, 0.5, 1)]
