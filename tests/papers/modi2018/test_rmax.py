"""The checks of Lemma 5 and Theorem 4, and those that Theorem 10 shares with them, notice wrong code."""

import math
from dataclasses import replace

import numpy as np
import pytest
import sympy

import bounds
import cmdp
from bounds.core.symbolic.formulas import value_of
from bounds.papers.common.letters import N, epsilon
from bounds.papers.modi2018.kwik import theorem10
from bounds.papers.modi2018.rmax import theorem4
from bounds.papers.modi2018.rmax.hard_mdps import arms
from cmdp import observed
from examples import python_parts
from tests.faults.catalogue import ONE_NORM
from tests.papers.modi2018.cases import assert_doubted, only, run_case, spoil_result
from tests.support import ROOT, SourceCopy

LEARNERS = ["lemma5.explicit", "theorem4.explicit", "theorem10.explicit", "theorem10.elliptical"]


def test_fifty_arms_cost_the_mistakes_that_were_computed_elsewhere():
    assert run_case("theorem4.explicit", "count", "fifty arms").empirical == 44_247


def test_the_bound_has_the_value_that_was_computed_elsewhere():
    value = value_of(theorem4.EXPLICIT.count.bound, N=8, S=2, A=2, H=2, epsilon=0.25, delta=0.1)
    assert value == pytest.approx(26304700.86, abs=5e-3)


def test_the_papers_derivation_comes_to_what_its_lemmas_give():
    at = {"S": 5, "A": 7, "H": 11, "N": 13, "epsilon": 0.3, "delta": 0.2}
    samples = 128 * math.log(2**5 * 5 * 7 * 13 / 0.2) * 11**2 / 0.3**2
    in_one_ball = samples * 5 * 7 * math.log(13 / 0.2) / 0.3
    assert value_of(theorem4.FROM_THE_LEMMAS, **at) == pytest.approx(13 * in_one_ball)


@pytest.mark.parametrize("wrong", [epsilon, 1 / sympy.sqrt(N), sympy.Rational(1, 2)])
def test_a_derivation_that_loses_a_factor_does_not_hold(wrong):
    step = theorem4.derivation
    spoiled = replace(step, id="spoiled", statement=replace(step.statement, at_most=step.statement.bound * wrong))
    assert bounds.verify(spoiled, workers=1)["spoiled"].verdict == "undecided"


@pytest.mark.parametrize("rewards", [[0, 1], [0.1, 0.9]], ids=["run once", "sampled"])
def test_a_count_with_no_certificate_is_vacuous_unless_the_run_outlasts_the_bound(rewards):
    cut_short = replace(theorem4.one_context(arms(rewards)[0], 1, 0.5), max_episodes=100)
    for part in (theorem4.count, theorem4.invariant, theorem4.certificate):
        assert bounds.check(part, cut_short).verdict == "vacuous"
    assert bounds.check(theorem4.count.variant("small", at_most=60), cut_short).verdict == "holds"


def test_a_case_in_which_no_policy_is_a_mistake_is_vacuous():
    assert bounds.check(theorem4.count, theorem4.one_context(arms([0.4, 0.6])[0], 1, 0.5)).verdict == "vacuous"


def test_a_cmdp_that_is_steeper_than_declared_is_inapplicable():
    result = bounds.check(theorem4.count, replace(theorem4.DRIFTING, lipschitz_reward=0.4))
    assert result.verdict == "inapplicable"
    assert "slope_r = 0.5" in result.reason


def with_one_sample(learner):
    return learner._replace(model=learner.model._replace(n_samples=1))


def ignoring_the_context(learner):
    return learner._replace(model=learner.model._replace(cover=learner.model.cover._replace(per_axis=1)))


@pytest.mark.parametrize(("spoil", "case"), [(with_one_sample, "noisy arms"), (ignoring_the_context, "each corner")])
def test_a_wrong_cover_rmax_is_refuted_by_all_three_checks(spoil, case, monkeypatch):
    spoil_result(monkeypatch, observed, "cover_rmax", spoil)
    (claim,) = bounds.verify(only("theorem4.explicit", case), workers=1).claims
    assert {each.part for each in claim.cases if each.verdict == "refuted"} == {"count", "invariant", "certificate"}


@pytest.mark.parametrize(
    ("id", "builder"),
    [("lemma5.explicit", "rmax_on_cover"), ("theorem4.explicit", "cover_rmax"), ("theorem10.explicit", "kwik_rmax")],
)
def test_a_learner_that_plans_with_a_discount_is_refuted_at_a_long_horizon(id, builder, monkeypatch):
    def discounting(learner):
        return learner._replace(induced=learner.induced._replace(discount=0.99))

    spoil_result(monkeypatch, observed, builder, discounting)
    assert run_case(id, "count", "a long wait, H = 2000").verdict == "refuted"
    final_gap = run_case(id, "certificate", "a long wait, H = 2000")
    assert final_gap.verdict == "refuted"
    assert final_gap.empirical > 0.55


def test_a_learner_that_trusts_three_samples_of_a_transition_is_refuted(monkeypatch):
    def hasty(learner):
        return learner._replace(model=learner.model._replace(n_samples=3))

    spoil_result(monkeypatch, observed, "cover_rmax", hasty)
    assert run_case("theorem4.explicit", "certificate", "noisy doors").verdict == "refuted"


