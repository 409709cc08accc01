"""Theorem 4: Cover-Rmax, at the paper's own r0 and m, makes few mistakes on a smooth CMDP.

The algorithm is in cmdp/observed/, and our explicit form is proved in docs/papers/proofs/observed.md.
`pac_checks` describes its three parts: the count, the invariant and the certificate.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st
from sympy import log, oo

import cmdp
from bounds.core.claims.case import Case
from bounds.core.claims.claim import Derivation, claim
from bounds.core.records.results import Chart
from bounds.core.symbolic.asymptotics import C, RateProof
from bounds.core.symbolic.formulas import value_of
from bounds.papers.common.letters import SAME_START, UNIT_REWARDS, A, H, N, S, delta, epsilon, m
from bounds.papers.modi2018.lemmas.lemma15 import SAMPLES_PER_PAIR
from bounds.papers.modi2018.notation import CITATION, DOMAIN, IN_RANGE, SMALL_DELTA
from bounds.papers.modi2018.rmax import hard_mdps, lemma5
from bounds.papers.modi2018.rmax.hard_mdps import TINY_GAP, arms, one_good_arm
from bounds.papers.modi2018.rmax.pac_checks import (
    certificate_of,
    closed_form_case,
    comparison_case,
    guarantee,
    invariant_of,
    mistakes_chart,
    most_escapes,
    plugin_case,
    run_symbols,
    to_the_certificate,
)
from bounds.papers.modi2018.rmax.runs import ORDERS, PooledRun, Run
from cmdp import observed
from cmdp.checks import FloatArray
from cmdp.observed import SmoothCMDP
from cmdp.observed.learners import Rmax

# --- Statement ---

# The Lipschitz constants that the learner is told, and those that the CMDP has.
L_p, L_r, slope_p, slope_r = sympy.symbols("L_p L_r slope_p slope_r", real=True)

SAMPLES = SAMPLES_PER_PAIR.subs(delta, delta / N)  # Lemma 15's m, for each of the cover's N balls

EXPLICIT = guarantee(
    mistakes=7 * most_escapes(N * S * A * sympy.ceiling(SAMPLES), log(2 / delta)) / (2 * epsilon),
    slack=5 * epsilon / 7,
    failure_probability=delta,
    assuming={**UNIT_REWARDS, **SAME_START, **IN_RANGE, "the CMDP is smooth": (slope_p <= L_p) & (slope_r <= L_r)},
    says="On a smooth CMDP, Cover-Rmax at the paper's r0 and m makes few mistakes, whatever the order of contexts.",
    source=f"Our form of {CITATION}, Theorem 4",
    where={m: sympy.ceiling(SAMPLES)},
)
PRINTED = replace(
    EXPLICIT.count,
    at_most=C * N * H**2 * S * A * (S + log(N * S * A / delta) * log(N / delta)) / epsilon**3,
    assuming={**EXPLICIT.count.assuming, **SMALL_DELTA},
    source=f"{CITATION}, Theorem 4",
    reading="Line 7 of Algorithm 2 is read as n >= m, and N is the size of the cover in use. The printed brackets do "
    "not pair; this is the smaller of their two readings.",
)
RATE_PROOF = RateProof(
    542,
    {**DOMAIN, N: (1, oo)},
    via=[542 * N * S * A * SAMPLES / (128 * epsilon)],
    argued_in="docs/papers/proofs/observed.md, Theorem 4",
)

# The paper's own last step: what its lemmas give is within a constant of what it prints.
AS_DERIVED = replace(
    PRINTED,
    at_most=C * N * H**2 * S * A * (S + log(N * S * A / delta)) * log(N / delta) / epsilon**3,
    says="Lemma 5 in each of N balls, at Lemma 15's m and a failure probability of delta/N.",
    reading="This is the reading of the brackets that the paper's own proof gives.",
)
FROM_THE_LEMMAS = N * lemma5.PRINTED.bound.subs({C: 1, m: SAMPLES_PER_PAIR}).subs(delta, delta / N)

# --- Hard instances ---


@dataclass(frozen=True, eq=False, kw_only=True)
class CoverRun(PooledRun):
    """Cover-Rmax at the paper's constants, told these Lipschitz constants."""

    role = "smooth_learner"

    lipschitz_transition: float = 0
    lipschitz_reward: float = 0

    def problem(self) -> SimpleNamespace:
        """All that a plugged-in learner is told."""
        return SimpleNamespace(
            **vars(super().problem()),
            lipschitz_transition=float(self.lipschitz_transition),
            lipschitz_reward=float(self.lipschitz_reward),
        )

    def learner(self) -> Rmax:
        """A fresh Cover-Rmax."""
        return observed.cover_rmax(
            *self.sizes,
            dimension=self.dimension,
            epsilon=self.epsilon,
            delta=self.delta,
            lipschitz_transition=self.lipschitz_transition,
            lipschitz_reward=self.lipschitz_reward,
        )


