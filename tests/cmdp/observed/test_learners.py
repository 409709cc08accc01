import math
import tracemalloc

import numba
import numpy as np
import pytest
from sklearn.linear_model import Ridge

import cmdp
from cmdp import observed
from cmdp.observed.learners import kwik_regressor
from tests.cmdp.observed.worlds import arms

ONE_POINT = np.zeros((1, 1))
SMOOTH = {"dimension": 1, "epsilon": 0.25, "delta": 0.1, "lipschitz_transition": 0.25, "lipschitz_reward": 0.5}


def plain_rmax(n_samples, *sizes):
    return observed.rmax_on_cover(observed.cover_box(1, math.inf), n_samples, *sizes)


def play(learner, models, contexts=ONE_POINT, **options):
    options = {"epsilon": 0.5, "max_episodes": 10**6} | options
    return observed.play(learner, observed.SmoothCMDP(contexts, models), np.random.default_rng(0), **options)


def test_the_default_constants_are_the_papers():
    model = observed.cover_rmax(2, 2, 2, **SMOOTH).model
    assert (model.cover.size, model.n_samples) == (8, 58_611)
    assert (
        observed.cover_rmax(2, 2, 2, **SMOOTH | {"lipschitz_transition": 0, "lipschitz_reward": 0}).model.cover.size
        == 1
    )
    assert observed.kwik_rmax(2, 2, 2, dimension=2, epsilon=0.5, delta=0.1).model.alpha == pytest.approx(
        3.74e-6, rel=2e-3
    )


def test_the_table_is_frozen_for_the_episode_and_takes_the_least_tried_action():
    learner = plain_rmax(4, 1, 2, 2)
    ledger = play(learner, arms([0, 1]))
    # Each episode gives one action two samples: 0, 1, 0, 1. Then action 1 for ever.
    assert (ledger.mistakes, ledger.escapes, ledger.final_gap) == (2, 4, 0)
    assert ledger.curve.tolist() == [[1, 1], [2, 1], [4, 2], [5, 2]]


def test_a_run_that_stops_early_has_no_certificate_and_one_that_learned_wrongly_has_a_bad_one():
    assert play(plain_rmax(100, 1, 2, 1), arms([0, 1]), max_episodes=150).final_gap is None
    blind = play(plain_rmax(10, 1, 2, 1), arms([1, 0], [0, 1]), contexts=[[0], [1]])
    assert (blind.final_gap, blind.excess) == (1, 1)


def test_the_certificate_covers_contexts_that_a_random_order_has_not_shown():
    contexts = np.linspace(0, 1, 40)[:, None]
    for seed in range(20):
        learner = observed.rmax_on_cover(observed.cover_box(1, 1 / 80), 1, 1, 2, 1)
        world = observed.SmoothCMDP(contexts, arms(*[[0, 1]] * 40))
        ledger = observed.play(
            learner, world, np.random.default_rng(seed), epsilon=0.5, max_episodes=10**5, order="random"
        )
        assert (ledger.mistakes, ledger.final_gap) == (40, 0)


def test_going_on_after_the_certificate_adds_no_mistake():
    transitions = np.eye(2)[:, None].repeat(4, axis=1)
    transitions[0, 2] = (0, 1)  # Only action 2 leads to the state that pays.
    models = cmdp.CMDP([transitions], [[0] * 4, [1] * 4], [1, 0])
    short, long = (
        play(plain_rmax(20, 2, 4, 4), models, certify=certify, max_episodes=5000) for certify in (True, False)
    )
    assert (short.mistakes, short.escapes) == (long.mistakes, long.escapes)
    assert short.episodes < long.episodes == 5000


def test_stopping_half_way_changes_nothing():
    world = observed.SmoothCMDP(ONE_POINT, cmdp.random_cmdp(1, 4, 3, np.random.default_rng(0)))
    arrivals = []
    for lengths in ([50, 50], [100]):
        learner, rng = plain_rmax(1000, 4, 3, 5), np.random.default_rng(1)
        for length in lengths:
            observed.play(learner, world, rng, epsilon=0.1, max_episodes=length)
        arrivals.append(learner.model.arrivals)
    assert np.array_equal(*arrivals)


