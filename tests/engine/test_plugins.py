"""`--use`: every role reaches its claims, a broken part is named with its line, and no part can cheat."""

import textwrap

import numpy as np
import pytest
import sympy

import bounds
import cmdp
from bounds.api.shared.catalogue import roles
from examples import python_parts
from tests.support import ROOT

PARTS = ROOT / "examples/python_parts.py"
CLAIMS = {
    "planner": [
        "hallak.lemma1.exploitation.explicit",
        "modi.corollary14.printed",
        "modi.lemma5.explicit",
        "modi.theorem4.explicit",
        "modi.theorem10.explicit",
    ],
    "clusterer": ["hallak.corollary1.explicit", "hallak.corollary1.batches", "hallak.lemma1.accuracy.explicit"],
    "classifier": ["hallak.lemma1.classification.explicit"],
    "regressor": ["modi.theorem9.accuracy.explicit", "modi.theorem9.count.explicit", "modi.theorem10.explicit"],
    "smooth_learner": ["modi.theorem4.explicit"],
    "linear_learner": ["modi.theorem10.explicit"],
    "explorer": ["hallak.theorem1.explicit"],
    "exploiter": ["hallak.theorem1.explicit"],
}
QUICKEST = {
    "planner": "modi.corollary14.printed",
    "clusterer": "hallak.lemma1.accuracy.explicit",
    "regressor": "modi.theorem9.count.explicit",
}


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """A plug-in's file would get a process of its own, which is slow to start. tests/system covers that."""
    monkeypatch.setattr("bounds.engine.parallel.pool.Processes", lambda count: None)


def one_case(id, name):
    ((part, case),) = [(p, c) for p in bounds.find_claims(id) for c in p.own_cases() if p.case_name(c.name) == name]
    return part.variant("one.case", cases=[case], over=None)


def test_each_role_has_the_claims_that_it_should():
    found = {role: list({c.id: 0 for c in bounds.find_claims() if role in c.roles}) for role in roles()}
    assert found == CLAIMS


@pytest.mark.parametrize(
    ("role", "claim"), [(role, claim) for claim in bounds.find_claims() for role in claim.roles], ids=str
)
def test_every_part_that_lists_a_role_calls_its_plug_in(role, claim):
    def broken(*arguments):
        raise KeyError("reached")

    with pytest.raises(
        bounds.InputError, match=f"claim some.cases, case .*, seed 5: the {role} broken raised KeyError"
    ):
        bounds.verify(claim.variant("some.cases", over=None), use={role: broken}, workers=1, seed=5)


LEARNER = "class part:\n    def __init__(self, *a): pass\n    def observe(self, *a): pass\n    def policy(self, c):\n"
REGRESSOR = LEARNER.replace("observe", "update").replace("policy", "predict")
BROKEN = [
    ("planner", "def part(t, r, h):\n    x = 0\n    return 1 / x", "ZeroDivisionError", 4),
    ("planner", "def part(t, r, h):\n    raise SystemExit(0)", "SystemExit", 3),
    ("planner", "def part(t, r, h):\n    return np.linalg.inv(r[:0])", "LinAlgError", 3),
    ("planner", "def part(t, r, h):\n    import pytest\n    pytest.fail('wrong')", "Failed: wrong", 4),
    ("planner", "def part(t, r, h):\n    raise BaseException('odd')", "BaseException: odd", 3),
    ("planner", "def part(t, r, h):\n    raise EOFError('a\\x1b[2J\\nb\\u202e')", "EOFError: a [2J b ", 3),
    ("planner", "def part(t, r): pass", "takes 2 positional arguments", 2),
    ("planner", "def part(t, r, h): pass", "returned None", 2),
    ("planner", "def part(t, r, h): return np.zeros((h + 1, len(r)), int)", "no policy: a policy is int[", 2),
    ("planner", "def part(t, r, h): return np.full((h, *r.shape), np.nan)", "NaN", 2),
    ("planner", "def part(t, r, h): return np.full((h, len(r)), -1)", "is -1; the actions", 2),
    ("planner", "def part(t, r, h): return np.full((h, len(r)), 0.5)", "not float64", 2),
    ("planner", "def part(t, r, h): return np.ones((h, *r.shape))", "sum", 2),
    ("clusterer", "def part(c, k, rng): return [k] * len(c)", "index 2", 2),
    ("clusterer", "def part(c, k, rng): return [0.5] * len(c)", "float64", 2),
    ("classifier", "def part(c, m): return len(m)", "index 2", 2),
    ("classifier", "def part(c, m): return 'first'", "'first'", 2),
    ("explorer", "def part(s, a, m, left): return np.zeros((0, m.shape[1]), int)", "at least 1, not 0", 2),
    ("exploiter", "def part(s, a, m, k, r, left): return [[99] * m.shape[1]]", "is 99; the actions", 2),
    ("smooth_learner", LEARNER + "        return [[2]]", "actions are 0 to 1", 5),
    ("smooth_learner", LEARNER + "        return [[[np.nan, 1]]]", "nan", 5),
    ("linear_learner", LEARNER + "        return c[7]", "IndexError", 6),
    ("linear_learner", "class part:\n    def __init__(self, *a): pass", "no method policy or observe", 3),
    ("regressor", REGRESSOR + "        return np.zeros(99)", "shape [99]", 5),
]


