"""Theorem 10: KWIK_LR-Rmax makes few mistakes on a linear CMDP.

The algorithm is in cmdp/observed/, and our explicit form is proved in docs/papers/proofs/observed.md. `rmax.pac_checks`
describes three of its parts: the count, the invariant and the certificate. A fourth checks the rows planned with.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st
from sympy import Expr, Max, log, oo

import cmdp
from bounds.core.claims.case import NOT_MEASURED, Case, Measured
from bounds.core.claims.claim import Derivation, claim
from bounds.core.records.results import Chart, Series
from bounds.core.symbolic.asymptotics import C, RateProof
from bounds.core.symbolic.formulas import value_of
from bounds.core.user_model import UserModel
from bounds.papers.common.letters import SAME_START, UNIT_REWARDS, A, H, S, d, delta, epsilon
from bounds.papers.modi2018.kwik import formulas, theorem9_count
from bounds.papers.modi2018.kwik.formulas import alpha
from bounds.papers.modi2018.kwik.regression import UserBases, simplex_contexts
from bounds.papers.modi2018.lemmas.lemma12 import model_error
from bounds.papers.modi2018.notation import CITATION, DOMAIN, IN_RANGE, SMALL_DELTA
from bounds.papers.modi2018.rmax import hard_mdps
from bounds.papers.modi2018.rmax.hard_mdps import arms, detour
from bounds.papers.modi2018.rmax.pac_checks import (
    Guarantee,
    certificate_of,
    closed_form_case,
    comparison_case,
    guarantee,
    invariant_of,
    largest_gap,
    mistakes_chart,
    most_escapes,
    plugin_case,
    run_symbols,
    to_the_certificate,
)
from bounds.papers.modi2018.rmax.runs import ORDERS, Run, preload_samples
from bounds.papers.modi2018.rmax.theorem4 import CoverRun
from bounds.papers.modi2018.roles import BUILT_IN
from cmdp import observed
from cmdp.checks import FloatArray
from cmdp.observed import LinearCMDP
from cmdp.observed.learners import Rmax

# --- Statement ---


def slack(*, elliptical: bool) -> Expr:
    """2 eta: what the errors of all known pairs can cost a policy, under the paper's test of "known" or ours."""
    bias = formulas.bias(elliptical=elliptical)
    row_error = formulas.l1_error(delta / (4 * S * A), elliptical=elliptical) + bias
    reward_error = bias + formulas.noise(log(4 * S * A / delta), elliptical=elliptical) / 2
    return 2 * model_error(row_error, reward_error)


def _guarantee(source: str, *, elliptical: bool) -> Guarantee:
    sigma = slack(elliptical=elliptical)
    updates = S * A * formulas.most_updates(elliptical=elliptical)
    return guarantee(
        mistakes=most_escapes(updates, log(2 / delta)) / (epsilon - sigma),
        slack=sigma,
        failure_probability=delta,
        assuming={
            **UNIT_REWARDS,
            **SAME_START,
            **IN_RANGE,
            **formulas.POSITIVE_ALPHA,
            "alpha is small enough": sigma < epsilon,
        },
        says="On a linear CMDP, KWIK_LR-Rmax makes few mistakes, whatever the order of contexts.",
        source=source,
        where={**formulas.abbreviations(elliptical=elliptical), sympy.Symbol("sigma"): sigma},
    )


EXPLICIT = _guarantee(f"Our form of {CITATION}, Theorem 10", elliptical=False)
ELLIPTICAL = _guarantee(formulas.OUR_TEST, elliptical=True)

# The proof applies Lemma 12 to the learner's estimate, which therefore has to be an MDP. Rows that are not would still
# be nearly right, so no gap could show it.
ROWS = replace(
    EXPLICIT.certificate,
    quantity=r"\max_{\hat{p}} \left(\left|1 - \sum_s \hat{p}_s\right| + \sum_s \max(0, -\hat{p}_s)\right)",
    at_most=sympy.Rational(1, 10**9),
    within=(0, oo),
    assuming={**IN_RANGE, **formulas.POSITIVE_ALPHA},
    says="The learner plans with distributions: each row sums to 1 and has no negative entry, but for rounding.",
    source=f"The projection in the proof of {CITATION}, Theorem 10",
    where={},
)