def test_pooled_estimates_approach_the_truth():
    models, learner = cmdp.random_cmdp(1, 4, 3, np.random.default_rng(0)), plain_rmax(20_000, 4, 3, 5)
    assert play(learner, models).final_gap < 0.01
    assert learner.planned_rows == pytest.approx(models[0].transitions, abs=0.025)  # 7 standard deviations
    assert learner.planned_rewards == pytest.approx(models[0].rewards, abs=0.025)


@pytest.mark.parametrize(
    "make",
    [
        lambda: observed.rmax_on_cover(observed.cover_box(2, 0.4), 6, 3, 2, 4),
        lambda: observed.kwik_rmax(3, 2, 4, dimension=2, epsilon=1, delta=1, alpha=1e-6),
    ],
    ids=["cover", "kwik"],
)
def test_preloading_is_learning_from_the_same_steps_one_at_a_time(make):
    rng, at_once, in_turn = np.random.default_rng(0), make(), make()
    for context in np.array([[0.2, 0.8], [0.9, 0.1]]):
        counts, means = rng.multinomial(6, [1 / 3] * 3, size=(3, 2)), rng.random((3, 2))
        observed.preload(at_once, context, counts, 6 * means)
        in_turn.model.focus(context)
        for (state, action, next_state), count in np.ndenumerate(counts):
            for _ in range(count):
                in_turn.model.update(state, action, next_state, means[state, action])
    for name in {"counts", "arrivals", "paid", "inverse", "sums"} & set(at_once.model._fields):
        assert getattr(at_once.model, name) == pytest.approx(getattr(in_turn.model, name))


def test_preloading_outdates_a_kept_plan():
    learner = plain_rmax(1, 1, 2, 1)
    for paid, best in [([1, 0], 0), ([0, 5], 1)]:
        observed.preload(learner, [0], [[[5], [5]]], [paid])
        learner.commit(np.zeros(1))
        assert learner.table[0, 0] == best


def test_a_huge_preload_at_a_vertex_keeps_its_digits():
    learner = observed.kwik_rmax(1, 1, 1, dimension=2, epsilon=1, delta=1)
    observed.preload(learner, [1, 0], [[[10**13]]], [[0]])
    assert learner.model.inverse[0, :, :, 0] == pytest.approx(np.diag([1 / (10**13 + 1), 1]), rel=1e-14, abs=0)


def test_a_gap_of_exactly_epsilon_is_set_aside():
    ledger = play(plain_rmax(5, 1, 2, 1), arms([0.5, 1]))
    assert (ledger.mistakes, ledger.marginal) == (0, 5)


def test_memory_does_not_grow_with_the_episodes():
    peaks = []
    for episodes in (10, 10**4, 10**6):  # the first run loads the compiled loop
        tracemalloc.start()
        play(plain_rmax(10**9, 1, 2, 1), arms([0, 1]), max_episodes=episodes)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 10_000


@numba.njit
def feed(model, contexts, outcomes, rewards):
    for step in range(len(contexts)):
        model.focus(contexts[step])
        model.update(0, 0, outcomes[step], rewards[step])


def test_a_million_rank_one_updates_match_a_direct_inverse_and_ridge_regression():
    rng, size = np.random.default_rng(0), 10**6
    contexts, outcomes, rewards = rng.dirichlet([5, 5, 0.5], size), rng.integers(4, size=size), rng.random(size)
    model = kwik_regressor(3, 4, alpha=1e-12)
    feed(model, contexts, outcomes, rewards)
    assert model.updates(0, 0) == size
    assert model.inverse[0, :, :, 0] == pytest.approx(np.linalg.inv(np.eye(3) + contexts.T @ contexts), rel=1e-8)
    ridge = Ridge(alpha=1, fit_intercept=False).fit(contexts, np.column_stack([np.eye(4)[outcomes], rewards]))
    query = np.array([0.1, 0.2, 0.7])
    model.focus(query)
    assert [model.estimate(0, 0, label)[0] for label in range(5)] == pytest.approx(ridge.predict([query])[0], rel=1e-7)


