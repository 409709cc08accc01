from collections import Counter

import numpy as np
import pytest
from scipy import stats

import cmdp
from cmdp.sampling import draw, thresholds
from tests.support import paths

LEVEL = 1e-9


def test_extreme_draws_land_on_possible_states():
    row = thresholds(np.array([0, *[0.1] * 10, 0, 0]))
    assert np.cumsum([0.1] * 10)[-1] < 1
    assert (draw(row, 0.0), draw(row, 1 - 2**-53)) == (1, 10)


def test_episodes_follow_the_law_that_enumeration_gives():
    rng = np.random.default_rng(0)
    mdp, policy = cmdp.random_mdp(4, 2, rng), rng.dirichlet(np.ones(2), size=(3, 4))
    episodes = cmdp.sample_episodes(mdp, policy, 200_000, rng)
    seen = Counter(map(tuple, np.hstack([episodes.states[:, :-1], episodes.actions]).tolist()))
    chances, counts = np.array([(chance, seen[*states, *actions]) for chance, states, actions in paths(mdp, policy)]).T
    assert counts.sum() == 200_000
    assert (
        min(stats.binom.cdf(counts, 200_000, chances).min(), stats.binom.sf(counts - 1, 200_000, chances).min()) > LEVEL
    )
    assert episodes.rewards[7, 2] == mdp.rewards[episodes.states[7, 2], episodes.actions[7, 2]]


def test_stopping_half_way_changes_nothing():
    mdp = cmdp.random_mdp(4, 2, np.random.default_rng(0))
    policy, rng = cmdp.uniform_policy(mdp, 3), np.random.default_rng(1)
    halves = [cmdp.sample_episodes(mdp, policy, 50, rng).states for _ in range(2)]
    assert np.array_equal(np.vstack(halves), cmdp.sample_episodes(mdp, policy, 100, np.random.default_rng(1)).states)


def test_a_pooled_model_weighs_each_context_by_its_samples():
    model = cmdp.CMDP([[[[1, 0]], [[1, 0]]], [[[0, 1]], [[1, 0]]]], [[[1], [0]], [[0], [0]]])
    pooled = cmdp.sample_model(model, [3, 1], np.random.default_rng(0))
    assert pooled.transitions[:, 0].tolist() == [[0.75, 0.25], [1, 0]]
    assert pooled.rewards[:, 0].tolist() == [0.75, 0]


def test_an_estimate_has_binomial_noise():
    mdp, rng = cmdp.MDP([[[0.3, 0.7]], [[1, 0]]], [[0.6], [0]]), np.random.default_rng(0)
    estimates = [cmdp.sample_model(mdp, 2, rng) for _ in range(2000)]
    assert stats.binomtest(sum(each.transitions[0, 0, 0] == 1 for each in estimates), 2000, 0.09).pvalue > LEVEL
    assert stats.binomtest(sum(each.rewards[0, 0] == 1 for each in estimates), 2000, 0.36).pvalue > LEVEL


@pytest.mark.parametrize(("reward", "n_samples"), [(2, 5), (0, 0), (0, -1), (0, 1.5), (0, [1, 2])])
def test_what_cannot_be_sampled_is_refused(reward, n_samples):
    with pytest.raises(cmdp.ModelError, match=r"rewards|n_samples"):
        cmdp.sample_model(cmdp.MDP([[[1]]], [[reward]]), n_samples, np.random.default_rng(0))
