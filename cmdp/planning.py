"""Optimal policies and the values of policies, by backward induction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cmdp._jit.induction import backward_induction, policy_totals
from cmdp.checks import (
    BoolArray,
    FloatArray,
    IntArray,
    ModelError,
    Policy,
    check_count,
    check_size,
    first_entry,
    fraction,
    frozen,
    is_exact,
    numbers,
    policy_array,
)
from cmdp.mdp import CMDP, MDP

TIE_TOLERANCE = 1e-12  # An action is tied with its state's best if it falls short by at most this share of that value.


@dataclass(frozen=True, eq=False)
class Plan:
    """An optimal policy, int[horizon, state], and its value from the start distribution.

    The plan for a CMDP has both for every context: policy[context, horizon, state] and value[context].
    """

    policy: IntArray
    value: Any


def plan(mdp: MDP | CMDP, horizon: int, discount: float = 1) -> Plan:
    """Solve V_h(s) = max_a r(s, a) + discount * sum_t p(t | s, a) V_{h+1}(t), back from V_H = 0.

    mdp: an MDP, or a CMDP, each of whose contexts is planned for as if it were known.
    horizon: the number of steps, H.
    discount: a number in [0, 1].

    Returns a `Plan`, whose value is the reward per step, E V_0(s_0) / H: Eq. 1 of Modi et al. (2018) at discount 1.
    Of actions that are tied but for rounding, the lowest is taken. Each state's own V_h(s) sets that scale, so a huge
    reward elsewhere blurs no choice.
    """
    check_horizon(mdp, horizon)
    if not 0 <= discount <= 1:
        raise ModelError(f"discount must lie in [0, 1], not {discount}")
    if is_exact(mdp.rewards):
        best = backward_induction(mdp, horizon, fraction(discount), tolerance=0)
    else:
        best = backward_induction(mdp, horizon, float(discount), TIE_TOLERANCE)
        _check_finite(best.values)
    if isinstance(mdp, CMDP):
        return Plan(best.policies, best.values)
    return Plan(best.policies[0], best.values.item())


def evaluate(mdp: MDP, policy: Policy) -> float:
    """The expected reward per step of `policy` in `mdp`, from the start distribution.

    The policy is int[horizon, state] or float[horizon, state, action], and its first axis sets the horizon.
    The result is a `Fraction` if the model is held in fractions.
    """
    totals = expected_totals(mdp, policy, mdp.rewards, stops=np.zeros(mdp.n_states, dtype=bool))
    horizon = len(totals) - 1
    if is_exact(totals):
        return (mdp.initial * totals[0]).sum() / horizon
    _check_finite(totals)
    return float((mdp.initial * totals[0]).sum() / horizon)


def total_reward(value: float, horizon: int) -> float:
    """Convert `value`, a reward per step, to the sum over `horizon` steps, which Hallak et al. (2015) call J."""
    return value * horizon


def uniform_policy(mdp: MDP, horizon: int) -> Policy:
    """The policy, float[horizon, state, action], that takes every available action of `mdp` equally often."""
    check_horizon(mdp, horizon)
    return np.tile(mdp.available / mdp.available.sum(axis=1, keepdims=True), (horizon, 1, 1))


def expected_totals(mdp: MDP, policy: Policy, rewards: FloatArray, stops: BoolArray) -> FloatArray:
    """The policy's expected sum of `rewards[state, action]` still to come, as [step, state].

    A state that is marked in `stops[state]` pays 1 and ends the episode.
    """
    return policy_totals(mdp, action_weights(mdp, policy), rewards, stops)


def action_weights(mdp: MDP, policy: Policy) -> FloatArray:
    """Either form of policy, checked against the MDP, as probabilities [horizon, state, action]."""
    policy = checked_policy(mdp, policy)
    if policy.ndim == 3:
        return policy
    return numbers("policy", policy[..., None] == np.arange(mdp.n_actions), exact=is_exact(mdp.rewards))


def checked_policy(mdp: MDP, policy: Policy) -> Policy:
    """Either form of policy as a read-only array. It is refused unless `mdp` has every action that it takes."""
    policy = policy_array(policy, mdp.n_states, mdp.n_actions, exact=is_exact(mdp.rewards))
    check_horizon(mdp, len(policy))
    if mdp.available.all():
        return frozen(policy)
    missing = ~mdp.available
    forbidden = missing[np.arange(mdp.n_states), policy] if policy.ndim == 2 else missing & (policy > 0)
    if forbidden.any():
        raise ModelError(f"{first_entry('policy', forbidden).name} takes an action that its state does not have")
    return frozen(policy)


def check_horizon(mdp: MDP | CMDP, horizon: int) -> None:
    """Refuse a horizon that is not a positive whole number, or for which a policy in `mdp` would be too large."""
    check_count("horizon", horizon)
    check_size("a policy for this horizon", horizon, *mdp.rewards.shape)


def _check_finite(totals: FloatArray) -> None:
    if not np.isfinite(totals).all():
        raise ModelError("the rewards are too large: their sum overflows")