_PER_PAIR = {epsilon: epsilon / (8 * H), delta: delta / (S * A)}  # the settings at which the paper uses Theorem 9
PRINTED_ALPHA = formulas.THEOREM9_ALPHA.xreplace(_PER_PAIR)
PRINTED = replace(
    EXPLICIT.count,
    at_most=C * d**2 * H**4 * S * A * log(1 / delta) * Max(d**2, S**2 * log(d * S * A / delta) ** 2) / epsilon**5,
    assuming={
        **UNIT_REWARDS,
        **SAME_START,
        **IN_RANGE,
        **SMALL_DELTA,
        "alpha is the theorem's": alpha <= PRINTED_ALPHA,
    },
    source=f"{CITATION}, Theorem 10",
    reading="The explicit version is tried at the paper's alpha, with our constants b1 = b2 = 1/32, as the paper "
    "leaves them open. As epsilon falls, our proof needs an alpha that is smaller by ln(1/epsilon), so it gives this "
    "rate only up to the square of that logarithm.",
)

# The paper's own last step: what Theorem 9 and Lemma 5 give is within a constant of what it prints.
AS_DERIVED = replace(
    PRINTED,
    says="Lemma 5, with Theorem 9's count at epsilon/(8H) and delta/(SA) as its m.",
    reading="This checks the paper's algebra. It takes Theorem 9's accuracy at every epsilon for granted.",
)
FROM_THEOREM9 = S * A * log(1 / delta) / epsilon * theorem9_count.PRINTED.bound.xreplace({C: 1, **_PER_PAIR})

# --- Hard instances ---


@dataclass(frozen=True, eq=False, kw_only=True)
class KwikRun(Run):
    """KWIK_LR-Rmax, by default at the paper's alpha with our constants b1 = b2 = 1/32.

    With `elliptical` it uses our test of "known".
    """

    role = "linear_learner"

    alpha: float | None = None
    elliptical: bool = False

    def problem(self) -> SimpleNamespace:
        """All that a plugged-in learner is told."""
        return SimpleNamespace(**vars(super().problem()), alpha=self.learner().model.alpha)

    def learner(self) -> Rmax:
        """A fresh KWIK_LR-Rmax."""
        return observed.kwik_rmax(
            *self.sizes,
            dimension=self.dimension,
            epsilon=self.epsilon,
            delta=self.delta,
            alpha=self.alpha,
            elliptical=self.elliptical,
        )

    def preload(self, learner: Rmax, samples_left: int, rng: np.random.Generator) -> None:
        """Give a fresh `learner` all but `samples_left` of the samples that make a pair known at each vertex."""
        count = samples_at_a_vertex(learner.model.alpha) - samples_left
        for vertex, base in zip(np.eye(self.dimension), self.world.models, strict=True):
            preload_samples(learner, vertex, base, count, rng)


def run_on(bases: cmdp.CMDP, contexts: FloatArray, horizon: int, epsilon: float, **settings: Any) -> KwikRun:
    """A run on these mixtures of `bases`. `settings` are its other fields, and delta is 1/4 unless it is among them."""
    settings.setdefault("delta", 0.25)
    return KwikRun(world=LinearCMDP(contexts, bases), horizon=horizon, epsilon=epsilon, **settings)


def _sizes(run: KwikRun) -> dict[str, Any]:
    n_states, n_actions, horizon = run.sizes
    return {"S": n_states, "A": n_actions, "H": horizon, "d": run.dimension, "delta": run.delta}


def tuned(run: KwikRun, share: float, *, elliptical: bool) -> KwikRun:
    """The run under that test of "known", at the alpha for which the model's errors may cost this share of epsilon."""
    threshold = formulas.alpha_for(slack(elliptical=elliptical), share * run.epsilon, **_sizes(run))
    return replace(run, alpha=threshold, elliptical=elliptical)