_ENDS = np.array([[0], [1]])
_CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def midpoints(count: int) -> FloatArray:
    """So many contexts, evenly spread along [0, 1]."""
    return (np.arange(count)[:, None] + 0.5) / count


def one_context(mdp: cmdp.MDP, horizon: int, epsilon: float, delta: float = 0.25) -> CoverRun:
    """Cover-Rmax at these settings, in a CMDP whose only context has this MDP."""
    world = SmoothCMDP(np.zeros((1, 1)), cmdp.CMDP.of([mdp]))
    return CoverRun(world=world, horizon=horizon, epsilon=epsilon, delta=delta)


def one_door(right: int) -> cmdp.MDP:
    """For horizon 2. Action `right` leads to a state that pays 1, and the other stays."""
    transitions = hard_mdps.absorbing(2, 2)
    transitions[0, right] = (0, 1)
    return cmdp.MDP(transitions, [[0, 0], [1, 1]], [1, 0])


def noisy_doors() -> cmdp.MDP:
    """For horizon 2. The last of eight actions surely leads to a state that pays 1, and the others with chance 0.55.

    A learner that trusts up to three samples of a transition usually settles for one of those.
    """
    transitions = hard_mdps.absorbing(2, 8)
    transitions[0] = (0.45, 0.55)
    transitions[0, -1] = (0, 1)
    return cmdp.MDP(transitions, [[0] * 8, [1] * 8], [1, 0])


def drifting(context: FloatArray) -> cmdp.MDP:
    """The MDP at this context in [0, 1], with S = A = 2. The better action changes half way; L_p = 1/4, L_r = 1/2."""
    (place,) = context
    rises = 0.3 + place / 8 + np.array([0, 0.2])
    rows = np.stack([1 - rises, rises], axis=-1)
    return cmdp.MDP([rows] * 2, [[0.25 + place / 2, 0.75 - place / 2]] * 2, [1, 0])


def ring(context: FloatArray) -> cmdp.MDP:
    """The MDP at this context in [0, 1]: five states in a ring, with L_p = 0.04 and L_r = 0.2.

    Action a moves 1 + a places, or else slips to any state. The action that pays more alternates around the ring, and
    in the last state it changes with the context.
    """
    (place,) = context
    slip = 0.3 + place / 40
    moves = np.stack([np.roll(np.eye(5), places, axis=1) for places in (1, 2)], axis=1)
    rewards = [[0.9, 0.1], [0.2, 0.8], [0.7, 0.1], [0.3, 0.9], [0.4 + place / 5, 0.6 - place / 5]]
    return cmdp.MDP((1 - slip) * moves + slip / 5, rewards)


def detour_at(context: FloatArray) -> cmdp.MDP:
    """The detour at this context in the unit square, whose axes move its slip and its prize."""
    return hard_mdps.detour(0.05 + context[0] / 80, 1 - context[1] / 20)


