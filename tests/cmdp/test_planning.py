from fractions import Fraction

import numpy as np
import pytest

import cmdp
from cmdp._jit.rows import Abreast, Dense, Large, Sparse, rows_of


@pytest.mark.parametrize(("n_states", "n_actions", "horizon"), [(1, 1, 1), (1, 3, 2), (4, 1, 3), (5, 3, 7)])
@pytest.mark.parametrize("reward", [0, 0.25])
def test_a_constant_reward_is_the_value_and_the_horizon_times_it_is_the_total(n_states, n_actions, horizon, reward):
    drawn = cmdp.random_mdp(n_states, n_actions, np.random.default_rng(0))
    mdp = cmdp.MDP(drawn.transitions, np.full((n_states, n_actions), reward))
    best = cmdp.plan(mdp, horizon)
    assert best.value == pytest.approx(reward)
    assert cmdp.total_reward(cmdp.evaluate(mdp, cmdp.uniform_policy(mdp, horizon)), horizon) == pytest.approx(
        reward * horizon
    )
    assert not best.policy.any()  # every action is tied, whatever rounding does to the sums


def test_ties_go_to_the_lowest_action_but_small_differences_count():
    for rewards, best in [([0.3, 0.1 + 0.2], 0), ([0.1 + 0.2, 0.3], 0), ([0.3, 0.3 + 1e-10], 1), ([1e-20, 2e-20], 1)]:
        assert cmdp.plan(cmdp.MDP(np.ones((1, 2, 1)), [rewards]), 1).policy[0, 0] == best


def test_a_huge_penalty_elsewhere_does_not_blur_a_choice():
    assert cmdp.plan(cmdp.MDP(np.ones((1, 3, 1)), [[-1e18, 1, 2]]), 4).policy.ravel().tolist() == [2] * 4


@pytest.mark.parametrize("elsewhere", [-1e10, 1e10, -1e300])
@pytest.mark.parametrize("n_states", [2, 9], ids=["dense", "sparse"])
def test_a_huge_total_in_a_state_that_is_never_reached_does_not_blur_a_choice(n_states, elsewhere):
    stay, rewards = np.eye(n_states), np.full((n_states, 2), elsewhere)
    rewards[0] = (0.4, 0.5)
    mdp = cmdp.MDP(stay[:, None].repeat(2, axis=1), rewards, stay[0])
    best = cmdp.plan(mdp, 50)
    assert best.policy[:, 0].tolist() == [1] * 50
    assert best.value == cmdp.evaluate(mdp, best.policy) == 0.5


def test_a_huge_penalty_that_can_be_avoided_does_not_blur_a_choice():
    mdp = cmdp.MDP([[[0, 1], [1, 0], [1, 0]], [[0, 1]] * 3], [[0, 0.4, 0.5], [-1e10] * 3], [1, 0])
    assert cmdp.plan(mdp, 50).policy[:, 0].tolist() == [2] * 50


def test_a_missing_action_is_never_chosen():
    mdp = cmdp.MDP(np.ones((1, 3, 1)), [[9, 1, 1]], available=[[False, True, True]])
    assert cmdp.plan(mdp, 2).policy.tolist() == [[1], [1]]
    assert cmdp.evaluate(mdp, cmdp.uniform_policy(mdp, 2)) == 1
    assert set(cmdp.random_policy(mdp, 50, np.random.default_rng(0)).ravel()) == {1, 2}
    with pytest.raises(cmdp.ModelError, match="does not have"):
        cmdp.evaluate(mdp, [[0]])


def test_fractions_give_an_exact_value():
    third = Fraction(1, 3)
    mdp = cmdp.MDP([[[1 - third, third]], [[0, 1]]], [[1], [0]], [1, 0])
    assert cmdp.evaluate(mdp, np.zeros((3, 2), dtype=int)) == Fraction(19, 27)
    assert cmdp.plan(mdp, 3, discount=0.5).value == Fraction(13, 27)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ([[0, 0, 2]], r"policy\[0, 2\] is 2"),
        ([[0, -1, 0]], r"policy\[0, 1\] is -1"),
        ([[0.0, 1.0, 0.0]], r"a policy is int\[horizon, 3\]"),
        (np.zeros((3, 4), dtype=int), r"a policy is int\[horizon, 3\]"),
        (np.zeros((0, 3), dtype=int), "horizon must be"),
        (np.full((1, 3, 2), 0.4), r"policy\[0, 0\] sums to 0.8"),
    ],
)
def test_a_bad_policy_is_refused(policy, message):
    with pytest.raises(cmdp.ModelError, match=message):
        cmdp.evaluate(cmdp.random_mdp(3, 2, np.random.default_rng(0)), policy)