def test_a_known_context_can_become_unknown():
    model, answers = kwik_regressor(2, 2, alpha=0.665), []
    for context in ([0.25, 0.75], [0.75, 0.25]):
        model.focus(np.array(context))
        model.update(0, 0, 0, 0)
        model.focus(np.array([0.0, 1]))
        answers.append((model.knows(0, 0), model.squares[0, 0]))
    assert answers == [(True, pytest.approx(149 / 338)), (False, pytest.approx(89 / 200))]


def test_a_regression_with_no_outcomes_learns_the_one_certain_outcome():
    run = observed.regress([[1.0]], 0.3, np.random.default_rng(0), max_steps=100, coefficients=[2])
    assert (run.updates, run.finished) == (3, True)  # and then it shrinks each truth by 3/4
    assert (run.raw_error, run.projected_error, run.scalar_error) == pytest.approx((1 / 4, 0, 2 / 4))


@pytest.mark.parametrize(
    ("vector", "nearest"),
    [((0.6, 0.6, -0.2), (0.5, 0.5, 0)), ((0.9, 0.3, -0.2), (0.8, 0.2, 0)), ((0, 0), (0.5, 0.5)), ((1e20, 0), (1, 0))],
)
def test_projection(vector, nearest):
    assert observed.project_onto_simplex(vector) == pytest.approx(nearest)


def test_lipschitz_constants_are_measured():
    def mdp_at(context):
        return cmdp.MDP([[[context[0] / 4, 1 - context[0] / 4]]] * 2, [[context[1] / 10], [0]])

    assert observed.SmoothCMDP.of(mdp_at, [[0, 0], [1, 0], [0, 1]]).lipschitz_constants() == pytest.approx((0.5, 0.1))
    assert observed.SmoothCMDP([[0], [0]], arms([0], [1])).lipschitz_constants() == (0, math.inf)
    assert observed.SmoothCMDP(ONE_POINT, arms([0])).lipschitz_constants() == (0, 0)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: observed.cover_rmax(2, 2, 2, **SMOOTH | {"dimension": 10}), r"26\^10 = 141,167,095,653,376 points"),
        (lambda: observed.cover_box(10**6, 0.01), "about 1e4698970 points"),
        (lambda: observed.pack_box(30, 0.5), r"3\^30 = "),
        (lambda: observed.cover_rmax(50, 5, 2, **SMOOTH | {"dimension": 4}), "counts of 65,536 balls would need"),
        (lambda: observed.kwik_rmax(9, 9, 1, dimension=10**4, epsilon=1, delta=0.1), "regressors of this size"),
        (lambda: play(plain_rmax(1, 1, 2, 5), arms([0, 1]), max_episodes=10**12), "5,000,000,000,000 steps"),
        (lambda: observed.regress([[1]], 0.1, None, max_steps=10**12), "1,000,000,000,000 steps"),
        (lambda: play(plain_rmax(1, 1, 3, 1), arms([0, 1])), r"\(1, 3, 1\), and the CMDP has \(1, 2, 1\)"),
        (lambda: play(plain_rmax(1, 1, 2, 1), arms([0, 2])), r"rewards must lie in \[0, 1\]"),
        (lambda: play(plain_rmax(1, 1, 2, 1), arms([0, 1]), contexts=[[2]]), "outside"),
        (lambda: play(plain_rmax(1, 1, 2, 1), arms([0, 1]), order="hadamard"), "linear"),
        (lambda: play(plain_rmax(1, 1, 2, 1), arms([0, 1]), order="sorted"), "order must be"),
        (lambda: observed.LinearCMDP([[0.5, 0.6]], arms([0], [1])), "sums to 1.1"),
        (lambda: observed.cover_rmax(2, 2, 2, **SMOOTH | {"epsilon": 0}), "epsilon"),
        (lambda: observed.regress([[1]], math.nan, None, max_steps=1), "alpha"),
    ],
)
def test_what_is_too_large_or_does_not_fit_is_refused_at_once(attempt, message):
    with pytest.raises(cmdp.ModelError, match=message):
        attempt()
