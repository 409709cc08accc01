"""Instances for the lemmas."""

import math
from collections.abc import Callable

import numpy as np
import sympy
from hypothesis import strategies as st

import cmdp
from bounds.instances.lemmas import METRICS, Cell, Draws, KnownStates, ModelPair, Packing, Visits
from bounds.statements.formulas import evaluate, number
from bounds.statements.modi_lemmas import SAMPLES_PER_PAIR
from bounds.strategies.models import mdps, neighbours, policies, tables

_SHARES = st.sampled_from([0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])


@st.composite
def nearby_mdps(
    draw: st.DrawFn,
    *,
    same_rewards: bool = False,
    max_states: int = 4,
    max_actions: int = 3,
    min_horizon: int = 1,
    max_horizon: int = 12,
    max_distance: float | Callable[[int, int], float] = 2,
) -> ModelPair:
    """Pairs of MDPs with a policy. `max_distance` limits their L1 distance; it may depend on (n_states, horizon)."""
    first = draw(mdps(max_states=max_states, max_actions=max_actions))
    horizon = draw(st.integers(min_horizon, max_horizon))
    limit = max_distance(first.n_states, horizon) if callable(max_distance) else max_distance
    second = draw(neighbours(first, limit * draw(_SHARES), 0 if same_rewards else draw(_SHARES) / 2))
    return ModelPair(first, second, draw(policies(first, horizon)))


@st.composite
def known_states(draw: st.DrawFn, *, max_states: int = 5, max_actions: int = 3, max_horizon: int = 6) -> KnownStates:
    """MDPs with most of their states known, the likeliest start among them, and a policy."""
    mdp = draw(mdps(max_states=max_states, max_actions=max_actions))
    known = draw(tables(st.sampled_from([True, False, True]), mdp.n_states))
    known[mdp.initial.argmax()] = True
    return KnownStates(mdp, known, draw(policies(mdp, draw(st.integers(1, max_horizon)))))


@st.composite
def draws(draw: st.DrawFn, *, watched: bool = False) -> Draws:
    """Few enough draws for an exact sum, at thresholds where Weissman's bound is mostly below 1.

    If `watched`, they are followed for a while after the first.
    """
    weights = tuple(draw(st.lists(st.integers(0, 5), min_size=1, max_size=4).filter(any)))
    twentieths = draw(st.integers({1: 4, 2: 6, 3: 10, 4: 14}[len(weights)], 30))
    first = math.ceil(2 * len(weights) * (20 / twentieths) ** 2) + draw(st.sampled_from([1, 2, 3, 4, 6, 9, 0, -1]))
    first = max(first, 1)
    return Draws(weights, first, first + (draw(st.integers(0, 8)) if watched else 0), twentieths / 20)


@st.composite
def visits(draw: st.DrawFn, *, watched: bool = False) -> Visits:
    """A state and action that episodes of a policy keep visiting, and as many visits as make the bound about 1/4."""
    mdp = draw(mdps(min_states=2))  # with one, the explicit bound is 0, which no number of trials can confirm
    policy = draw(policies(mdp, draw(st.integers(1, 6))))
    state = int(mdp.initial.argmax())
    action = int(policy[0, state].argmax() if policy.ndim == 3 else policy[0, state])
    threshold = draw(st.sampled_from([0.5, 0.25, 0.1]))
    first = math.ceil(2 * (mdp.n_states * (math.log(2) if watched else 1) + math.log(4)) / threshold**2)
    return Visits(mdp, policy, state, action, first, first * (3 if watched else 1), threshold)


def samples_per_pair(n_states: int, n_actions: int, horizon: int, epsilon: float, delta: float) -> int:
    """The m that Lemma 15 asks for."""
    values = {"S": n_states, "A": n_actions, "H": horizon, "epsilon": epsilon, "delta": delta}
    return int(sympy.ceiling(evaluate(SAMPLES_PER_PAIR, {name: number(x) for name, x in values.items()})))


@st.composite
def cells(draw: st.DrawFn, *, width: float = 1) -> Cell:
    """Cells up to `width` times as wide as Lemma 15 allows, with its number of samples split among their contexts."""
    centre = draw(mdps(max_states=3, max_actions=2))
    horizon, epsilon = draw(st.integers(1, 4)), draw(st.sampled_from([0.5, 1, 0.1]))
    delta = draw(st.sampled_from([0.25, 0.125, 0.4]))
    radius = 0.999 * width * epsilon / 16  # so that two members are within the diameter of each other
    members = draw(st.lists(neighbours(centre, radius / horizon, radius), min_size=1, max_size=3))
    total = samples_per_pair(centre.n_states, centre.n_actions, horizon, epsilon, delta)
    cuts = sorted(total * draw(st.integers(0, 4)) // 4 for _ in members[1:])
    return Cell(cmdp.CMDP.of(members), tuple(np.diff([0, *cuts, total]).tolist()), horizon, epsilon, delta)


@st.composite
def packings(draw: st.DrawFn, *, spacing: float = 8, max_dimension: int = 3) -> Packing:
    """Points at least `spacing` gaps apart under one of three metrics, and probes within their reach."""
    dimension, gap = draw(st.integers(1, max_dimension)), draw(st.sampled_from([1 / 8, 1 / 32, 1 / 4, 1 / 2]))
    sites = draw(st.lists(st.tuples(*[st.integers(0, 2)] * dimension), min_size=1, max_size=3, unique=True))
    points = np.array(sites) * gap * (spacing + draw(st.sampled_from([0, 0.25, 1])))
    n_actions = draw(st.integers(1, 3))
    hidden = draw(tables(st.integers(0, n_actions - 1), len(sites), draw(st.integers(1, 2))))
    near = draw(st.lists(st.integers(0, len(sites) - 1), min_size=1, max_size=4))
    probes = points[near] + draw(tables(st.integers(-6, 6), len(near), dimension)) * gap / 4
    return Packing(points, hidden, n_actions, gap, probes, draw(st.sampled_from(METRICS)))