DRIFTING = CoverRun(
    world=SmoothCMDP.of(drifting, midpoints(32)),
    horizon=2,
    epsilon=0.25,
    delta=0.25,
    lipschitz_transition=0.25,
    lipschitz_reward=0.5,
    max_episodes=5_000_000,
)
RING = CoverRun(
    world=SmoothCMDP.of(ring, midpoints(16)),
    horizon=5,
    epsilon=0.1,
    delta=0.1,
    lipschitz_transition=0.04,
    lipschitz_reward=0.2,
    max_episodes=100_000_000,
)

# --- Strategy ---


@st.composite
def cover_runs(draw: st.DrawFn, *, max_states: int = 2, max_actions: int = 3, max_horizon: int = 2) -> CoverRun:
    """Smooth CMDPs of up to these sizes, on a few corners and midpoints of the unit box.

    The learner is told their measured Lipschitz constants, rounded up.
    """
    dimension = draw(st.integers(1, 3))
    sites = st.tuples(*[st.sampled_from([0, 1, 0.5])] * dimension)
    contexts = np.array(draw(st.lists(sites, min_size=1, max_size=3, unique=True)))
    models = draw(hard_mdps.rival_mdps(len(contexts), max_states=max_states, max_actions=max_actions))
    world = SmoothCMDP(contexts, models)
    transition, reward = (round(slope + 0.005, 2) for slope in np.add(world.lipschitz_constants(), 1e-6))
    return CoverRun(
        world=world,
        horizon=draw(st.integers(1, max_horizon)),
        epsilon=draw(st.sampled_from([0.75, 0.6])),
        delta=0.5,
        order=draw(st.sampled_from(ORDERS)),
        lipschitz_transition=transition,
        lipschitz_reward=reward,
    )


# --- Cases ---


def samples_of(run: CoverRun, balls: int) -> int:
    """The paper's m for this run on a cover of so many `balls`, from the statement and not from the learner."""
    n_states, n_actions, horizon = run.sizes
    samples = value_of(SAMPLES, N=balls, S=n_states, A=n_actions, H=horizon, epsilon=run.epsilon, delta=run.delta)
    return math.ceil(samples)


def _counted_case(name: str, run: CoverRun, *, balls: int, wrong_arms: int, sweep: Any = None) -> Case:
    """With one state and certain rewards, each wrong arm in a visited ball is pulled exactly m times."""
    return Case(name, run, known={"quantity": wrong_arms * samples_of(run, balls), "N": balls}, sweep=sweep)


def bandit_cases() -> Iterator[Case]:
    """CMDPs of one state, which come nearest to the bound."""
    run = one_context(one_good_arm(50, 17), horizon=1, epsilon=0.99, delta=0.1)
    yield _counted_case("fifty arms", run, balls=1, wrong_arms=49)

    world = SmoothCMDP(_ENDS, arms([1, 0], [0, 1]))
    run = CoverRun(world=world, horizon=1, epsilon=0.99, delta=0.25, lipschitz_reward=1, episodes=44_000)
    yield _counted_case("opposite rewards", run, balls=5, wrong_arms=2)

    world = SmoothCMDP(_CORNERS, arms(*np.eye(4)[[2, 0, 3, 1]].tolist()))
    run = CoverRun(
        world=world, horizon=1, epsilon=0.9, delta=0.25, lipschitz_transition=2, lipschitz_reward=1, order="persistent"
    )
    yield _counted_case("a best arm for each corner", run, balls=13**2, wrong_arms=12)

    run = one_context(hard_mdps.noisy_arms(), horizon=1, epsilon=0.69)
    yield Case("noisy arms", replace(run, episodes=50_000))


