"""Optimal policies and the values of policies, by backward induction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cmdp.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    ModelError,
    Policy,
    check_count,
    check_size,
    distributions,
    first_entry,
    fraction,
    frozen,
    is_exact,
)
from cmdp.compiling import compilable, compiled, compiled_in_place, run
from cmdp.mdp import MDP

TIE_TOLERANCE = 1e-12  # actions this close, relative to the values being summed, are tied


@dataclass(frozen=True, eq=False)
class Plan:
    """An optimal policy, int[horizon, state], and its value from the start distribution."""

    policy: IntArray
    value: float


def plan(mdp: MDP, horizon: int, discount: float = 1) -> Plan:
    """Maximise V = (1/H) E sum_{h<H} discount^h r(s_h, a_h): Eq. 1 of Modi et al. (2018), at discount 1.

    Of tied actions the lowest is taken, so that rounding does not choose the policy.
    """
    check_horizon(mdp, horizon)
    if not 0 <= discount <= 1:
        raise ModelError(f"discount must lie in [0, 1], not {discount}")
    factor, tolerance = (fraction(discount), 0) if is_exact(mdp.rewards) else (float(discount), TIE_TOLERANCE)
    totals = np.zeros((horizon + 1, mdp.n_states), dtype=mdp.rewards.dtype)
    policy = np.zeros((horizon, mdp.n_states), dtype=np.int64)
    run(
        maximise,
        mdp.transitions,
        mdp.rewards,
        mdp.available,
        factor,
        tolerance,
        np.empty_like(mdp.rewards[0]),
        totals,
        policy,
    )
    return Plan(policy, _value(mdp, totals))


def evaluate(mdp: MDP, policy: Policy) -> float:
    """The policy's expected reward per step, from the start distribution. Its first axis sets the horizon."""
    return _value(mdp, expected_totals(mdp, policy, mdp.rewards, np.zeros(mdp.n_states, dtype=bool)))


def total_reward(value: float, horizon: int) -> float:
    """Convert a value, which is a reward per step, to the sum over the episode that Hallak et al. (2015) call J."""
    return value * horizon


def uniform_policy(mdp: MDP, horizon: int) -> Policy:
    """Every available action equally often: float[horizon, state, action]."""
    check_horizon(mdp, horizon)
    return np.tile(mdp.available / mdp.available.sum(axis=1, keepdims=True), (horizon, 1, 1))


def check_horizon(mdp: MDP, horizon: int) -> None:
    check_count("horizon", horizon)
    check_size("a policy for this horizon", horizon, mdp.n_states, mdp.n_actions)


def action_weights(mdp: MDP, policy: Policy) -> FloatArray:
    """Either form of policy, checked against the MDP, as probabilities [horizon, state, action]."""
    policy = np.asarray(policy)
    deterministic = policy.shape[1:] == (mdp.n_states,) and policy.dtype.kind in "iu"
    if not deterministic and policy.shape[1:] != mdp.rewards.shape:
        raise ModelError(
            f"a policy is int[horizon, {mdp.n_states}] or float[horizon, {mdp.n_states}, {mdp.n_actions}], "
            f"not {policy.dtype}{list(policy.shape)}"
        )
    check_horizon(mdp, len(policy))
    if deterministic:
        if (outside := (policy < 0) | (policy >= mdp.n_actions)).any():
            entry, index = first_entry("policy", outside)
            raise ModelError(f"{entry} is {policy[index]}; the actions are 0 to {mdp.n_actions - 1}")
        policy = policy[..., None] == np.arange(mdp.n_actions)
    weights = distributions("policy", policy, is_exact(mdp.rewards))
    if (forbidden := (weights > 0) & ~mdp.available).any():
        raise ModelError(f"{first_entry('policy', forbidden)[0]} takes an action that its state does not have")
    return weights


def expected_totals(mdp: MDP, policy: Policy, rewards: FloatArray, stops: BoolArray) -> FloatArray:
    """The policy's expected sum of `rewards` still to come, [step, state]. A state in `stops` pays 1 and ends it."""
    weights = action_weights(mdp, policy)
    totals = np.zeros((len(weights) + 1, mdp.n_states), dtype=mdp.rewards.dtype)
    run(average, mdp.transitions, frozen(rewards), weights, stops, totals)
    return totals


def _value(mdp: MDP, totals: FloatArray) -> Any:
    if not is_exact(totals) and not np.isfinite(totals).all():
        raise ModelError("the rewards are too large: their sum overflows")
    value = (mdp.initial * totals[0]).sum() / (len(totals) - 1)
    return value if is_exact(totals) else float(value)


@compilable
def expectation(row: FloatArray, values: FloatArray) -> Any:
    total = 0
    for state in range(len(row)):
        total += row[state] * values[state]
    return total


@compiled_in_place
def maximise(
    transitions: FloatArray,
    rewards: FloatArray,
    available: BoolArray,
    discount: float,
    tolerance: float,
    worth: FloatArray,
    totals: FloatArray,
    policy: IntArray,
) -> None:
    """Fill `totals[step, state]` and `policy[step, state]` from the last step back. The last row of `totals` is 0.

    `worth[action]` is scratch space.
    """
    n_states, n_actions = rewards.shape
    for step in range(len(policy) - 1, -1, -1):
        later = totals[step + 1]
        scale = 0
        for total in later:
            scale = max(scale, abs(total))
        for state in range(n_states):
            best = -1
            for action in range(n_actions):
                if available[state, action]:
                    worth[action] = rewards[state, action] + discount * expectation(transitions[state, action], later)
                    if best < 0 or worth[action] > worth[best]:
                        best = action
            totals[step, state] = worth[best]
            good_enough = worth[best] - tolerance * max(abs(worth[best]), scale)
            for action in range(best):
                if available[state, action] and worth[action] >= good_enough:
                    best = action
                    break
            policy[step, state] = best


@compiled
def average(
    transitions: FloatArray, rewards: FloatArray, weights: FloatArray, stops: BoolArray, totals: FloatArray
) -> None:
    """Fill `totals[step, state]` for the policy `weights`, as `expected_totals` describes."""
    n_states, n_actions = rewards.shape
    for step in range(len(weights) - 1, -1, -1):
        for state in range(n_states):
            total = 0
            for action in range(n_actions):
                if weights[step, state, action] > 0 and not stops[state]:
                    later = expectation(transitions[state, action], totals[step + 1])
                    total += weights[step, state, action] * (rewards[state, action] + later)
            totals[step, state] = 1 if stops[state] else total
