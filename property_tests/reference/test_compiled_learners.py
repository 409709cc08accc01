"""The compiled learners do what their NumPy references do, episode by episode, on the same random numbers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmdp import observed
from cmdp.observed import textbook
from cmdp.observed.optimistic import OptimisticLinear
from tests.cmdp.observed.worlds import random_models, textbook_episode

SIZES = st.tuples(st.integers(1, 4), st.integers(1, 3), st.integers(1, 5))  # States, actions and the horizon.
SEEDS = st.integers(0, 2**32)
CONCENTRATIONS = st.sampled_from([0.05, 1])
N_EPISODES = 40
FEW = settings(max_examples=settings.default.max_examples // 2)


def assert_alike(compiled, reference, world, seed):
    ours, theirs = np.random.default_rng(seed), np.random.default_rng(seed)
    mdps = world.mdps()
    for episode in range(N_EPISODES):
        index = episode % len(mdps)
        policy, gap, escape = textbook_episode(reference, world.contexts[index], mdps[index], theirs)
        ledger = observed.play(compiled, only(world, index), ours, epsilon=0.1, max_episodes=1, certify=False)
        assert np.array_equal(compiled.table, policy)
        assert np.array_equal(compiled.policy.known_states, reference.known)
        assert np.array_equal(compiled.model.counts, reference.model.n)
        assert (ledger.regret, ledger.escapes) == pytest.approx((gap, escape), abs=1e-12)


def only(world, index):
    """The world with this one context."""
    if isinstance(world, observed.LinearCMDP):
        return replace(world, contexts=world.contexts[[index]])
    return observed.SmoothCMDP.of(lambda _: world.models[index], world.contexts[[index]])


@FEW
@given(SIZES, st.integers(1, 2), st.floats(0.3, 1), st.integers(1, 4), CONCENTRATIONS, SEEDS)
def test_cover_rmax(sizes, dimension, radius, m, concentration, seed):
    rng = np.random.default_rng(seed)
    world = observed.SmoothCMDP(rng.random((3, dimension)), random_models(3, *sizes[:2], rng, concentration))
    cover = observed.cover_box(dimension, radius)
    reference = textbook.Rmax(textbook.CoverModel(cover, m, *sizes[:2]), *sizes)
    assert_alike(observed.rmax_on_cover(cover, m, *sizes), reference, world, seed)


@FEW
@given(SIZES, st.integers(1, 3), CONCENTRATIONS, SEEDS)
def test_kwik_rmax(sizes, dimension, concentration, seed):
    rng = np.random.default_rng(seed)
    contexts = rng.dirichlet(np.ones(dimension), 5)
    world = observed.LinearCMDP(contexts, random_models(dimension, *sizes[:2], rng, concentration))
    alpha = rng.uniform(0.1, 0.5)  # At a round number, rounding would decide whether 1/(1 + n) is known.
    reference = textbook.Rmax(textbook.KwikModel(dimension, alpha, *sizes[:2]), *sizes)
    compiled = observed.kwik_rmax(*sizes, dimension=dimension, epsilon=1, delta=1, alpha=alpha)
    assert_alike(compiled, reference, world, seed)


@FEW
@given(SIZES, st.integers(1, 3), st.sampled_from([1, 30]), SEEDS)
def test_the_optimistic_learner(sizes, dimension, length, seed):
    """Some episodes are `length` times the horizon, so that the radii fall below the range of the values."""
    rng = np.random.default_rng(seed)
    world = observed.LinearCMDP(rng.dirichlet(np.ones(dimension), 8), random_models(dimension, *sizes[:2], rng))
    available = rng.random(sizes[:2]) < 0.8
    available[:, -1] = True
    settings = {"dimension": dimension, "delta": 0.5, "available": available}
    compiled, reference = observed.optimistic_linear(*sizes, **settings), OptimisticLinear(*sizes, **settings)
    for context, mdp in zip(world.contexts, world.mdps(), strict=True):
        ours, theirs = compiled.plan(context), reference.plan(context)
        assert np.array_equal(ours.policy, theirs.policy)
        assert ours.upper == pytest.approx(theirs.upper, abs=1e-10)
        assert ours.lower == pytest.approx(theirs.lower, abs=1e-10)
        episode = textbook.roll_out(mdp, np.tile(theirs.policy, (length, 1)), rng)
        compiled.observe(context, *episode)
        reference.observe(context, *episode)


@pytest.mark.parametrize("n_states", [8, 9, 17])
def test_states_that_fill_a_block_of_lanes_or_more(n_states):
    sizes = (n_states, 2, 6)
    test_cover_rmax.hypothesis.inner_test(sizes, dimension=1, radius=1, m=2, concentration=1, seed=0)
    test_kwik_rmax.hypothesis.inner_test(sizes, dimension=2, concentration=1, seed=0)
    test_the_optimistic_learner.hypothesis.inner_test(sizes, dimension=2, length=300, seed=0)


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        ("nearest_distribution", lambda vector: vector),
        ("first_best", lambda action_values: action_values.shape[1] - 1 - action_values[:, ::-1].argmax(axis=1)),
    ],
    ids=["no projection", "ties to the highest action"],
)
def test_a_slip_on_one_side_is_noticed(name, slip, monkeypatch):
    monkeypatch.setattr(textbook, name, slip)
    with pytest.raises(AssertionError):  # noqa: PT012
        for seed in range(10):
            test_kwik_rmax.hypothesis.inner_test((3, 2, 5), 2, 1, seed)
