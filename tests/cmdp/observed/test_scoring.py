"""Plans and scores are kept from one episode to the next. No account may show it."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import cmdp
from cmdp import observed
from cmdp.observed import textbook
from cmdp.observed._loop import scoring
from cmdp.observed._loop.records import new_commitment
from tests.cmdp.observed.worlds import arms, textbook_account

SIZES = S, A, H = 4, 3, 5
RNG = np.random.default_rng(0)
MODELS = cmdp.CMDP(cmdp.random_cmdp(6, S, A, RNG).transitions, RNG.random((6, S, A)))
SMOOTH = observed.SmoothCMDP(np.linspace(0, 1, 6)[:, None], MODELS)
LINEAR = observed.LinearCMDP(RNG.dirichlet(np.full(6, 0.3), 7), MODELS)


def play(learner, world, n_episodes, *, certify=False):
    return observed.play(
        learner, world, np.random.default_rng(1), epsilon=0.1, max_episodes=n_episodes, certify=certify
    )


@pytest.mark.parametrize("world", [SMOOTH, LINEAR], ids=["cover", "kwik"])
def test_the_account_is_that_of_the_textbook_which_keeps_nothing(world, monkeypatch):
    cover = observed.cover_box(1, 1 / 6)
    model = textbook.CoverModel(cover, 30, S, A) if world is SMOOTH else textbook.KwikModel(6, 0.08, S, A)
    reference = textbook.Rmax(model, *SIZES)
    expected = textbook_account(reference, world, np.random.default_rng(1), epsilon=0.1, n_episodes=500)
    for room in (1, 200, scoring.MAX_CACHED):
        monkeypatch.setattr(scoring, "MAX_CACHED", room)
        if world is SMOOTH:
            learner = observed.rmax_on_cover(cover, 30, *SIZES)
        else:
            learner = observed.kwik_rmax(*SIZES, dimension=6, epsilon=0.1, delta=0.1, alpha=0.08)
        ledger = play(learner, world, 500)
        assert (ledger.mistakes, ledger.regret, ledger.escapes) == pytest.approx(expected, rel=1e-9)
        assert ledger.updates == model.n.sum()
        assert 50 < ledger.escapes < 450


def test_a_change_in_any_one_entry_of_a_policy_is_noticed():
    policies = []
    for entry in np.ndindex(H, S):
        policies += [np.zeros((H, S), dtype=int), np.zeros((H, S), dtype=int)]
        policies[-1][entry] = 1
    policies += list(np.random.default_rng(2).dirichlet(np.ones(A), (3, H, S)))  # alike in all but their weights
    mdp, turns = MODELS[0], iter(policies)
    learner = SimpleNamespace(policy=lambda _: next(turns), observe=lambda *_: None)
    world = observed.SmoothCMDP([[0]], cmdp.CMDP.of([mdp]))
    regret = sum(cmdp.plan(mdp, H).value - cmdp.evaluate(mdp, policy) for policy in policies)
    assert play(observed.plugged_learner(learner, *SIZES), world, len(policies)).regret == pytest.approx(regret)


def test_a_stale_plan_is_scored_as_it_is_played():
    learner = observed.rmax_on_cover(observed.cover_box(1, 1), 3, 1, 2, 1)
    world = observed.SmoothCMDP([[0]], arms([0, 1]))
    learner.planned_for[0] = 1  # This pretends that its blank plan was made with the state known.
    ledger = play(learner, world, 100, certify=True)
    assert (ledger.mistakes, ledger.final_gap) == (3 + 1, 1)


def test_a_ball_is_planned_for_only_when_it_has_another_known_state():
    learner = observed.rmax_on_cover(observed.cover_box(1, 1 / 6), 30, *SIZES)
    planner = Mock(capacity=0)
    play(learner._replace(planner=planner), SMOOTH, 2000)
    assert 3 <= planner.call_count <= 3 * S


def test_a_score_is_used_again_only_for_the_same_context_and_known_states():
    cache = scoring.new_scorer(0.1, 2, (H, S, A)).cache
    policy = new_commitment(S, A, H)
    cache.keep(0, 1, policy, scoring.Score(0.5, 0, 1))
    assert cache.holds(0, 1, policy)
    assert not cache.holds(0, 0, policy)
    policy.known[0] = 0
    assert not cache.holds(0, 1, policy)


def test_the_excess_is_the_gap_less_the_chance_of_escape():
    learner = observed.rmax_on_cover(observed.cover_box(1, 1), 100, 1, 2, 1)
    ledger = play(learner, observed.SmoothCMDP([[0.5]], arms([0.25, 1])), 5, certify=True)
    assert (ledger.excess, ledger.escapes, ledger.least_escape) == (0.75 - 1, 5, 1)
    assert (ledger.mistakes, ledger.regret, ledger.updates, ledger.final_gap) == (3, 2.25, 5, None)