@pytest.mark.parametrize(("role", "source", "words", "line"), BROKEN, ids=lambda value: str(value)[-24:])
def test_a_broken_plug_in_exits_with_2_and_says_where(role, source, words, line, cli, tmp_path):
    (tmp_path / "mine.py").write_text(f"import numpy as np\n{source}\n")
    claim = QUICKEST.get(role, CLAIMS[role][0])
    ran = cli("verify", claim, "--use", f"{role}=mine.py:part", "--workers", 1, "--seed", 3)
    ran.refused(f"claim {claim}, case ", "seed 3", f"the {role} part", words, f"mine.py, line {line})")
    assert not (tmp_path / "bounds-report/report.json").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--use plan.py", "ROLE=FILE.py:NAME"),
        ("--use solver=x.py:f", "no role 'solver'"),
        ("--use planner=x.py:f", "x.py: No such file"),
        ("--use classifier=closest", "nearest, likeliest, pairwise"),
        (f"--use planner={PARTS}:plans", "did you mean plan?"),
        (f"--use planner={PARTS}:np", "must be a function"),
        ("--use classifier=nearest --use Classifier=pairwise", "given twice"),
        ("modi.lemma12 --use classifier=pairwise", "judged by hallak.lemma1.classification.explicit"),
    ],
)
def test_a_bad_use_is_refused(arguments, words, cli):
    cli("verify", *arguments.split()).refused(words)


def test_a_wrong_part_fails_under_its_own_name_and_its_counterexample_replays(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def greedy(transitions, rewards, horizon):\n    return [rewards.argmax(1)] * horizon"
    )
    ran = cli("verify", "modi.corollary14", "--use", "planner=mine.py:greedy", "--workers", 1)
    assert ran.status == 1
    for text in (ran.out, *((tmp_path / "bounds-report" / name).read_text() for name in ("summary.md", "report.html"))):
        assert "greedy does not meet this guarantee" in text
    found = next((tmp_path / "bounds-report/counterexamples").iterdir())
    assert cli("replay", found, "--use", "planner=mine.py:greedy").status == 0
    assert cli("replay", found, "--use", f"planner={PARTS}:plan").status == 1


def test_a_part_may_overwrite_what_it_is_given():
    def messy(transitions, rewards, horizon):
        policy = python_parts.plan(transitions, rewards, horizon)
        transitions[...], rewards[...] = 0, 9
        return policy

    reports = [
        bounds.verify("modi.corollary14", use={"planner": part}, workers=1) for part in (messy, python_parts.plan)
    ]
    assert reports[0].claims[0].cases == reports[1].claims[0].cases
    assert reports[0].exit_status == 0


def test_a_planner_may_split_ties_and_need_not_know_of_missing_actions():
    def even(transitions, rewards, horizon):
        later, policy = np.zeros(len(rewards)), []
        for _ in range(horizon):
            worth = rewards + transitions @ later
            best = worth == (later := worth.max(axis=1))[:, None]
            policy.insert(0, best / best.sum(axis=1, keepdims=True))
        return policy

    assert bounds.verify("modi.corollary14", use={"planner": even}, workers=1).exit_status == 0


def test_a_class_from_a_notebook_is_a_learner():
    cell = {"__name__": "__main__"}
    source = """
        class Stubborn:
            def __init__(self, problem, rng): pass
            def policy(self, context): return [[0]]
            def observe(self, *episode): pass
    """
    exec(compile(textwrap.dedent(source), "<cell 1>", "exec"), cell)
    claim = one_case("modi.theorem4.explicit", "count: opposite rewards")
    (case,) = bounds.verify(claim, use={"smooth_learner": cell["Stubborn"]}, workers=1)["one.case"].cases
    assert (case.verdict, case.empirical, case.trials) == ("refuted", 22_000, 0)


