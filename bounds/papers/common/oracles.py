"""The judge's own calculations. They share no code with `cmdp`, whose results they are used to score."""

from typing import Any

import numpy as np

import cmdp
from cmdp.checks import BoolArray, FloatArray


def optimal_totals(
    transitions: FloatArray, rewards: FloatArray, horizon: int, available: BoolArray | None = None
) -> FloatArray:
    """The most reward that is still to be had, as [step, state], by backward induction. Row `horizon` is 0.

    transitions: [state, action, next_state], in floats or in fractions.
    rewards: [state, action]. Negate them and the result for the least reward.
    available: [state, action], if some states lack some actions.

    Several problems can share the loop. With rewards[..., state, action], the result is [step, ..., state].
    """
    totals = np.zeros((horizon + 1, *rewards.shape[:-1]), dtype=transitions.dtype)
    for step in reversed(range(horizon)):
        action_values = rewards + (transitions @ totals[step + 1, ..., None, :, None])[..., 0]
        if available is not None:
            action_values = np.where(available, action_values, -np.inf)
        totals[step] = action_values.max(axis=-1)
    return totals


def optimal_value(mdp: cmdp.MDP, horizon: int) -> Any:
    """V*: the best reward per step in `mdp` over `horizon` steps, from its start distribution."""
    return mdp.initial @ optimal_totals(mdp.transitions, mdp.rewards, horizon, mdp.available)[0] / horizon