@pytest.mark.parametrize("samples_left", [0, 7, 10**6])
def test_a_preloaded_learner_takes_only_the_samples_that_are_left(samples_left):
    """Each of the two contexts has one wrong arm, which is pulled until it is known."""
    bases = arms([1, 0], [0, 1])
    world = observed.SmoothCMDP([[0], [1]], bases)
    pooled = theorem4.CoverRun(world=world, horizon=1, epsilon=0.9, delta=0.5, lipschitz_reward=1)
    linear = theorem10.run_on(bases, np.eye(2), horizon=1, epsilon=0.9, alpha=0.0101)
    for run, needed in ((pooled, theorem4.samples_of(pooled, balls=5)), (linear, 99)):
        measured = replace(run, samples_left=samples_left).mistakes(np.random.default_rng(0))
        assert measured.value == 2 * min(samples_left, needed)


def test_a_plugged_in_learner_is_not_preloaded():
    run = replace(theorem4.one_context(arms([1, 0])[0], 1, 0.5), samples_left=3, episodes=10)
    with pytest.raises(bounds.InputError, match="cannot preload a plug-in"):
        bounds.check(theorem4.count, run, use={"smooth_learner": python_parts.CoverRmax})


# The slips below stay within every bound. Each must be noticed by a case that knows its answer.


@pytest.mark.parametrize("id", LEARNERS)
@pytest.mark.parametrize(("part", "field"), [("invariant", "excess"), ("certificate", "final_gap")])
def test_an_account_that_always_says_zero(id, part, field, monkeypatch):
    spoil_result(monkeypatch, observed, "play", lambda ledger: replace(ledger, **{field: 0.0}))
    assert_doubted(id, part, "a near tie")


@pytest.mark.parametrize("id", LEARNERS)
def test_mistakes_counted_above_too_high_a_threshold(id, monkeypatch):
    right = observed.play
    monkeypatch.setattr(observed, "play", lambda *given, epsilon, **rest: right(*given, epsilon=1.1 * epsilon, **rest))
    assert_doubted(id, "count", "two doors")


def test_an_m_without_the_square_of_the_horizon(monkeypatch):
    def hasty(learner):
        samples = math.ceil(learner.model.n_samples / len(learner.table) ** 2)
        return learner._replace(model=learner.model._replace(n_samples=samples))

    spoil_result(monkeypatch, observed, "cover_rmax", hasty)
    assert_doubted("theorem4.explicit", "count", "two doors")


def first_transitions(world):
    models = world.models
    return replace(world, models=cmdp.CMDP(models.transitions[[0] * len(models)], models.rewards, models.initial))


@pytest.mark.parametrize(
    ("where", "change"),
    [
        (("theorem4.explicit", "count", "two doors"), first_transitions),
        (("theorem10.explicit", "invariant", "a trickle"), first_transitions),
        (("theorem10.explicit", "invariant", "a trickle"), lambda world: replace(world, contexts=[[0.25, 0.75]])),
    ],
    ids=["one context's transitions", "one base's transitions", "weights reversed"],
)
def test_episodes_in_the_wrong_mdp(where, change, monkeypatch):
    right = observed.play
    monkeypatch.setattr(observed, "play", lambda who, world, *rest, **named: right(who, change(world), *rest, **named))
    assert_doubted(*where)


def test_a_persistent_adversary_that_only_cycles(monkeypatch):
    right = observed.play
    monkeypatch.setattr(observed, "play", lambda *given, **named: right(*given, **named | {"order": "cyclic"}))
    assert_doubted("theorem4.explicit", "certificate", "two ends of one ball")


def in_an_edited_copy(folder, edits, cases):
    """The verdicts of these cases in a copy of the source with these edits, none of which bears on another's case."""
    copy = SourceCopy(folder)
    for edit in edits:
        copy.edit(*edit)
    script = (
        f"import sys; sys.path.append({str(ROOT)!r}); from tests.papers.modi2018.cases import run_case; "
        f"print(*(run_case(*case).verdict for case in {cases!r}))"
    )
    ran = copy.python("-c", script)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.split()


@pytest.mark.slow
def test_slips_in_the_compiled_loop_miss_a_closed_form(tmp_path):
    edits = [
        ("cmdp/observed/_loop/rmax.py", "where(known, reward, 1.0)", "where(known, reward, 0.9)"),
        ("cmdp/observed/_loop/scoring.py", "* later[_ESCAPE, target]", "* later[_ESCAPE, target] * 1.5"),
    ]
    cases = [("lemma5.explicit", "certificate", "a toll"), ("lemma5.explicit", "invariant", "a trickle")]
    assert in_an_edited_copy(tmp_path, edits, cases) == ["undecided", "undecided"]


@pytest.mark.slow
def test_faults_in_the_compiled_loop_are_refuted(tmp_path):
    """Algorithm 2's line 7 as printed, Algorithm 3's 1-norm as printed, and rows that are not projected."""
    edits = [
        ("cmdp/observed/_loop/pooled.py", "state, action] >= self.n_samples", "state, action] < self.n_samples"),
        ("cmdp/observed/_loop/kwik.py", *ONE_NORM),
        ("cmdp/observed/_loop/kwik.py", "        project(chances)\n", ""),
    ]
    cases = [
        ("theorem4.explicit", "count", "fifty arms"),
        ("theorem9.count.explicit", "", "the adversary, d = 4"),
        ("theorem10.explicit", "rows", "two doors"),
    ]
    assert in_an_edited_copy(tmp_path, edits, cases) == ["refuted"] * 3
