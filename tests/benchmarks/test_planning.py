"""Backward induction. Every side builds its model objects, and plans once, before the clock starts.

Each `prepare` gives the call to time, and a function from its result to the policy and the total from a uniform start.
"""

import numpy as np
import pytest
from scipy.sparse import csr_array

import cmdp

pytestmark = pytest.mark.filterwarnings("ignore:infinite horizon solution methods are disabled")


def by_matmul(transitions, rewards, horizon):
    rows, states = transitions.reshape(rewards.size, -1), np.arange(len(rewards))
    totals, policy = np.zeros(len(rewards)), np.empty((horizon, len(rewards)), dtype=int)
    for step in reversed(range(horizon)):
        worth = rewards + (rows @ totals).reshape(rewards.shape)
        policy[step] = worth.argmax(axis=1)
        totals = worth[states, policy[step]]
    return policy, totals


def ours(transitions, rewards, horizon):
    model = (cmdp.MDP if transitions.ndim == 3 else cmdp.CMDP)(transitions, rewards)
    return lambda: cmdp.plan(model, horizon), lambda best: (best.policy, best.value * horizon)


def numpy(transitions, rewards, horizon):
    return lambda: by_matmul(transitions, rewards, horizon), lambda found: (found[0], found[1].mean())


def pymdptoolbox(transitions, rewards, horizon):
    toolbox = pytest.importorskip("mdptoolbox.mdp")
    solver = toolbox.FiniteHorizon(np.ascontiguousarray(transitions.swapaxes(0, 1)), rewards, 1, horizon)
    return solver.run, lambda _: (solver.policy.T, solver.V[:, 0].mean())


def quantecon(transitions, rewards, horizon):
    markov = pytest.importorskip("quantecon.markov")
    problem = markov.DiscreteDP(rewards, transitions, 1)
    return lambda: markov.backward_induction(problem, horizon), lambda found: (found[1], found[0][0].mean())


def quantecon_sparse(transitions, rewards, horizon):
    markov = pytest.importorskip("quantecon.markov")
    rows = csr_array(transitions.reshape(rewards.size, -1))
    problem = markov.DiscreteDP(rewards.ravel(), rows, 1, *np.indices(rewards.shape).reshape(2, -1))
    return lambda: markov.backward_induction(problem, horizon), lambda found: (found[1], found[0][0].mean())


def quantecon_loop(transitions, rewards, horizon):
    markov = pytest.importorskip("quantecon.markov")
    problems = [markov.DiscreteDP(paid, rows, 1) for rows, paid in zip(transitions, rewards, strict=True)]
    return (
        lambda: [markov.backward_induction(problem, horizon) for problem in problems],
        lambda found: ([policy for _, policy in found], [totals[0].mean() for totals, _ in found]),
    )


def race(benchmark, prepare, transitions, rewards, horizon):
    solve, read = prepare(transitions, rewards, horizon)
    solve()
    policy, total = read(benchmark(solve))
    models = zip(
        transitions.reshape(-1, *transitions.shape[-3:]), rewards.reshape(-1, *rewards.shape[-2:]), strict=True
    )
    policies, totals = zip(*(by_matmul(*model, horizon) for model in models), strict=True)
    assert np.array_equal(np.ravel(policy), np.ravel(policies))
    assert np.ravel(total) == pytest.approx(np.mean(totals, axis=1), rel=1e-12)


@pytest.mark.benchmark(group="planning_dense")
@pytest.mark.parametrize("prepare", [ours, quantecon, pymdptoolbox, numpy])
def test_dense(benchmark, prepare):
    rng = np.random.default_rng(0)
    race(benchmark, prepare, rng.dirichlet(np.ones(100), size=(100, 4)), rng.random((100, 4)), 100)


@pytest.mark.benchmark(group="planning_sparse")
@pytest.mark.parametrize("prepare", [ours, quantecon_sparse], ids=["ours", "quantecon"])
def test_sparse(benchmark, prepare):
    rng, transitions = np.random.default_rng(0), np.zeros((716, 25, 716))
    for row in transitions.reshape(-1, 716):
        row[rng.choice(716, 12, replace=False)] = rng.dirichlet(np.ones(12))
    race(benchmark, prepare, transitions, rng.random((716, 25)), 20)


@pytest.mark.benchmark(group="planning_batch")
@pytest.mark.parametrize("prepare", [ours, quantecon_loop], ids=["ours", "quantecon"])
def test_batch(benchmark, prepare):
    rng = np.random.default_rng(0)
    race(benchmark, prepare, rng.dirichlet(np.ones(5), size=(10_000, 5, 2)), rng.random((10_000, 5, 2)), 5)
