"""Each lemma gets its verdict and its tightness, and each of its checks can fail."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import sympy

import bounds
import cmdp
from bounds.instances import Packing
from bounds.statements.modi_lemmas import g, phi_min

# The best known share of each bound, from hand-built instances that were worked out apart from this code.
TIGHT = {
    "hallak.lemma2.printed": 0.10,
    "hallak.lemma2.explicit": 0.68,
    "hallak.lemma3.printed": 0.125,
    "hallak.lemma3.explicit": 1,
    "modi.claim8.printed": 1,
    "modi.claim8.explicit": 1,
    "modi.corollary14.printed": 1,
    "modi.lemma12.printed": 1,
    "modi.lemma12.explicit": 1,
    "modi.lemma13.printed": 1,
    "modi.lemma15.printed": 0.31,
    "modi.lemma15.explicit": 0.83,
}
PARTS = bounds.find_claims(*TIGHT)


@cache
def lemmas():
    return bounds.verify(TIGHT, workers=1)


@pytest.mark.parametrize("id", TIGHT)
def test_a_lemma_holds_and_is_as_tight_as_is_known(id):
    assert lemmas()[id].verdict == "holds"
    assert [case.verdict for case in lemmas()[id].cases] == [case.expected for case in lemmas()[id].cases]
    assert 0.98 * TIGHT[id] <= lemmas()[id].tightness <= 1


def test_claims_are_the_same_bytes_on_any_workers_and_in_any_selection(cli, tmp_path):
    assert cli("verify", *TIGHT, "--workers", 2).status == 0
    written = json.loads((tmp_path / "bounds-report" / "report.json").read_text())["claims"]
    assert json.dumps(written) == json.dumps(lemmas().to_dict()["claims"])
    for id in ("hallak.lemma2.explicit", "modi.lemma13.printed"):
        assert bounds.verify(id, workers=1)[id] == lemmas()[id]
        assert bounds.verify(id, workers=1, seed=1)[id] != lemmas()[id]


def test_weissmans_tails_match_sums_made_elsewhere():
    def tail(id):
        return next(case.empirical for case in lemmas()[id].cases if case.name == "exact: fair coin, 100 draws")

    assert tail("hallak.lemma2.printed") == pytest.approx(0.003518, abs=1e-6)
    assert tail("hallak.lemma2.explicit") == pytest.approx(0.004914, abs=1e-6)


@pytest.mark.parametrize("claim", PARTS, ids=repr)
def test_a_bound_shrunk_to_just_under_its_tight_case_is_refuted_and_replays(claim, cli, tmp_path):
    own = {f"{claim.part}: {case.name}".removeprefix(": "): case for case in claim.own_cases()}
    results = [case for case in lemmas()[claim.id].cases if case.name in own and case.verdict == "holds"]
    if claim.statement.is_chance:
        tightest = max(results, key=lambda case: case.tightness)
        change = {"failure_probability": claim.statement.bound * tightest.tightness / 10}
    elif claim.statement.is_sampled:
        tightest = max(results, key=lambda case: case.tightness)
        change = {"at_most": claim.statement.bound * tightest.tightness * 0.9}
    else:
        tightest = max(results, key=lambda case: case.tightness or 0)
        change = {
            "at_most": claim.statement.bound * (tightest.tightness or 0) * (1 - 1e-11) - sympy.Rational(1, 10**30)
        }
    shrunk = claim.variant("shrunk", cases=[own[tightest.name]], over=None, **change)
    report = bounds.verify(shrunk, workers=1, out=tmp_path)
    assert (report["shrunk"].verdict, report.exit_status) == ("refuted", 1)
    ran = cli("replay", tmp_path / report["shrunk"].counterexample)
    assert ran.status == 0, ran.err
    assert "The counterexample stands" in ran.out
    assert ran.out.count("Met:") == len(claim.statement.assuming)


def test_a_packing_below_twice_the_gap_is_inapplicable_and_refutes_a_claim_that_allows_it(cli, tmp_path):
    _, faithful = bounds.find_claims("modi.claim8.explicit")
    crowded = Packing(np.array([[0], [0.19]]), np.array([[1], [0]]), 2, 0.1, np.empty((0, 1)))
    assert bounds.check(faithful, crowded).verdict == "inapplicable"
    careless = faithful.variant(
        "crowded", assuming=[phi_min >= 1.9 * g], cases=[bounds.Case("0.19", crowded)], over=None
    )
    result = bounds.verify(careless, workers=1, out=tmp_path)["crowded"]
    assert (result.verdict, result.cases[0].empirical) == ("refuted", pytest.approx(2 * 0.005))
    assert cli("replay", tmp_path / result.counterexample).status == 0


def test_a_bound_of_one_on_a_probability_is_vacuous():
    exact, sampled = bounds.find_claims("hallak.lemma2.explicit")
    trivial = [exact.variant("one", at_most=1, over=None), sampled.variant("one", failure_probability=1)]
    report = bounds.verify(trivial, workers=1)
    assert {case.verdict for case in report["one"].cases} == {"vacuous"}
    assert (report["one"].tightness, report.exit_status) == (None, 3)


def myopic(right):
    return lambda mdp, horizon: replace(right(mdp, horizon), policy=np.tile(right(mdp, 1).policy, (horizon, 1)))


def one_step_long(right):
    return lambda mdp, horizon: replace(right(mdp, horizon), policy=right(mdp, horizon + 1).policy[:-1])


def pessimistic(right):
    def induced(mdp, known):
        return cmdp.MDP(right(mdp, known).transitions, mdp.rewards * known[:, None], mdp.initial)

    return induced


def biased(right):
    def sample(mdp, *arguments):
        return right(cmdp.MDP(0.85 * mdp.transitions + 0.15 / mdp.n_states, mdp.rewards, mdp.initial), *arguments)

    return sample


def rescaled(factor):
    return lambda right: lambda hidden, n, gap, distances: right(hidden, n, gap, [factor * d for d in distances])


FAULTS = {
    "summed values": ("evaluate", lambda right: lambda m, p: right(m, p) * len(p), "modi.lemma12", "refuted"),
    "values of zero": ("evaluate", lambda _: lambda m, p: 0, "modi.lemma12", "undecided"),
    "a step too many": ("total_reward", lambda _: lambda v, h: v * (h + 1), "hallak.lemma3.explicit", "refuted"),
    "a step too few": ("total_reward", lambda _: lambda v, h: v * (h - 1), "hallak.lemma3", "undecided"),
    "a myopic planner": ("plan", myopic, "modi.corollary14", "refuted"),
    "a planner one step long": ("plan", one_step_long, "modi.corollary14", "refuted"),
    "a discounting planner": ("plan", lambda right: lambda m, h: right(m, h, 0.999), "modi.corollary14", "refuted"),
    "no optimism": ("induced_mdp", pessimistic, "modi.lemma13", "refuted"),
    "no escape at the start": (
        "escape_probability",
        lambda right: lambda m, p, k: right(m, p, k) * k,
        "modi.lemma13",
        "refuted",
    ),
    "escape overstated": ("escape_probability", lambda right: lambda *a: right(*a) * 1.01, "modi.lemma13", "undecided"),
    "a biased sampler": ("sample_episodes", biased, "hallak.lemma2", "refuted"),
    "too few samples": (
        "sample_model",
        lambda right: lambda m, n, r: right(m, np.array(n) // 200, r),
        "modi.lemma15",
        "refuted",
    ),
    "the truth as its estimate": ("sample_model", lambda _: lambda m, n, r: m[0], "modi.lemma15", "undecided"),
    "a steep packing": ("packing_mdp", rescaled(2), "modi.claim8", "refuted"),
    "a flat packing": ("packing_mdp", rescaled(0.5), "modi.claim8.explicit", "refuted"),
}


@pytest.mark.parametrize(("name", "spoil", "claims", "verdict"), FAULTS.values(), ids=FAULTS)
def test_a_wrong_algorithm_does_not_pass(name, spoil, claims, verdict, monkeypatch):
    monkeypatch.setattr(cmdp, name, spoil(getattr(cmdp, name)))
    report = bounds.verify(claims, workers=1)
    assert {claim.verdict for claim in report.claims} == {verdict}
    assert report.exit_status == {"refuted": 1, "undecided": 3}[verdict]
