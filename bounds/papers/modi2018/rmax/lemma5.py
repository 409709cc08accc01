"""Lemma 5: Rmax makes few mistakes on one MDP. Our explicit form is proved in docs/papers/proofs/observed.md."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import log, oo

import cmdp
from bounds.core.claims.case import Case, Measured
from bounds.core.claims.claim import claim
from bounds.core.symbolic.asymptotics import C, RateProof
from bounds.core.symbolic.formulas import value_of
from bounds.core.symbolic.statement import Statement
from bounds.papers.common.letters import UNIT_REWARDS, A, S, delta, epsilon, m
from bounds.papers.modi2018.lemmas.lemma15 import SAMPLES_PER_PAIR
from bounds.papers.modi2018.notation import CITATION, DOMAIN, IN_RANGE, SMALL_DELTA
from bounds.papers.modi2018.rmax import hard_mdps
from bounds.papers.modi2018.rmax.hard_mdps import TINY_GAP, arms, detour, rare_state
from bounds.papers.modi2018.rmax.pac_checks import (
    certificate_of,
    closed_form_case,
    guarantee,
    invariant_of,
    most_escapes,
    run_symbols,
    to_the_certificate,
)
from bounds.papers.modi2018.rmax.runs import PooledRun, Run
from bounds.papers.modi2018.roles import plugged_parts
from cmdp import observed
from cmdp.observed.learners import Rmax

# --- Statement ---

FEWEST_SAMPLES = SAMPLES_PER_PAIR / 4

EXPLICIT = guarantee(
    mistakes=8 * most_escapes(m * S * A, log(1 / delta)) / (11 * epsilon),
    slack=5 * epsilon / 8,
    threshold=2 * epsilon,
    failure_probability=2 * delta,
    assuming={**UNIT_REWARDS, **IN_RANGE, "m samples give errors of epsilon/(4H) and epsilon/4": m >= FEWEST_SAMPLES},
    says="On one MDP, Rmax with m samples a pair is more than 2 epsilon from optimal in few episodes.",
    source=f"Our form of {CITATION}, Lemma 5",
)
ESCAPES = Statement(
    quantity=r"\sum_t p_t",
    at_most=most_escapes(m * S * A, log(1 / delta)),
    failure_probability=delta,
    within=(0, oo),
    assuming=IN_RANGE,
    says="Each escape causes one of at most mSA updates, so the chances of escape have a bounded sum.",
    source=f"The counting step in our proof of {CITATION}, Lemma 5",
)
PRINTED = replace(
    EXPLICIT.count,
    at_most=C * m * S * A * log(1 / delta) / epsilon,
    assuming={**EXPLICIT.count.assuming, **SMALL_DELTA},
    source=f"{CITATION}, Lemma 5",
)
RATE_PROOF = RateProof(3, {**DOMAIN, m: (1, oo)}, via=[8 * (2 * m * S * A + 3 * log(1 / delta) / 2) / (11 * epsilon)])

# --- Hard instances ---


@dataclass(frozen=True, eq=False, kw_only=True)
class RmaxRun(PooledRun):
    """Plain Rmax with `n_samples` a pair. As in Lemma 5, a mistake is a gap above 2 epsilon."""

    n_samples: int

    @property
    def threshold(self) -> float:
        """A gap above this is a mistake."""
        return 2 * self.epsilon

    def learner(self) -> Rmax:
        """A fresh Rmax, which is Cover-Rmax with one ball."""
        return observed.rmax_on_cover(observed.cover_box(self.dimension, np.inf), self.n_samples, *self.sizes)


def run_on(mdp: cmdp.MDP, horizon: int, epsilon: float, n_samples: int | None = None) -> RmaxRun:
    """Rmax on `mdp` at delta = 1/4, by default with the fewest samples that the lemma allows for these settings."""
    if n_samples is None:
        fewest = value_of(FEWEST_SAMPLES, S=mdp.n_states, A=mdp.n_actions, H=horizon, epsilon=epsilon, delta=0.25)
        n_samples = math.ceil(fewest)
    world = observed.SmoothCMDP(np.zeros((1, 1)), cmdp.CMDP.of([mdp]))
    return RmaxRun(world=world, horizon=horizon, epsilon=epsilon, delta=0.25, n_samples=n_samples)


def rare_near_tie() -> RmaxRun:
    """A certificate given while the rare state is still unknown would mostly find it trying an arm that pays 0."""
    mdp = cmdp.MDP(np.full((2, 8, 2), 0.5), [[1 - TINY_GAP, 1, *[0] * 6]] * 2, [0.9, 0.1])
    return replace(run_on(mdp, horizon=1, epsilon=1, n_samples=200), delta=0.125)


NEAR_TIE = run_on(hard_mdps.near_tie(1)[0], horizon=1, epsilon=0.5)

# --- Strategy ---


@st.composite
def rmax_runs(draw: st.DrawFn, *, max_states: int = 2, max_actions: int = 3, max_horizon: int = 3) -> RmaxRun:
    """Rmax on MDPs of up to these sizes, with the fewest samples that Lemma 5 allows."""
    models = draw(hard_mdps.rival_mdps(1, max_states=max_states, max_actions=max_actions))
    horizon = draw(st.integers(1, max_horizon))
    return run_on(models[0], horizon, epsilon=draw(st.sampled_from([0.35, 0.25])))


# --- Cases ---


def common_cases() -> Iterator[Case]:
    """The cases that the count, the invariant and the certificate are all tried on."""
    yield Case("noisy arms", run_on(hard_mdps.noisy_arms(), horizon=1, epsilon=0.34))
    yield Case("a hidden room", run_on(hard_mdps.hidden_room(), horizon=4, epsilon=0.25))
    yield Case("a detour", run_on(detour(0.1, 0.95), horizon=3, epsilon=0.2))


def large_cases() -> Iterator[Case]:
    """A long horizon and many states, which take a learner that starts with nearly all its samples."""
    run = run_on(hard_mdps.long_wait(0.002), horizon=2000, epsilon=0.25)
    yield Case("a long wait, H = 2000", replace(run, samples_left=3, max_episodes=500), trials=1)
    run = run_on(hard_mdps.slippery_lock(12, first_key=0), horizon=30, epsilon=0.2)
    yield Case("a lock of twelve states", replace(run, samples_left=20, max_episodes=10_000), trials=1)


def count_cases() -> Iterator[Case]:
    """The count's cases, with sweeps of m, A and 1/epsilon."""
    yield from common_cases()
    for size in (1000, 4000, 16000):
        run = run_on(arms([1, 0])[0], horizon=1, epsilon=0.49, n_samples=size)
        yield Case(f"two arms, m = {size}", run, known={"quantity": size}, sweep=m)
    for size in (2, 8, 32):
        run = run_on(hard_mdps.one_good_arm(size, size // 2), horizon=1, epsilon=0.49, n_samples=1000)
        yield Case(f"{size} arms", run, known={"quantity": 1000 * (size - 1)}, sweep=A)
    for accuracy in (0.4, 0.2, 0.1):
        run = run_on(rare_state(2.1 * accuracy), horizon=1, epsilon=accuracy, n_samples=15_000)
        yield Case(f"a rare state, epsilon = {accuracy}", run, sweep=1 / epsilon)
    # The wrong door comes first, so it is taken until both actions behind it are known.
    run = run_on(hard_mdps.two_doors(1), horizon=2, epsilon=0.24)
    yield closed_form_case("two doors", run, 2 * run.n_samples)
    yield from large_cases()


def invariant_cases() -> Iterator[Case]:
    """The invariant's cases."""
    yield from to_the_certificate(common_cases())
    yield closed_form_case("a near tie", NEAR_TIE, TINY_GAP)
    run = run_on(hard_mdps.trickle(0.05), horizon=3, epsilon=0.9)
    yield closed_form_case("a trickle", replace(run, max_episodes=2 * run.n_samples), hard_mdps.TRICKLE_EXCESS)
    yield from large_cases()


def certificate_cases() -> Iterator[Case]:
    """The certificate's cases."""
    yield from to_the_certificate(common_cases())
    yield closed_form_case("a near tie", NEAR_TIE, TINY_GAP)
    yield closed_form_case("a toll", run_on(hard_mdps.toll(0.45), horizon=4, epsilon=0.4), hard_mdps.TOLL_GAP)
    yield closed_form_case("a near tie in a rare state", rare_near_tie(), TINY_GAP, trials=80)
    yield from large_cases()


def escape_cases() -> Iterator[Case]:
    """The cases of the counting step, which holds for any m."""
    run = run_on(arms([1, 0])[0], horizon=1, epsilon=0.49, n_samples=30_000)
    yield Case("two arms", run, known={"quantity": 60_000})
    yield Case("a rare state", run_on(rare_state(0.25), horizon=1, epsilon=0.1, n_samples=15_000))
    yield Case("a rare state, 3 samples", run_on(rare_state(0.01), horizon=1, epsilon=0.1, n_samples=3))
    yield Case("a detour", run_on(detour(0.1, 0.95), horizon=3, epsilon=0.2, n_samples=500))


# --- Measurement ---


def symbols(run: RmaxRun) -> dict[Any, Any]:
    """The value of each letter on this run."""
    return {m: run.n_samples, **run_symbols(run)}


def total_escapes(run: RmaxRun, rng: np.random.Generator) -> Measured:
    """The sum over the episodes of the chance of meeting an unknown state, in one run drawn with `rng`."""
    ledger = run.play(rng, plugged_parts())
    if ledger.final_gap is None:
        return Measured(ledger.escapes, reach=ledger.episodes)
    return Measured(ledger.escapes)


count = claim(
    "modi.lemma5.explicit",
    EXPLICIT.count,
    title="Rmax's mistakes on one MDP",
    part="count",
    symbols=symbols,
    over=rmax_runs(),
    cases=count_cases,
    roles=["planner"],
    measures="mistakes",
    is_certain=Run.is_certain,
    search_budget=160,
)(Run.mistakes)
invariant = invariant_of(count, EXPLICIT.invariant, invariant_cases, roles=["planner"])
certificate = certificate_of(count, EXPLICIT.certificate, certificate_cases, roles=["planner"])
escapes = count.variant(
    "modi.lemma5.explicit",
    ESCAPES,
    part="escapes",
    function=total_escapes,
    cases=escape_cases,
    measures="escapes",
    is_certain=Run.is_certain,
)
rate = count.implies("modi.lemma5.printed", PRINTED, RATE_PROOF, part="")

CLAIMS = [count, invariant, certificate, escapes, rate]
