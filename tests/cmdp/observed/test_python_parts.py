"""Plain-Python learners, planners and regressors in the compiled loops."""

import itertools
import math
import pickle
import traceback
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest

import cmdp
from cmdp import observed
from cmdp._jit.lanes import padded
from cmdp.observed import textbook
from cmdp.observed._loop import python_learner
from tests.cmdp.observed.worlds import arms
from tests.support import value_by_enumeration

SIZES = S, A, H = 3, 2, 4
MODELS = cmdp.random_cmdp(2, S, A, np.random.default_rng(0))
SMOOTH = observed.SmoothCMDP([[0], [1]], MODELS)
LINEAR = observed.LinearCMDP([[1, 0], [0.3, 0.7], [0, 1]], MODELS)
MIXED = np.random.default_rng(1).dirichlet(np.ones(A), (H, S))
BASES = {"distributions_of_bases": [[0.2, 0.3, 0.5], [0.9, 0.1, 0]]}


def play(learner, world=SMOOTH, **options):
    return observed.play(learner, world, np.random.default_rng(0), **{"epsilon": 0.05, "max_episodes": 300} | options)


def regress(make, **options):
    options = BASES | {"max_steps": 500} | options
    return observed.regress(LINEAR.contexts, 0.05, np.random.default_rng(0), regressor=make, **options)


def cover():
    return observed.rmax_on_cover(observed.cover_box(1, 0.25), 10, *SIZES)


def kwik():
    return observed.kwik_rmax(*SIZES, dimension=2, epsilon=0.5, delta=0.1, alpha=0.1)


def learner(policy, observe=lambda *_: None, sizes=SIZES):
    return observed.plugged_learner(SimpleNamespace(policy=policy, observe=observe), *sizes)


def regressor(predict):
    return lambda *_: SimpleNamespace(predict=predict, update=lambda *_: None)


def assert_same(first, second, but=()):
    for name, value in asdict(first).items():
        assert name in but or getattr(second, name) == pytest.approx(value), name


def scribble(*arrays):
    for array in arrays:
        assert array.base is None
        array[...] = -7


def planner(transitions, rewards, horizon):
    policy = cmdp.plan(cmdp.MDP(transitions, rewards), horizon).policy
    scribble(transitions, rewards)
    return policy


class Ridge:
    def __init__(self, dimension, n_states, alpha):
        self.gram, self.sums, self.alpha = np.eye(dimension), np.zeros((dimension, n_states)), alpha

    def predict(self, context):
        weights = np.linalg.solve(self.gram, context)
        scribble(context)
        return weights @ self.sums if np.linalg.norm(weights) <= self.alpha else None

    def update(self, context, next_state):
        assert self.predict(context.copy()) is None
        self.gram += np.outer(context, context)
        self.sums[:, next_state] += context
        scribble(context)


def test_a_plugged_in_copy_of_rmax_gets_the_same_account_whatever_it_does_to_its_arguments():
    inner = textbook.Rmax(textbook.CoverModel(observed.cover_box(1, 0.25), 10, S, A), *SIZES)
    answers = []

    def policy(context):
        answers.append(inner.policy(context))
        scribble(context)
        return answers[-1]

    def observe(*episode):
        inner.observe(*episode)
        scribble(*episode, answers.pop())

    ledger, built_in = play(learner(policy, observe)), play(cover(), certify=False)
    assert_same(ledger, built_in, but={"escapes", "least_escape", "excess", "updates"})
    assert (ledger.escapes, ledger.updates, ledger.final_gap, ledger.episodes) == (0, 0, None, 300)
    assert ledger.mistakes > 0
    assert built_in.updates == 2 * S * A * 10


def test_a_stochastic_policy_is_audited_exactly_and_sampled_from():
    seen = np.zeros(MIXED.shape)

    def observe(_, states, actions, __):
        seen[range(H), states[:-1], actions] += 1

    ledger = play(learner(lambda _: MIXED, observe), max_episodes=8192)
    gaps = [cmdp.plan(mdp, H).value - value_by_enumeration(mdp, MIXED) for mdp in MODELS]
    assert ledger.regret_curve == pytest.approx([gaps[0], *(sum(gaps) * 2 ** np.arange(13))])
    assert ledger.regret == ledger.regret_curve[-1]
    visits = seen.sum(axis=2, keepdims=True)
    assert (np.abs(seen - visits * MIXED) <= 3 * np.sqrt(visits)).all()  # Hoeffding: 3e-8 for each


@pytest.mark.parametrize("order", ["persistent", "hadamard"])
def test_an_adversary_stays_with_a_context_while_a_plugged_in_learner_errs(order):
    shown, choices = [], iter([0, 0, 1, 1, 0, 1])
    who = learner(lambda _: [[next(choices)]], lambda context, *_: shown.append(context[1]), (1, 2, 1))
    ledger = play(who, observed.LinearCMDP(np.eye(2), arms([0, 1], [1, 0])), order=order, max_episodes=6)
    assert (shown, ledger.mistakes) == ([0, 0, 0, 1, 1, 0], 3)


@pytest.mark.parametrize(("make", "world"), [(cover, SMOOTH), (kwik, LINEAR)])
def test_a_plugged_in_planner_gets_the_same_account(make, world):
    ledger = play(observed.with_planner(make(), planner), world)
    assert_same(ledger, play(make(), world))
    assert ledger.final_gap is not None