def printed_alpha_of(run: KwikRun) -> float:
    """The paper's alpha for this run, from the statement and not from the learner."""
    return value_of(PRINTED_ALPHA, epsilon=run.epsilon, **_sizes(run))


def samples_at_a_vertex(threshold: float) -> int:
    """After how many samples a pair is known at a vertex: both tests come to 1/(n + 1) <= `threshold` there."""
    return math.ceil(1 / threshold - 1)


LINE = np.stack([np.arange(11) / 10, 1 - np.arange(11) / 10], axis=1)  # eleven contexts between two vertices
_BLEND = np.array([[0.75, 0.25]])
_TWO_DOORS = cmdp.CMDP.of([hard_mdps.two_doors(0), hard_mdps.two_doors(1)])

CROSSING = run_on(arms([0.95, 0.05], [0.05, 0.95]), LINE, horizon=1, epsilon=0.8)
DETOURS = run_on(cmdp.CMDP.of([detour(0.05, 1), detour(0.95, 0.9)]), LINE[[0, 3, 10]], horizon=3, epsilon=0.5)

# --- Strategy ---


@st.composite
def kwik_runs(
    draw: st.DrawFn, *, elliptical: bool = False, max_states: int = 2, max_actions: int = 3, max_horizon: int = 2
) -> KwikRun:
    """Linear CMDPs of up to these sizes, at an alpha for which the explicit Theorem 10 applies.

    With `elliptical` the learner uses our test of "known".
    """
    dimension = draw(st.integers(1, 3))
    bases = draw(hard_mdps.rival_mdps(dimension, max_states=max_states, max_actions=max_actions))
    horizon = draw(st.integers(1, max_horizon))
    contexts = draw(simplex_contexts(dimension))
    run = run_on(bases, contexts, horizon, epsilon=0.75, delta=0.5, order=draw(st.sampled_from(ORDERS)))
    threshold = formulas.alpha_for(slack(elliptical=elliptical), 0.7, **_sizes(run))
    return replace(run, alpha=threshold, elliptical=elliptical)


# --- Cases ---


def common_cases(*, elliptical: bool) -> Iterator[Case]:
    """The cases that the count, the invariant and the certificate are all tried on."""
    run = run_on(arms(*[[0, 0, 1, 0]] * 4), np.eye(4), horizon=1, epsilon=0.99, order="hadamard")
    yield Case("the adversary", replace(run, alpha=0.002, elliptical=elliptical, max_episodes=7_000_000))
    yield Case("crossing arms", tuned(replace(CROSSING, order="random"), 0.5, elliptical=elliptical))
    run = run_on(cmdp.CMDP.of([hard_mdps.hidden_room()] * 2), LINE[[2, 9]], horizon=4, epsilon=0.5)
    yield Case("a hidden room", tuned(run, 0.5, elliptical=elliptical))
    yield Case("two detours", tuned(replace(DETOURS, order="persistent"), 0.8, elliptical=elliptical))
    if elliptical:
        return

    world = LinearCMDP(LINE[[0, 4, 10]], CROSSING.world.models)
    yield Case("crossing arms, the paper's alpha", replace(CROSSING, world=world))
    bases = cmdp.CMDP.of([detour(0.05, 0.8), detour(0.95, 0.8)])
    run = run_on(bases, LINE[[0, 10]], horizon=2, epsilon=0.4, delta=0.35, max_episodes=15_000_000)
    yield Case("two detours, the paper's alpha", run, profile="full")


def sweep_cases() -> Iterator[Case]:
    """The sweeps of 1/epsilon and of d at the paper's alpha. At each vertex, one wrong arm is pulled until known."""

    def vertices(name: str, dimension: int, accuracy: float, sweep: Expr) -> Case:
        run = run_on(arms(*[[0, 1]] * dimension), np.eye(dimension), horizon=1, epsilon=accuracy)
        threshold = printed_alpha_of(run)
        known = {"quantity": dimension * samples_at_a_vertex(threshold), "alpha": threshold}
        return Case(f"vertices, the paper's alpha, {name}", run, known=known, sweep=sweep)

    for accuracy in (0.8, 0.4, 0.2):
        yield vertices(f"epsilon = {accuracy}", 2, accuracy, sweep=1 / epsilon)
    for dimension in (2, 4, 8):
        yield vertices(f"d = {dimension}", dimension, 0.9, sweep=d)