def planning_cases() -> Iterator[Case]:
    """CMDPs of several states, in which the learner has to explore and to plan."""
    yield Case("a hidden room", one_context(hard_mdps.hidden_room(), horizon=4, epsilon=0.5))

    world = SmoothCMDP.of(detour_at, list(product((0.25, 0.75), repeat=2)))
    run = CoverRun(world=world, horizon=3, epsilon=0.55, delta=0.5, lipschitz_transition=0.025, lipschitz_reward=0.05)
    yield Case("a detour on a square", replace(run, order="random"), known={"N": 1})
    run = replace(run, epsilon=0.4, delta=0.25, order="persistent")
    yield Case("a detour on a square, four balls", run, known={"N": 4})

    yield Case("drifting rewards, eight balls", DRIFTING, known={"N": 8}, profile="full")


def large_cases() -> Iterator[Case]:
    """A long horizon and many states, which take a learner that starts with nearly all its samples."""
    run = one_context(hard_mdps.long_wait(0.002), horizon=2000, epsilon=0.5)
    yield Case("a long wait, H = 2000", replace(run, samples_left=3, max_episodes=500), trials=1)

    world = SmoothCMDP(_ENDS, cmdp.CMDP.of([hard_mdps.slippery_lock(12, first_key) for first_key in (0, 1)]))
    run = CoverRun(world=world, horizon=30, epsilon=0.4, delta=0.25, lipschitz_transition=2, lipschitz_reward=0.05)
    yield Case("two locks of twelve states", replace(run, samples_left=20, max_episodes=10_000), trials=1)


def plugin_cases() -> Iterator[Case]:
    """Runs that are short enough for a learner in plain Python."""
    for door in (0, 1):  # an episode at the wrong door tries it twice
        run = replace(one_context(one_door(door), horizon=2, epsilon=0.49, delta=0.5), episodes=300_000)
        yield plugin_case(f"a door behind action {door}", run, math.ceil(samples_of(run, 1) / 2))

    # Here even the uniform policy is a mistake.
    run = replace(one_context(one_good_arm(6, 2), horizon=1, epsilon=0.8, delta=0.5), episodes=40_000)
    yield plugin_case("one arm in six", run, 5 * samples_of(run, 1))

    world = SmoothCMDP(_CORNERS, arms(*np.eye(2)[[0, 1, 1, 0]].tolist()))
    run = CoverRun(world=world, horizon=1, epsilon=0.99, delta=0.5, lipschitz_reward=1)
    yield comparison_case("a chequered square, briefly", run, episodes=10_000)


def sweep_cases() -> Iterator[Case]:
    """The sweeps of 1/epsilon and of N, from which the report fits the growth."""
    for accuracy in (0.8, 0.4, 0.2):
        run = one_context(hard_mdps.rare_state(1.05 * accuracy), horizon=1, epsilon=accuracy)
        yield Case(f"a rare state, epsilon = {accuracy}", run, sweep=1 / epsilon)
    for balls in (2, 8, 32):
        world = SmoothCMDP(midpoints(balls), arms(*[[0, 1]] * balls))
        run = CoverRun(world=world, horizon=1, epsilon=0.5, delta=0.25, lipschitz_reward=balls / 8)
        yield _counted_case(f"{balls} balls", run, balls=balls, wrong_arms=balls, sweep=N)


def count_cases() -> Iterator[Case]:
    """The count's cases."""
    yield from bandit_cases()
    yield from plugin_cases()
    yield from planning_cases()
    yield Case("a ring of five states, eight balls", RING, known={"N": 8}, profile="full")
    yield from sweep_cases()

    # The wrong door is taken m times where it comes second, and 2m times where it comes first and wins the ties.
    world = SmoothCMDP(_ENDS, cmdp.CMDP.of([hard_mdps.two_doors(0), hard_mdps.two_doors(1)]))
    run = CoverRun(world=world, horizon=2, epsilon=0.49, delta=0.25, lipschitz_transition=2)
    yield closed_form_case("two doors", run, 3 * samples_of(run, 33))
    yield from large_cases()