def test_a_learner_is_told_the_problem_and_nothing_else():
    told = []

    def learner(problem, rng):
        told.append(set(vars(problem)))
        raise RuntimeError

    with pytest.raises(bounds.InputError):
        bounds.verify("modi.theorem4.explicit", use={"smooth_learner": learner}, workers=1)
    sizes = {"n_states", "n_actions", "horizon", "dimension", "epsilon", "delta", "initial"}
    assert told == [sizes | {"lipschitz_transition", "lipschitz_reward"}]


def test_a_learner_that_draws_is_sampled_and_one_that_does_not_runs_once():
    class Coin(python_parts.CoverRmax):
        def __init__(self, problem, rng):
            self.action = rng.integers(2)

        def policy(self, context):
            return [[self.action]]

        def observe(self, *episode):
            pass

    claim = one_case("modi.theorem4.explicit", "count: opposite rewards").variant("short", at_most=40)
    short = bounds.instances.CoverRun(**vars(claim.cases[0].instance) | {"episodes": 100})
    assert bounds.check(claim, short, use={"smooth_learner": Coin}).trials == 64
    assert bounds.check(claim, short, use={"smooth_learner": python_parts.CoverRmax}).trials == 0


def test_cases_too_long_for_a_learner_are_vacuous_and_alone_they_are_no_pass():
    claim = one_case("modi.theorem4.explicit", "count: a hidden room")
    report = bounds.verify(claim, use={"smooth_learner": python_parts.CoverRmax}, workers=1)
    (case,) = report["one.case"].cases
    assert (report.exit_status, case.verdict, "4.47e+06 episodes" in case.reason) == (3, "vacuous", True)
    assert bounds.compare(bounds.verify(claim, workers=1), report).exit_status == 3


def test_a_plug_in_touches_only_the_claims_of_its_role():
    def never(counts, models):
        raise AssertionError

    printed = one_case("hallak.lemma1.classification.printed", "Eq. 27: a rare row, T_EC = 32")
    explicit = one_case("hallak.lemma1.classification.explicit", "exact: too few visits").variant(
        "other", assuming=[sympy.false]
    )
    report = bounds.verify([printed, explicit], use={"classifier": never}, workers=1)
    assert (report["one.case"].verdict, report["one.case"].plugins) == ("refuted", ())


def test_a_built_in_part_by_name():
    claim = one_case("hallak.lemma1.classification.explicit", "exact: one row tells them apart")
    usual, named, other = (
        bounds.verify(claim, use=use, workers=1) for use in (None, "classifier=nearest", "classifier=likeliest")
    )
    assert usual.claims == named.claims
    assert other.claims[0].cases[0].empirical < usual.claims[0].cases[0].empirical / 100


def test_a_policy_of_probabilities_is_sampled_and_the_uniform_one_is_a_mistake():
    class Uniform:
        def __init__(self, problem, rng):
            self.table = np.full((problem.horizon, problem.n_states, problem.n_actions), 1 / problem.n_actions)

        def policy(self, context):
            return self.table

        def observe(self, *episode):
            pass

    claim = one_case("modi.theorem4.explicit", "count: one arm in six").variant("short", at_most=40)
    short = bounds.instances.CoverRun(**vars(claim.cases[0].instance) | {"episodes": 50})
    result = bounds.check(claim, short, use={"smooth_learner": Uniform})
    assert (result.verdict, result.empirical, result.trials) == ("refuted", 50, 64)


def test_on_a_model_a_plug_in_that_nothing_could_fail_is_no_pass():
    options = {"model": "example:two-clinics", "horizon": 2, "workers": 1}
    report = bounds.verify(use={"linear_learner": python_parts.KwikRmax}, **options)
    assert report.surprises() == [(3, "KwikRmax was not put to the test: no case could have failed it.")]


def test_other_ties_in_an_optimal_planner_are_no_regression():
    def last(transitions, rewards, horizon):
        return rewards.shape[1] - 1 - python_parts.plan(transitions[:, ::-1], rewards[:, ::-1], horizon)

    reports = (bounds.verify("modi.corollary14", use=use, workers=1) for use in (None, {"planner": last}))
    assert bounds.compare(*reports).changes == ()


def test_a_planner_may_give_its_actions_as_whole_floats():
    def planner(transitions, rewards, horizon):
        return cmdp.plan(cmdp.MDP(transitions, rewards), horizon).policy.astype(float)

    assert bounds.verify("modi.corollary14", use={"planner": planner}, workers=1).exit_status == 0