def _two_doors_briefly() -> KwikRun:
    run = run_on(_TWO_DOORS, np.eye(2), horizon=2, epsilon=0.49, episodes=40_000)
    return tuned(run, 0.9, elliptical=False)


def plugin_cases() -> Iterator[Case]:
    """Runs that are short enough for a plug-in. At the paper's alpha it errs more, but still meets these bounds."""
    short = partial(run_on, horizon=1, delta=0.5, alpha=0.0101, episodes=200_000)
    yield plugin_case("opposite vertices", short(arms([1, 0], [0, 1]), np.eye(2), epsilon=0.99), 2 * 99)
    yield plugin_case("one arm in six", short(arms([0, 0, 1, 0, 0, 0]), np.eye(1), epsilon=0.8), 5 * 99)

    # The third arm is the best at the centre alone, so a learner must mix the bases to find it.
    run = run_on(arms([0.9, 0, 0.75], [0, 0.9, 0.75]), LINE[[0, 5, 10]], horizon=1, epsilon=0.5, order="random")
    yield comparison_case("a compromise, briefly", tuned(run, 0.9, elliptical=False), episodes=10_000)
    yield comparison_case("two doors, briefly", _two_doors_briefly(), episodes=40_000)


def large_cases() -> Iterator[Case]:
    """A long horizon and many states, which take a learner that starts with nearly all its samples."""
    bases = cmdp.CMDP.of([hard_mdps.long_wait(0.001), hard_mdps.long_wait(0.005)])  # they blend to long_wait(0.002)
    run = run_on(bases, np.vstack([_BLEND, np.eye(2)]), horizon=2000, epsilon=0.5, samples_left=3, max_episodes=500)
    yield Case("a long wait, H = 2000", tuned(run, 0.9, elliptical=False), trials=1)

    bases = cmdp.CMDP.of([hard_mdps.slippery_lock(12, first_key) for first_key in (0, 1)])
    run = run_on(bases, LINE[[0, 1, 10]], horizon=30, epsilon=0.4, samples_left=20, max_episodes=10_000)
    yield Case("two locks of twelve states", tuned(run, 0.9, elliptical=False), trials=1)


def count_cases(*, elliptical: bool) -> Iterator[Case]:
    """The count's cases, under either test of "known"."""
    yield from common_cases(elliptical=elliptical)
    run = run_on(_TWO_DOORS, np.eye(2), horizon=2, epsilon=0.49, max_episodes=4_000_000)
    if elliptical:
        threshold = 3e-4
        run = replace(run, alpha=threshold, elliptical=True)
    else:
        threshold = printed_alpha_of(run)
        yield from sweep_cases()
        yield from plugin_cases()
    # At each vertex the wrong door is taken until both actions behind it are known.
    yield closed_form_case("two doors", run, 4 * samples_at_a_vertex(threshold))
    if not elliptical:
        yield from large_cases()


def _near_tie_case(*, elliptical: bool) -> Case:
    run = run_on(hard_mdps.near_tie(4), np.eye(4), horizon=1, epsilon=0.9, delta=0.5, order="persistent")
    return closed_form_case("a near tie", tuned(run, 0.9, elliptical=elliptical), hard_mdps.TINY_GAP)