def gap_cases() -> Iterator[Case]:
    """The cases that the invariant and the certificate share."""
    yield from to_the_certificate(bandit_cases())
    yield from to_the_certificate(planning_cases())

    world = SmoothCMDP(np.arange(4)[:, None] / 3, hard_mdps.near_tie(4))
    run = CoverRun(world=world, horizon=1, epsilon=0.9, delta=0.5, lipschitz_reward=3, order="persistent")
    yield closed_form_case("a near tie", run, TINY_GAP)

    # The first context supplies all the samples, and the second pays for it with the ball's whole diameter.
    world = SmoothCMDP(_ENDS, arms([1, 0.9, 0], [0.8, 1, 0]))
    run = CoverRun(world=world, horizon=1, epsilon=0.8, delta=0.5, lipschitz_reward=0.2, order="persistent")
    yield closed_form_case("two ends of one ball", run, 0.2)
    yield from large_cases()


def invariant_cases() -> Iterator[Case]:
    """The invariant's cases."""
    yield from gap_cases()
    run = one_context(hard_mdps.trickle(0.05), horizon=3, epsilon=0.9, delta=0.5)
    yield closed_form_case("a trickle", replace(run, max_episodes=2 * samples_of(run, 1)), hard_mdps.TRICKLE_EXCESS)


def certificate_cases() -> Iterator[Case]:
    """The certificate's cases."""
    yield from gap_cases()
    run = one_context(hard_mdps.toll(0.45), horizon=4, epsilon=0.8, delta=0.5)
    yield closed_form_case("a toll", run, hard_mdps.TOLL_GAP)
    yield Case("noisy doors", one_context(noisy_doors(), horizon=2, epsilon=0.3), trials=1)


# --- Measurement ---


def symbols(run: CoverRun) -> dict[Any, Any]:
    """The value of each letter on this run."""
    assert isinstance(run.world, SmoothCMDP)
    transition_slope, reward_slope = run.world.lipschitz_constants()
    return {
        N: run.learner().model.cover.size,
        L_p: run.lipschitz_transition,
        L_r: run.lipschitz_reward,
        slope_p: round(transition_slope, 12),
        slope_r: round(reward_slope, 12),
        **run_symbols(run),
    }


def mistakes_over_time(rng: np.random.Generator) -> Chart:
    """The report's chart of runs on the drifting CMDP, drawn with `rng`."""

    def bound_of(run: CoverRun) -> float:
        return value_of(EXPLICIT.count.bound, N=8, S=2, A=2, H=2, epsilon=run.epsilon, delta=run.delta)

    caption = (
        "Cover-Rmax at S = A = H = 2, eight balls and epsilon = 1/4, up to the point from which no episode can err."
    )
    return mistakes_chart(caption, {"Cover-Rmax": DRIFTING}, bound_of, rng)


count = claim(
    "modi.theorem4.explicit",
    EXPLICIT.count,
    title="Cover-Rmax's mistakes",
    part="count",
    symbols=symbols,
    over=cover_runs(),
    cases=count_cases,
    studies=[mistakes_over_time],
    roles=["smooth_learner", "planner"],
    measures="mistakes",
    is_certain=Run.is_certain,
    skip_reason=Run.skip_reason,
    search_budget=150,
)(Run.mistakes)
invariant = invariant_of(count, EXPLICIT.invariant, invariant_cases, roles=["planner"])
certificate = certificate_of(count, EXPLICIT.certificate, certificate_cases, roles=["planner"])
rate = count.implies("modi.theorem4.printed", PRINTED, RATE_PROOF, part="rate")
derivation = Derivation(
    "modi.theorem4.printed",
    AS_DERIVED,
    part="derivation",
    premises="Lemmas 5 and 15",
    derived=FROM_THE_LEMMAS,
    domination=RateProof(128, RATE_PROOF.domain),
)

CLAIMS = [count, invariant, certificate, rate, derivation]
