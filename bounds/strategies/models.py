"""Distributions, MDPs and policies. They are built from small whole numbers, so that they shrink to round ones."""

import math

import numpy as np
from hypothesis import strategies as st

import cmdp
from cmdp.arrays import FloatArray, IntArray, Policy

_WEIGHTS = st.sampled_from([0, 1, 0, 2, 0, 3, 5, 15])  # zeros are common, since the hard instances are sparse
UNIT = st.sampled_from([0, 1, 0.5, 0, 1, 0.25, 0.75, 0.1, 0.9, 0.3, 0.6])


@st.composite
def tables(draw: st.DrawFn, entries: st.SearchStrategy[float], *shape: int) -> FloatArray:
    return np.array([draw(entries) for _ in range(math.prod(shape))]).reshape(shape)


@st.composite
def distributions(draw: st.DrawFn, *shape: int) -> FloatArray:
    """An array of this shape whose last axis sums to 1. Zeros and certainties are common."""
    weights: IntArray = draw(tables(_WEIGHTS, *shape)).reshape(-1, shape[-1])
    for row in np.flatnonzero(weights.sum(axis=-1) == 0):
        weights[row, draw(st.integers(0, shape[-1] - 1))] = 1
    return (weights / weights.sum(axis=-1, keepdims=True)).reshape(shape)


@st.composite
def mdps(
    draw: st.DrawFn, *, min_states: int = 1, max_states: int = 4, min_actions: int = 1, max_actions: int = 3
) -> cmdp.MDP:
    """MDPs with rewards in [0, 1]."""
    n_states, n_actions = draw(st.integers(min_states, max_states)), draw(st.integers(min_actions, max_actions))
    transitions = draw(distributions(n_states, n_actions, n_states))
    return cmdp.MDP(transitions, draw(tables(UNIT, n_states, n_actions)), draw(distributions(n_states)))


@st.composite
def policies(draw: st.DrawFn, mdp: cmdp.MDP, horizon: int) -> Policy:
    """Deterministic and random policies that repeat a cycle of up to three steps."""
    period = draw(st.integers(1, min(horizon, 3)))
    if draw(st.booleans()):
        cycle = draw(distributions(period, mdp.n_states, mdp.n_actions))
    else:
        cycle = draw(tables(st.integers(0, mdp.n_actions - 1), period, mdp.n_states))
    return cycle[np.arange(horizon) % period]


@st.composite
def neighbours(draw: st.DrawFn, mdp: cmdp.MDP, distance: float, reward_distance: float) -> cmdp.MDP:
    """MDPs whose rows are within `distance` of this one's in L1, and whose rewards are within `reward_distance`."""
    share = min(distance / 2, 1)
    transitions = (1 - share) * mdp.transitions + share * draw(distributions(*mdp.transitions.shape))
    if reward_distance == 0:
        return cmdp.MDP(transitions, mdp.rewards, mdp.initial)
    shift = reward_distance * (2 * draw(tables(UNIT, *mdp.rewards.shape)) - 1)
    return cmdp.MDP(transitions, np.clip(mdp.rewards + shift, 0, 1), mdp.initial)
