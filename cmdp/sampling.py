"""Episodes drawn from an MDP, and models estimated from samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cmdp.arrays import FloatArray, IntArray, ModelError, Policy, check_count, check_size, frozen
from cmdp.compiling import compilable, compiled
from cmdp.mdp import CMDP, MDP
from cmdp.planning import action_weights


@dataclass(frozen=True, eq=False)
class Episodes:
    """states[episode, horizon + 1], actions[episode, horizon], and the expected rewards[episode, horizon]."""

    states: IntArray
    actions: IntArray
    rewards: FloatArray


def sample_episodes(mdp: MDP, policy: Policy, n_episodes: int, rng: np.random.Generator) -> Episodes:
    """Play the policy. Each episode takes the same number of draws, so two calls give what one longer call would."""
    weights = action_weights(mdp, policy)
    check_count("n_episodes", n_episodes, least=0)
    check_size("these episodes", n_episodes, len(weights) + 1)
    states = np.empty((n_episodes, len(weights) + 1), dtype=np.int64)
    actions = np.empty((n_episodes, len(weights)), dtype=np.int64)
    _play(thresholds(mdp.initial), thresholds(mdp.transitions), thresholds(weights), rng, states, actions)
    return Episodes(states, actions, mdp.rewards[states[:, :-1], actions])


def sample_model(model: MDP | CMDP, n_samples: int | Sequence[int], rng: np.random.Generator) -> MDP:
    """The empirical model (Modi et al. 2018, Eq. 2) from `n_samples` visits to every state and action.

    A visit pays 0 or 1, with the model's reward as its mean. For a CMDP, `n_samples` has a number for each context,
    and the samples are pooled. The start distribution is taken as known: it is the first context's.
    """
    mdps = [model] if isinstance(model, MDP) else list(model)
    shares = np.atleast_1d(n_samples).tolist()
    if len(shares) != len(mdps):
        raise ModelError(f"n_samples needs a number for each of the {len(mdps)} contexts, not {len(shares)}")
    for share in shares:
        check_count("n_samples", share, least=0)
    check_count("the sum of n_samples", sum(shares))
    if model.rewards.min() < 0 or model.rewards.max() > 1:
        raise ModelError("rewards must lie in [0, 1] to be sampled")
    arrivals, paid = np.zeros(mdps[0].transitions.shape), np.zeros(mdps[0].rewards.shape)
    for mdp, share in zip(mdps, shares, strict=True):
        for state in range(mdp.n_states):
            arrivals[state] += rng.multinomial(share, np.minimum(mdp.transitions[state].astype(np.float64), 1))
        paid += rng.binomial(share, mdp.rewards.astype(np.float64))
    arrivals /= sum(shares)
    return MDP(frozen(arrivals), paid / sum(shares), mdps[0].initial, mdps[0].available)


def thresholds(probabilities: FloatArray) -> FloatArray:
    """Running sums along the last axis, for `draw`. Each row ends on exactly 1, at its last possible outcome."""
    sums = np.cumsum(probabilities, axis=-1, dtype=np.float64)
    sums /= sums[..., -1:].copy()
    return sums


@compilable
def draw(row: FloatArray, uniform: float) -> int:
    """The outcome that a uniform number in [0, 1) selects from a row of `thresholds`."""
    return np.searchsorted(row, uniform, side="right")  # type: ignore[return-value]


@compilable
def draw_once(probabilities: FloatArray, uniform: float) -> int:
    """The same from the probabilities themselves, for a row that is used only once."""
    outcome = 0
    for index in range(len(probabilities)):
        if probabilities[index] > 0:
            outcome, uniform = index, uniform - probabilities[index]
            if uniform < 0:
                break
    return outcome


@compiled
def _play(
    initial: FloatArray,
    transitions: FloatArray,
    policy: FloatArray,
    rng: np.random.Generator,
    states: IntArray,
    actions: IntArray,
) -> None:
    for episode in range(len(states)):
        state = states[episode, 0] = draw(initial, rng.random())
        for step in range(len(policy)):
            action = actions[episode, step] = draw(policy[step, state], rng.random())
            state = states[episode, step + 1] = draw(transitions[state, action], rng.random())