@pytest.mark.parametrize(
    ("horizon", "discount", "message"),
    [(0, 1, "horizon"), (2.5, 1, "horizon"), (10**12, 1, "limit"), (2, 1.5, "discount"), (2, np.nan, "discount")],
)
def test_a_bad_horizon_or_discount_is_refused(horizon, discount, message):
    with pytest.raises(cmdp.ModelError, match=message):
        cmdp.plan(cmdp.MDP([[[1]]], [[1]]), horizon, discount)


@pytest.mark.parametrize("reward", [1e308, -1e308])
@pytest.mark.parametrize("n_states", [2, 9])  # dense and sparse
def test_an_overflowing_total_is_refused_even_in_a_state_that_is_never_reached(n_states, reward):
    stay = np.eye(n_states)
    with pytest.raises(cmdp.ModelError, match="overflows"):
        cmdp.plan(cmdp.MDP(stay[:, None], reward * stay[:, -1:], stay[0]), 4)


def ragged(n_contexts, n_states, n_actions, n_successors):
    """Rows with up to so many successors, missing actions, negative rewards, and a last action that copies another."""
    rng = np.random.default_rng(0)
    shape = (n_contexts, n_states, n_actions)
    transitions = np.eye(n_states)[rng.integers(n_states, size=(n_successors, *shape))].mean(axis=0)
    rewards, available = rng.normal(size=shape), rng.random(shape) < 0.7
    transitions[:, :, -1], rewards[:, :, -1], available[:, :, -1] = transitions[:, :, 0], rewards[:, :, 0], True
    return cmdp.CMDP(transitions, rewards, rng.dirichlet(np.ones(n_states), n_contexts), available)


@pytest.mark.parametrize(
    ("sizes", "form"),
    [
        ((2, 11, 3, 8), Dense),
        ((2, 40, 5, 4), Sparse),
        ((1003, 5, 3, 4), Abreast),
        ((8, 7, 2, 3), Abreast),
        ((9, 1, 1, 1), Abreast),
        ((9, 9, 2, 8), Dense),
        ((3, 8, 2, 1), Dense),
        ((2, 43, 40, 12), Large),
        ((3, 17, 4, 2), Sparse),
        ((1, 1, 1, 1), Dense),
    ],
)
def test_every_form_of_rows_plans_as_matrix_products_do(sizes, form):
    model = ragged(*sizes)
    assert type(rows_of(model)) is form
    best, totals = cmdp.plan(model, 4, discount=0.9), np.zeros(model.initial.shape)
    for step in (3, 2, 1, 0):
        worth = model.rewards + 0.9 * (model.transitions * totals[:, None, None]).sum(axis=-1)
        worth[~model.available] = -np.inf
        totals = worth.max(axis=-1)
        assert np.array_equal(best.policy[:, step], worth.argmax(axis=-1))
    assert best.value == pytest.approx((model.initial * totals).sum(axis=1) / 4, abs=1e-13)
    last = cmdp.plan(model[-1], 4, discount=0.9)
    assert (last.policy.tolist(), last.value) == (best.policy[-1].tolist(), pytest.approx(best.value[-1]))
    assert type(last.value) is float


def test_sparse_contexts_in_fractions_have_exact_values():
    rings = [np.roll(np.eye(9, dtype=int), turn, axis=1)[:, None].astype(object) for turn in (1, -1)]
    model = cmdp.CMDP(rings, np.arange(9)[:, None], np.eye(9)[0])
    assert type(rows_of(model)) is Sparse
    assert cmdp.plan(model, 3, discount=0.1).value.tolist() == [Fraction(12, 300), Fraction(87, 300)]


def test_contexts_abreast_in_fractions_have_exact_values():
    swap = np.array([[[0, 1]], [[1, 0]]], dtype=object)
    model = cmdp.CMDP([swap] * 9, [[[context], [1]] for context in range(9)], [1, 0])
    assert type(rows_of(model)) is Abreast
    assert cmdp.plan(model, 3).value.tolist() == [Fraction(2 * context + 1, 3) for context in range(9)]


@pytest.mark.parametrize("context", [0, 7, 8])
def test_an_overflow_in_any_context_abreast_is_refused(context):
    rewards = np.where(np.arange(9) == context, 1e308, 0).reshape(9, 1, 1)
    with pytest.raises(cmdp.ModelError, match="overflows"):
        cmdp.plan(cmdp.CMDP(np.ones((9, 1, 1, 1)), rewards), 3)


def test_the_limit_on_a_policy_counts_every_context():
    with pytest.raises(cmdp.ModelError, match="limit"):
        cmdp.plan(cmdp.CMDP(np.ones((1000, 1, 1, 1)), [[0]]), 10**6)


def test_each_context_is_valued_from_its_own_start():
    stays = np.eye(2)[:, None, :]
    model = cmdp.CMDP([stays, stays], [[1], [0]], initial=[[1, 0], [0.25, 0.75]])
    assert cmdp.plan(model, 3).value.tolist() == [1, 0.25]