def invariant_cases(*, elliptical: bool) -> Iterator[Case]:
    """The invariant's cases, under either test of "known"."""
    yield from to_the_certificate(common_cases(elliptical=elliptical))
    if not elliptical:
        yield closed_form_case("two doors, briefly", _two_doors_briefly(), 0)
    yield _near_tie_case(elliptical=elliptical)

    bases = cmdp.CMDP.of([hard_mdps.trickle(0.02), hard_mdps.trickle(0.14)])  # they blend to trickle(0.05)
    run = tuned(run_on(bases, _BLEND, horizon=3, epsilon=0.7, delta=0.5), 0.9, elliptical=elliptical)
    yield closed_form_case("a trickle", replace(run, max_episodes=int(2 / alpha_of(run))), hard_mdps.TRICKLE_EXCESS)
    if not elliptical:
        yield from large_cases()


def certificate_cases(*, elliptical: bool) -> Iterator[Case]:
    """The certificate's cases, under either test of "known"."""
    yield from to_the_certificate(common_cases(elliptical=elliptical))
    yield _near_tie_case(elliptical=elliptical)

    bases = cmdp.CMDP.of([hard_mdps.toll(0.3), hard_mdps.toll(0.9)])  # they blend to toll(0.45)
    run = tuned(run_on(bases, _BLEND, horizon=4, epsilon=0.4, delta=0.5), 0.9, elliptical=elliptical)
    yield closed_form_case("a toll", run, hard_mdps.TOLL_GAP)
    if not elliptical:
        yield from large_cases()


def row_cases() -> Iterator[Case]:
    """The cases of the rows. Before projection, an estimate falls short of 1 by about alpha."""
    yield Case("two doors", run_on(_TWO_DOORS, np.eye(2), horizon=2, epsilon=0.49, alpha=0.0101))
    run = run_on(_TWO_DOORS, LINE[[3, 5, 7]], horizon=2, epsilon=0.49, alpha=0.05, order="persistent")
    yield Case("two doors, mixed", run, trials=1)


MAX_WORK = 6e8  # multiplications, roughly, that one trial on a user's model may take


def model_cases(model: UserModel, *, elliptical: bool) -> Iterator[Case]:
    """Mixtures of a user's first contexts. Epsilon is just below what the worst policy loses, so it is a mistake."""
    users = UserBases.of(model)
    bases = users.bases
    accuracy = float(f"{0.9 * largest_gap(bases, model.horizon):.2g}")
    if accuracy <= 0.01:
        accuracy = 0.5
    run = tuned(run_on(bases, users.contexts, model.horizon, accuracy, delta=0.5), 0.9, elliptical=elliptical)
    affordable = int(MAX_WORK / ((model.horizon + len(bases)) * (bases.transitions[0].size + 20)))
    needed = bases.rewards[0].size / (model.horizon * alpha_of(run))  # to know each pair in one context
    yield Case(users.name, replace(run, max_episodes=affordable if affordable > needed else 0))


# --- Measurement ---


def alpha_of(run: KwikRun) -> float:
    """The threshold that this run's learner uses."""
    return run.alpha or formulas.rounded_down(run.learner().model.alpha)


def symbols(run: KwikRun) -> dict[Any, Any]:
    """The value of each letter on this run."""
    return {alpha: alpha_of(run), **run_symbols(run)}


def row_defect(run: KwikRun, rng: np.random.Generator) -> Measured:
    """How far from a distribution a row is that the learner plans with, after one run drawn with `rng`."""
    learner = run.preloaded_learner(rng)
    run.play_with(learner, rng)
    defects = []
    for context in run.world.contexts:
        learner.commit(context)
        if learner.policy.known.any():  # otherwise it made no plan
            rows = learner.planned_rows
            defects.append((np.abs(1 - rows.sum(axis=-1)) + np.maximum(-rows, 0).sum(axis=-1)).max())
    return Measured(max(defects)) if defects else NOT_MEASURED


def mistakes_over_time(rng: np.random.Generator) -> Chart:
    """The report's chart of runs at the paper's alpha and at a larger one, drawn with `rng`."""

    def bound_of(run: KwikRun) -> float:
        return value_of(EXPLICIT.count.bound, alpha=alpha_of(run), epsilon=run.epsilon, **_sizes(run))

    runs = {"the paper's alpha": CROSSING, "alpha from the explicit bound": tuned(CROSSING, 0.5, elliptical=False)}
    caption = (
        "KWIK_LR-Rmax on two crossing arms at epsilon = 0.8, up to the point from which no episode can err. "
        "The paper's alpha is taken at our constants b1 = b2 = 1/32."
    )
    return mistakes_chart(caption, runs, bound_of, rng)


