"""What the proofs for observed contexts lean on, besides the claims themselves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import cmdp
from bounds import strategies
from bounds.papers.common.strategies import tables
from cmdp import observed
from cmdp.observed import textbook

SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
RADII = st.floats(0.1, 2)


@given(strategies.cover_runs() | strategies.kwik_runs(), st.integers(1, 4000), SEEDS)
def test_an_episodes_account_matches_the_planner_and_the_learner_is_optimistic(run, warm_up, rng):
    learner = run.learner()
    observed.play(learner, run.world, rng, epsilon=0.1, max_episodes=warm_up)
    learner.commit(run.world.contexts[0])
    mdp, table, known = run.world.mdps()[0], learner.table, learner.policy.known_states
    learner.replan(0)
    fresh = learner.plans[0, :, : mdp.n_states]
    assert np.array_equal(table[:, known], fresh[:, known])  # A plan that was kept is not stale.
    best = cmdp.plan(mdp, run.horizon).value
    gap, escape = best - cmdp.evaluate(mdp, table), mdp.initial @ cmdp.escape_probability(mdp, table, known)

    induced = cmdp.induced_mdp(mdp, known)
    row_error = np.abs(learner.planned_rows - induced.transitions).sum(axis=-1).max()
    reward_error = np.abs(learner.planned_rewards - induced.rewards).max()
    eta = reward_error + (run.horizon - 1) * row_error / 4  # The explicit form of Lemma 12.
    assert mdp.initial @ learner.induced.totals[: mdp.n_states] / run.horizon >= best - eta - 1e-12
    assert gap <= 2 * eta + escape + 1e-12

    ledger = observed.play(learner, run.world, rng, epsilon=0.123456, max_episodes=1)
    assert (ledger.escapes, ledger.excess, ledger.mistakes) == pytest.approx(
        (escape, gap - escape, int(gap > 0.123456))
    )


@given(st.integers(1, 4), RADII, SEEDS)
def test_contexts_in_one_ball_of_the_box_are_within_its_diameter(dimension, radius, rng):
    cover = observed.cover_box(dimension, radius)
    points = np.clip(rng.uniform(-0.2, 1.2, (200, dimension)), 0, 1)
    balls = np.array([cover.locate(point) for point in points])
    assert 0 <= balls.min() <= balls.max() < cover.size
    assert (pdist(points)[pdist(balls[:, None]) == 0] <= 2 * radius + 1e-9).all()
    assert cover.per_axis == 1 or np.sqrt(dimension) / (cover.per_axis - 1) > 2 * radius  # no coarser grid would do


@given(st.integers(1, 3), RADII)
def test_a_packing_of_the_box_is_spaced_and_has_no_room_for_another_row(dimension, radius):
    points = observed.pack_box(dimension, radius)
    assert 0 <= points.min() <= points.max() <= 1 < points.max() + radius
    assert (pdist(points) >= radius - 1e-9).all()


@given(st.integers(1, 4), st.integers(1, 40), RADII, SEEDS)
def test_a_maximal_packing_of_a_finite_set_covers_it(dimension, size, radius, rng):
    points = rng.normal(size=(size, dimension)).round(1)
    cover = observed.cover_points(points, radius)
    assert (pdist(cover.centres) >= radius - 1e-12).all()
    assert all(np.linalg.norm(point - cover.centres[cover.locate(point)]) < radius + 1e-12 for point in points)


@given(
    st.integers(1, 6).flatmap(lambda size: st.tuples(tables(st.floats(-2, 2), size), strategies.distributions(size)))
)
def test_projection_is_nearest_and_costs_at_most_the_missing_mass(pair):
    vector, truth = pair
    nearest = observed.project_onto_simplex(vector)
    assert nearest == pytest.approx(textbook.nearest_distribution(vector), abs=1e-12)
    assert nearest.min() >= 0
    assert nearest.sum() == pytest.approx(1)
    assert ((np.eye(len(vector)) - nearest) @ (vector - nearest) <= 1e-12).all()  # no vertex lies in a better direction
    assert np.abs(nearest - truth).sum() <= np.abs(vector - truth).sum() + abs(vector.sum() - 1) + 1e-12
