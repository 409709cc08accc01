"""Episodes under a fixed policy. The model and the peer's chain are built, and used once, before the clock starts."""

import numpy as np
import pytest
from scipy import stats

import cmdp

N_STATES, N_ACTIONS, HORIZON, N_EPISODES = 100, 4, 100, 10_000


def ours(mdp, actions, rng):
    policy = np.tile(actions, (HORIZON, 1))
    return lambda: cmdp.sample_episodes(mdp, policy, N_EPISODES, rng).states


def quantecon(mdp, actions, rng):
    chain = pytest.importorskip("quantecon").MarkovChain(mdp.transitions[np.arange(N_STATES), actions])
    return lambda: chain.simulate(HORIZON + 1, num_reps=N_EPISODES, random_state=rng)


@pytest.mark.benchmark(group="sampling")
@pytest.mark.parametrize("prepare", [ours, quantecon])
def test_sampling(benchmark, prepare):
    rng = np.random.default_rng(0)
    drawn, actions = cmdp.random_mdp(N_STATES, N_ACTIONS, rng), rng.integers(N_ACTIONS, size=N_STATES)
    sample = prepare(cmdp.MDP(drawn.transitions, drawn.rewards), actions, rng)
    states = sample()
    benchmark(sample)

    # The two use their draws differently, so what must be equal is the law.
    assert states.shape == (N_EPISODES, HORIZON + 1)
    counts = np.zeros((N_STATES, N_STATES))
    np.add.at(counts, (states[:, :-1], states[:, 1:]), 1)
    law = stats.binom(counts.sum(axis=1, keepdims=True), drawn.transitions[np.arange(N_STATES), actions])
    assert min(law.cdf(counts).min(), law.sf(counts - 1).min()) > 1e-11