def against_cover_rmax(rng: np.random.Generator) -> Chart:
    """The report's chart of both learners on linear CMDPs drawn with `rng`, which are smooth too.

    Each learner has the constants that guarantee the same epsilon.
    """
    sizes: list[Any] = [2, 3, 4, 5, 6]
    cover_mistakes: list[float] = []
    kwik_mistakes: list[float] = []
    for size in sizes:
        world = LinearCMDP(rng.dirichlet(np.ones(size), 1000), arms([0.45, 1], *[[0, 1]] * (size - 1)))
        shared: dict[str, Any] = {"world": world, "horizon": 1, "epsilon": 0.5, "delta": 0.25, "order": "persistent"}
        smooth = CoverRun(lipschitz_reward=0.45, max_episodes=50_000_000, **shared)
        linear = tuned(KwikRun(**shared), 0.5, elliptical=False)
        cover_mistakes.append(smooth.play(rng, BUILT_IN).mistakes)
        kwik_mistakes.append(linear.play(rng, BUILT_IN).mistakes)
    caption = (
        "Mistakes up to the certificate on one linear CMDP, with 1,000 random contexts and epsilon = 1/2 guaranteed. "
        "Each point is a single run, so there is no band."
    )
    series = [Series("Cover-Rmax", sizes, cover_mistakes), Series("KWIK_LR-Rmax", sizes, kwik_mistakes)]
    return Chart(caption, "dimension d", "mistakes", series, log_x=False)


count = claim(
    "modi.theorem10.explicit",
    EXPLICIT.count,
    title="KWIK_LR-Rmax's mistakes",
    part="count",
    symbols=symbols,
    over=kwik_runs(),
    cases=partial(count_cases, elliptical=False),
    on_model=partial(model_cases, elliptical=False),
    studies=[mistakes_over_time, against_cover_rmax],
    roles=["linear_learner", "regressor", "planner"],
    measures="mistakes",
    is_certain=Run.is_certain,
    skip_reason=Run.skip_reason,
    search_budget=300,
)(Run.mistakes)
rows = count.variant(
    "modi.theorem10.explicit",
    ROWS,
    part="rows",
    function=row_defect,
    cases=row_cases,
    on_model=None,
    roles=[],
    measures="defect",
    auxiliary=True,
    is_certain=Run.is_certain,
)
elliptical_count = count.variant(
    "modi.theorem10.elliptical",
    ELLIPTICAL.count,
    over=kwik_runs(elliptical=True),
    cases=partial(count_cases, elliptical=True),
    on_model=partial(model_cases, elliptical=True),
    roles=[],
)
# Our proof gives the printed rate only up to a logarithm, so it has no `RateProof` and stays open.
rate = count.implies("modi.theorem10.printed", PRINTED, None, part="rate", expected="undecided")
derivation = Derivation(
    "modi.theorem10.printed",
    AS_DERIVED,
    part="derivation",
    premises="Theorem 9 and Lemma 5",
    derived=FROM_THEOREM9,
    domination=RateProof(3 * 8**4, {**DOMAIN, d: (1, oo)}),
)

CLAIMS = [
    count,
    invariant_of(count, EXPLICIT.invariant, partial(invariant_cases, elliptical=False), roles=["regressor", "planner"]),
    certificate_of(count, EXPLICIT.certificate, partial(certificate_cases, elliptical=False), roles=["planner"]),
    rows,
    elliptical_count,
    invariant_of(elliptical_count, ELLIPTICAL.invariant, partial(invariant_cases, elliptical=True)),
    certificate_of(elliptical_count, ELLIPTICAL.certificate, partial(certificate_cases, elliptical=True)),
    rate,
    derivation,
]
