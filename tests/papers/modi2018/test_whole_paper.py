"""What holds for all the paper's claims: their verdicts, their tightness, and that each can be refuted."""

import json

import numpy as np
import pytest
import sympy
from hypothesis import Phase, find, settings

import bounds
import cmdp
from bounds import strategies
from bounds.papers.modi2018.paper import PAPER
from bounds.papers.modi2018.rmax.runs import Run
from tests.papers.modi2018.cases import baseline, published

# The best known share of each bound, from instances that were worked out apart from this code.
TIGHT = {
    "modi.claim8.printed": 1,
    "modi.claim8.explicit": 1,
    "modi.corollary14.printed": 1,
    "modi.lemma5.explicit": 0.99,
    "modi.lemma12.printed": 1,
    "modi.lemma12.explicit": 1,
    "modi.lemma13.printed": 1,
    "modi.lemma15.printed": 0.31,
    "modi.lemma15.explicit": 0.83,
    "modi.theorem4.explicit": 0.27,
    "modi.theorem6.explicit": 0.55,
    "modi.theorem9.count.explicit": 0.90,
    "modi.theorem9.count.elliptical": 0.37,
    "modi.theorem9.accuracy.explicit": 0.63,
    "modi.theorem9.accuracy.elliptical": 0.64,
    "modi.theorem10.explicit": 0.35,
}
LEMMAS = ["modi.claim8", "modi.corollary14", "modi.lemma12", "modi.lemma13", "modi.lemma15"]


def test_all_but_three_claims_are_expected_to_hold():
    others = {part.id: part.expected for part in PAPER.claims if part.expected != "holds"}
    assert others == {
        "modi.theorem9.accuracy.printed": "undecided",
        "modi.theorem10.printed": "undecided",
        "modi.theorem16.printed": "refuted",
    }


@pytest.mark.parametrize("id", TIGHT)
def test_the_known_tightness_is_reached(id):
    assert 0.98 * TIGHT[id] <= baseline()[id]["tightness"] <= 1


@pytest.mark.parametrize(
    ("id", "variable", "exponent"),
    [
        ("modi.theorem4.printed", "1/epsilon", 3),
        ("modi.theorem6.printed", "1/epsilon", 2),
        ("modi.theorem6.explicit", "N", 1),
        ("modi.theorem6.explicit", "S - 3", 1),
        ("modi.theorem6.explicit", "A - 1", 1),
        ("modi.theorem9.count.printed", "1/epsilon", 4),
    ],
)
def test_measured_growth_is_the_printed_one(id, variable, exponent):
    (sweep,) = (each for each in published()[id]["growth"] if each["variable"] == variable)
    assert (sweep["fitted"], sweep["printed"]) == pytest.approx((exponent, exponent), abs=0.2)


def moved_past(claim, case):
    """The keyword of a bound that this case breaks: by little more than rounding, if its result is exact."""
    if claim.auxiliary and not claim.statement.is_lower:  # a right learner leaves these at 0
        return {"at_most": -1e-6}
    (stored,) = (each for each in baseline()[claim.id]["cases"] if each["name"] == claim.case_name(case.name))
    measured = stored["empirical"]
    if claim.statement.is_lower:
        return {"at_least": min(1.6 * measured, 0.9999 * stored["parameters"]["N"] * stored["parameters"]["T"])}
    if measured <= 1e-9:
        return {"at_most": -1e-6}
    return {"at_most": measured * (0.5 if stored["trials"] else 1 - 1e-8)}


@pytest.mark.parametrize("claim", [each for each in bounds.find_claims("modi") if each.expected == "holds"], ids=repr)
def test_a_bound_moved_past_its_measurement_is_refuted_and_replays(claim, tmp_path):
    cheap = claim.own_cases()[:2][-1]
    moved = claim.variant("moved", cases=[cheap], over=None, **moved_past(claim, cheap))
    report = bounds.verify(moved, workers=1)
    assert (report["moved"].verdict, report.exit_status) == ("refuted", 1)
    (tmp_path / "found.json").write_text(json.dumps(report.counterexamples[report["moved"].counterexample]))
    assert bounds.replay(tmp_path / "found.json").stands


@pytest.mark.parametrize("id", ["modi.lemma12.printed", "modi.lemma13.printed", "modi.corollary14.printed"])
def test_a_bound_that_is_attained_is_refuted_once_it_is_lower_by_less_than_rounding(id):
    claim = bounds.find_claims(id)[0]
    cases = claim.own_cases()[:1]
    lowered = claim.variant(
        "lowered", at_most=claim.statement.bound - sympy.Rational(1, 10**30), cases=cases, over=None
    )
    assert bounds.verify(lowered, workers=1)["lowered"].verdict == "refuted"


@pytest.mark.parametrize("horizon", [1, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("transitions", [[[[1]]], [[[0, 1]], [[1, 0]]]], ids=["one state", "deterministic"])
def test_a_model_with_nothing_random_leaves_no_lemma_in_doubt(transitions, horizon):
    model = cmdp.CMDP([transitions] * 2, np.full((len(transitions), 1), 0.5))
    report = bounds.verify(LEMMAS, model=model, horizon=horizon, workers=1)
    assert {case.verdict for claim in report.claims for case in claim.cases} <= {"holds", "vacuous"}


@pytest.mark.parametrize(
    ("strategy", "sizes_of"),
    [
        (strategies.known_states, lambda drawn: (*drawn.mdp.rewards.shape, drawn.horizon)),
        (strategies.cells, lambda drawn: (*drawn.contexts.rewards.shape[1:], drawn.horizon)),
        (strategies.hard_families, lambda drawn: (drawn.n_bandits + 3, drawn.n_actions, drawn.horizon)),
        (strategies.rmax_runs, lambda drawn: drawn.sizes),
        (strategies.cover_runs, lambda drawn: drawn.sizes),
        pytest.param(strategies.kwik_runs, lambda drawn: drawn.sizes, marks=pytest.mark.slow),
    ],
    ids=["known_states", "cells", "hard_families", "rmax_runs", "cover_runs", "kwik_runs"],
)
def test_a_strategy_reaches_the_sizes_that_it_is_given_and_no_more(strategy, sizes_of):
    limits, largest = np.array([4, 5, 7]), np.zeros(3)

    def all_limits_were_reached(drawn):
        np.maximum(largest, sizes_of(drawn), out=largest)
        return (largest >= limits).all()

    search = settings(derandomize=True, database=None, max_examples=2000, phases=[Phase.generate])
    find(strategy(max_states=4, max_actions=5, max_horizon=7), all_limits_were_reached, settings=search)
    assert (largest == limits).all()


def test_a_learner_that_never_settles_cannot_keep_a_quick_case_long():
    cases = [case for part in bounds.find_claims("modi") for case in part.own_cases() if case.profile == "quick"]
    runs = [case.instance for case in cases if isinstance(case.instance, Run)]
    assert max((run.episodes or run.max_episodes) * run.horizon for run in runs) <= 10**7
