"""The learners with exact gaps, at S = 5, A = 2 and horizon 5. Each test of a group plays the same episodes.

A run is long enough to pass from no known state to all of them, and for most of it something is still being learned.
The `floor` samples as many episodes under one policy, with no learner and no account.
"""

import functools
import runpy
from types import SimpleNamespace

import numpy as np
import pytest

from cmdp import observed
from cmdp._jit.compiling import compiled_in_place
from cmdp.observed import textbook
from cmdp.observed._loop.records import new_commitment
from cmdp.observed._loop.true_model import new_true_model, roll_out
from cmdp.observed.optimistic import OptimisticLinear
from tests.cmdp.observed.worlds import random_models, textbook_account
from tests.support import ROOT

SIZES = N_STATES, N_ACTIONS, HORIZON = 5, 2, 5
N_EPISODES, EPSILON = 40_000, 0.1
N_BALLS, N_SAMPLES = 8, 2000
DIMENSION, ALPHA = 3, 0.0004


def models(count):
    return random_models(count, N_STATES, N_ACTIONS, np.random.default_rng(0), concentration=4)


COVER = SimpleNamespace(
    world=observed.SmoothCMDP((np.arange(16)[:, None] + 0.5) / 16, models(16)),
    ours=lambda: observed.rmax_on_cover(observed.cover_box(1, 0.5 / N_BALLS), N_SAMPLES, *SIZES),
    peer=lambda: textbook.CoverModel(observed.cover_box(1, 0.5 / N_BALLS), N_SAMPLES, N_STATES, N_ACTIONS),
)
KWIK = SimpleNamespace(
    world=observed.LinearCMDP(np.random.default_rng(1).dirichlet(np.ones(DIMENSION), N_EPISODES), models(DIMENSION)),
    ours=lambda: observed.kwik_rmax(*SIZES, dimension=DIMENSION, epsilon=EPSILON, delta=0.1, alpha=ALPHA),
    peer=lambda: textbook.KwikModel(DIMENSION, ALPHA, N_STATES, N_ACTIONS),
)


def play(learner, world):
    rng = np.random.default_rng(2)
    return observed.play(learner, world, rng, epsilon=EPSILON, max_episodes=N_EPISODES, certify=False)


def ours(work):
    ledger = play(work.ours(), work.world)
    return ledger.mistakes, ledger.regret, ledger.escapes


def numpy(work):
    learner = textbook.Rmax(work.peer(), *SIZES)
    return textbook_account(learner, work.world, np.random.default_rng(2), epsilon=EPSILON, n_episodes=N_EPISODES)


@compiled_in_place
def sample(world, contexts, policy, rng):
    index = 0
    for _ in range(N_EPISODES):
        world.enter(index, contexts[index])
        roll_out(world, policy, rng)
        index = index + 1 if index + 1 < len(contexts) else 0


def floor(work):
    sample(new_true_model(work.world, HORIZON), work.world.contexts, new_commitment(*SIZES), np.random.default_rng(2))


def measure(benchmark, run, work):
    if run is numpy:
        assert benchmark.pedantic(run, [work], rounds=1) == pytest.approx(ours(work), rel=1e-9)
    else:
        benchmark.pedantic(run, [work], rounds=40, warmup_rounds=1)
    assert 0.6 < ours(work)[2] / N_EPISODES < 0.95  # the share of episodes that meet an unknown state


@pytest.mark.benchmark(group="cover_rmax")
@pytest.mark.parametrize("run", [ours, numpy, floor])
def test_cover_rmax(benchmark, run):
    measure(benchmark, run, COVER)


@pytest.mark.benchmark(group="kwik_rmax")
@pytest.mark.parametrize("run", [ours, numpy, floor])
def test_kwik_rmax(benchmark, run):
    measure(benchmark, run, KWIK)


@pytest.mark.benchmark(group="optimistic_linear")
@pytest.mark.parametrize("side", ["ours", "numpy"])
def test_optimistic_linear(benchmark, side):
    """On the work of `kwik_rmax`. The reference is plugged into the same loop, so its account is compiled too."""
    settings = {"dimension": DIMENSION, "delta": 0.1}

    def compiled():
        return play(observed.optimistic_linear(*SIZES, **settings), KWIK.world).regret

    def reference():
        return play(observed.plugged_learner(OptimisticLinear(*SIZES, **settings), *SIZES), KWIK.world).regret

    if side == "ours":
        benchmark.pedantic(compiled, rounds=20, warmup_rounds=1)
    else:
        assert benchmark.pedantic(reference, rounds=1) == pytest.approx(compiled(), rel=1e-9)


@pytest.mark.benchmark(group="plugged")
@pytest.mark.parametrize("alone", [False, True], ids=["ours", "its methods alone"])
def test_plugged(benchmark, alone):
    """The example's Cover-Rmax: played and accounted for, and then given the same episodes from a list."""
    sizes = {"n_states": N_STATES, "n_actions": N_ACTIONS, "horizon": HORIZON, "dimension": 1}
    problem = SimpleNamespace(**sizes, epsilon=EPSILON, delta=0.1, lipschitz_transition=0, lipschitz_reward=0.2)
    make = functools.partial(runpy.run_path(ROOT / "examples" / "python_parts.py")["CoverRmax"], problem, None)

    def fresh():
        learner = make()
        learner.n_samples = N_SAMPLES
        return learner

    def plugged(learner):
        return play(observed.plugged_learner(learner, *SIZES), COVER.world)

    def replay(learner):
        for each in episodes:
            learner.policy(each[0])
            learner.observe(*each)

    first, episodes = fresh(), []
    ledger = plugged(
        SimpleNamespace(policy=first.policy, observe=lambda *each: (episodes.append(each), first.observe(*each)))
    )
    assert (ledger.mistakes, ledger.regret) == pytest.approx(ours(COVER)[:2], rel=1e-9)
    benchmark.pedantic(replay if alone else plugged, setup=lambda: ([fresh()], {}), rounds=3)