@pytest.mark.parametrize(("room", "held"), [(2, True), (1, False)])
def test_a_planner_that_wavers_is_held_to_its_answers_or_gets_no_certificate(room, held, monkeypatch):
    monkeypatch.setattr(python_learner, "MAX_PLANS", room)
    calls, world = itertools.count(), observed.LinearCMDP(np.eye(2), arms([0, 1], [1, 0]))
    built_in = observed.kwik_rmax(1, 2, 1, dimension=2, epsilon=0.5, delta=0.1, alpha=0.1)
    who = observed.with_planner(built_in, lambda *_: [[next(calls) % 3 % 2]])
    assert (play(who, world).final_gap is not None) == held
    before = next(calls)
    play(who, world, certify=False)
    assert next(calls) - before - 1 == (0 if held else 300)


def test_a_stochastic_plan_is_played_as_such():
    gaps = [cmdp.plan(mdp, H).value - value_by_enumeration(mdp, MIXED) for mdp in MODELS]
    assert play(observed.with_planner(cover(), lambda *_: MIXED)).final_gap == pytest.approx(max(gaps))


@pytest.mark.slow  # It compiles a loop of its own.
@pytest.mark.parametrize("order", ["persistent", "hadamard"])
def test_a_plugged_in_regressor_gets_the_same_account_but_no_certificate(order):
    ledger = play(observed.with_regressor(kwik(), Ridge), LINEAR, order=order)
    assert_same(ledger, play(kwik(), LINEAR, order=order, certify=False))
    alone, built_in = regress(Ridge, order=order), regress(None, order=order)
    assert_same(alone, built_in, but={"steps", "predictions", "finished"})
    assert (alone.steps, alone.updates + alone.predictions, alone.finished, built_in.finished) == (
        500,
        500,
        False,
        True,
    )


class KnowsAfterTwo:
    def __init__(self, *_):
        self.seen = 0

    def predict(self, context):
        return np.array([2.0, 0.0]) if self.seen >= 2 else None

    def update(self, context, next_state):
        self.seen += 1


def test_a_plugged_in_regressor_is_told_and_counted_only_while_it_does_not_know():
    learner = observed.kwik_rmax(2, 1, 1, dimension=1, epsilon=1, delta=1, alpha=0.3)
    model, chances = observed.with_regressor(learner, KnowsAfterTwo).model, padded(2, 2)
    model.focus(np.ones(1))
    for _ in range(5):
        model.update(1, 0, 1, 1.0)
    assert (model.transitions.counts.tolist(), model.rewards.counts.tolist()) == ([[0], [2]], [[0], [3]])
    assert model.updates(1, 0) == 3  # the reward's regressor needs 1/(1 + n) <= alpha
    assert (model.predict(0, 0, chances)[1], chances[:, 1].tolist()) == (pytest.approx(3 / 4), [1, 0])


def test_a_raw_estimate_need_not_be_a_distribution():
    made = regress(regressor(lambda _: [1e20, 0, -3]))
    assert (made.updates, made.raw_error, made.projected_error) == (0, 1e20, pytest.approx(1.6))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, r"int\[4, 3\] or float\[4, 3, 2\], not None"),
        (np.zeros((S, H), dtype=int), r"not int64\[3, 4\]"),
        (np.zeros((H, S)), r"not float64\[4, 3\]"),
        ([[0], [0, 1]], "rectangular"),
        (np.full((H, S), A), r"policy\[0, 0\] is 2; the actions are 0 to 1"),
        (np.full((H, S), -1), "is -1"),
        (MIXED * math.nan, "nan"),
        (MIXED / 2, "sums to 0.5"),
        (np.full(MIXED.shape, "a"), "real numbers"),
    ],
)
def test_a_bad_policy_is_refused(answer, message):
    def culprit(*_):
        return answer

    for who in (learner(culprit), observed.with_planner(cover(), culprit)):
        with pytest.raises(observed.PartError, match=f"culprit.*{message}") as caught:
            play(who)
        assert caught.value.function is culprit
        assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: regress(regressor(lambda _: np.ones(2))), r"float\[3\], not of shape \[2\]"),
        (lambda: regress(regressor(lambda _: 0.5)), r"not of shape \[\]"),
        (lambda: regress(regressor(lambda _: np.array([0, math.nan, 1]))), r"prediction\[1\] is nan"),
        (lambda: regress(regressor(lambda _: "unknown")), "real numbers"),
        (lambda: regress(regressor(None)), "`predict`"),
        (lambda: regress(3), "callable"),
        (lambda: observed.with_planner(cover(), 3), "callable"),
        (lambda: learner(len, observe=None), "`observe`"),
    ],
)
def test_a_bad_prediction_or_a_missing_method_is_refused(attempt, message):
    with pytest.raises(observed.PartError, match=message):
        attempt()


def test_an_error_keeps_its_function_in_another_process():
    assert pickle.loads(pickle.dumps(observed.PartError("wrong", planner))).function is planner


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt, SystemExit, StopIteration, cmdp.ModelError])
@pytest.mark.parametrize(
    "attempt",
    [
        lambda fail: play(learner(fail)),
        lambda fail: play(learner(lambda _: MIXED, fail)),
        lambda fail: play(observed.with_planner(cover(), fail)),
        pytest.param(
            lambda fail: play(observed.with_regressor(kwik(), regressor(fail)), LINEAR, order="hadamard"),
            marks=pytest.mark.slow,
        ),
        lambda fail: regress(regressor(fail)),
    ],
)
def test_a_parts_own_exception_reaches_the_caller(attempt, kind):
    def fail(*_):
        raise kind("mine")

    with pytest.raises(kind, match=r"^mine$") as caught:
        attempt(fail)
    assert traceback.extract_tb(caught.tb)[-1].name == "fail"
