"""The three checks that every PAC claim gets, and the models that several of them are tried on."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import cmdp
from bounds.claims._models import shared_symbols
from bounds.definition import Case, Claim, Limited, claim
from bounds.instances.observed import Run
from bounds.oracles import optimal_value
from bounds.records import Chart, Series
from bounds.statements.letters import A, H, S, d, delta, epsilon
from bounds.statements.modi_rmax import Gap, Guarantee


def largest_gap(mdps: Iterable[cmdp.MDP], horizon: int) -> float:
    """The most that any policy can lose. If it is small, no learner could be caught in a mistake."""
    pairs = ((mdp, cmdp.MDP(mdp.transitions, -mdp.rewards, mdp.initial)) for mdp in mdps)
    return max(float(optimal_value(mdp, horizon) + optimal_value(opposite, horizon)) for mdp, opposite in pairs)


def run_symbols(run: Run) -> dict[Any, Any]:
    return {
        **dict(zip((S, A, H), run.sizes, strict=True)),
        d: run.dimension,
        epsilon: run.epsilon,
        delta: run.delta,
        Gap: round(largest_gap(run.world.mdps(), run.horizon), 12),
        **shared_symbols(*run.world.models),
    }


def mistakes(run: Run, rng: np.random.Generator) -> float | Limited:
    if not run.max_episodes:
        return Limited(0, 0)
    ledger = run.play(rng)
    if ledger.marginal:  # gaps too close to epsilon to call can refute nothing, and confirm nothing
        return Limited(ledger.mistakes, 0)
    if ledger.final_gap is None:
        return Limited(ledger.mistakes, ledger.episodes)
    return math.inf if ledger.final_gap > run.threshold else ledger.mistakes


def excess(run: Run, rng: np.random.Generator) -> Limited:
    if not run.max_episodes:
        return Limited(0, 0)
    ledger = run.play(rng)
    return Limited(ledger.excess, 1 - ledger.least_escape)


def final_gap(run: Run, rng: np.random.Generator) -> float | Limited:
    gap = run.play(rng).final_gap
    return Limited(0, 0) if gap is None else gap


def pac_claim(
    id: str, says: Guarantee, cases: Callable[[], Iterable[Case]], studies: Sequence[Any] = (), **shared: Any
) -> list[Claim]:
    """The count, the invariant and the certificate. Sweeps and closed forms among the cases are the count's alone.

    On a user's model, where runs are long, the certificate is used only to make the count final.
    """
    count = claim(id, says.mistakes, part="count", cases=cases, studies=studies, **shared)(mistakes)
    others = count.variant(id, says.invariant, cases=partial(_without_counts, cases), auxiliary=True)
    return [
        count,
        others.variant(id, says.invariant, part="invariant", function=excess),
        others.variant(id, says.certificate, part="certificate", function=final_gap, on_model=None),
    ]


def _without_counts(cases: Callable[[], Iterable[Case]]) -> Iterator[Case]:
    return (replace(case, known={}) for case in cases() if case.sweep is None)


def mistake_curve(caption: str, runs: Mapping[str, tuple[Run, float]], rng: np.random.Generator) -> Chart:
    """Cumulative mistakes in one run of each, beside its bound."""
    series = []
    for name, (run, bound) in runs.items():
        episodes, made = run.play(rng).curve.T.tolist()
        series += [Series(name, episodes, made), Series("its bound", [1, episodes[-1]], [bound] * 2, formula=True)]
    return Chart(caption, "episodes", "mistakes so far", series)


def arms(*rewards: Sequence[float]) -> cmdp.CMDP:
    """One state. Each context has its own rewards[action]."""
    return cmdp.CMDP(np.ones((len(rewards), 1, len(rewards[0]), 1)), np.array(rewards, dtype=float)[:, None])


def hidden_room() -> cmdp.MDP:
    """Nothing pays in state 0. Action 2 of four leads to state 1, which pays 1 and absorbs.

    At horizon 4, state 0 becomes known before state 1 does, so only optimism leads a learner back there.
    """
    transitions = np.eye(2)[:, None].repeat(4, axis=1)
    transitions[0, 2] = (0, 1)
    return cmdp.MDP(transitions, [[0] * 4, [1] * 4], [1, 0])


def rare_state(chance: float) -> cmdp.MDP:
    """Only action 1 in state 1 pays, and an episode starts there with this chance."""
    return cmdp.MDP(np.full((2, 2, 2), 0.5), [[0, 0], [0, 1]], [1 - chance, chance])


def detour(slip: float, worth: float) -> cmdp.MDP:
    """Three states, for horizons from 3. Nothing pays at the start but a decoy; the other action leads to a prize.

    The decoy pays 0.1 and leads to a state that pays nothing. Either move goes the other's way with chance `slip`.
    """
    transitions = np.eye(3)[:, None].repeat(2, axis=1)
    transitions[0] = [(0, slip, 1 - slip), (0, 1 - slip, slip)]
    return cmdp.MDP(transitions, [[0.1, 0], [worth, 0.05], [0.0, 0.0]], [1, 0, 0])
