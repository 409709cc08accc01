"""Cover-Rmax and KWIK_LR-Rmax in straightforward NumPy, with exact gaps: the peers, and an oracle for the fast loop.

They replan in each episode, in the induced MDP. Whatever depends on a listed context alone is computed ahead, for all
contexts at once. They use the random numbers in the order that `play` does, so the accounts must agree.
"""

import numpy as np


class Cover:
    """Equal cells of [0, 1]."""

    def __init__(self, n_balls, n_samples, n_states, n_actions):
        self.n_samples = n_samples
        self.visits = np.zeros((n_balls, n_states, n_actions), dtype=int)
        self.sums = np.zeros((n_balls, n_states, n_actions, n_states + 1))

    def predict(self, context):
        """For each pair: whether it is known, its updates, its transitions and its reward."""
        self.ball = min(int(context[0] * len(self.visits)), len(self.visits) - 1)
        visits, means = self.visits[self.ball], self.sums[self.ball] / self.n_samples
        return visits >= self.n_samples, visits, means[..., :-1], means[..., -1]

    def update(self, state, action, next_state, reward):
        if self.visits[self.ball, state, action] < self.n_samples:
            self.visits[self.ball, state, action] += 1
            self.sums[self.ball, state, action, next_state] += 1
            self.sums[self.ball, state, action, -1] += reward


class Kwik:
    def __init__(self, dimension, alpha, n_states, n_actions):
        self.alpha, self.ranks = alpha, np.arange(1, n_states + 1)
        self.visits = np.zeros((n_states, n_actions), dtype=int)
        self.inverse = np.tile(np.eye(dimension), (n_states, n_actions, 1, 1))
        self.sums = np.zeros((n_states, n_actions, dimension, n_states + 1))

    def predict(self, context):
        self.context, weights = context, self.inverse @ context
        means = (weights[..., None, :] @ self.sums)[..., 0, :]
        rows = means[..., :-1]
        level = ((np.sort(rows)[..., ::-1].cumsum(axis=-1) - 1) / self.ranks).max(axis=-1, keepdims=True)
        known = (weights * weights).sum(axis=-1) <= self.alpha**2
        return known, self.visits, np.maximum(rows - level, 0), means[..., -1].clip(0, 1)

    def update(self, state, action, next_state, reward):
        weights = self.inverse[state, action] @ self.context
        if weights @ weights > self.alpha**2:
            self.inverse[state, action] -= weights[:, None] * (weights / (1 + weights @ self.context))
            self.sums[state, action, :, next_state] += self.context
            self.sums[state, action, :, -1] += self.context * reward
            self.visits[state, action] += 1


def commit(model, context, horizon):
    known_pairs, visits, transitions, rewards = model.predict(context)
    known = known_pairs.all(axis=1)
    values, worth = np.zeros(len(known)), np.empty((horizon, *visits.shape))
    for step in reversed(range(horizon)):
        worth[step] = rewards + transitions @ values
        values = np.where(known, worth[step].max(axis=1), horizon - step)
    plan = (worth >= worth.max(axis=2, keepdims=True) - 1e-12).argmax(axis=2)
    return np.where(known, plan, np.where(known_pairs, np.inf, visits).argmin(axis=1)), known


def audit(transitions, rewards, table, known):
    """The table's total reward, and its chance of escape, from each state."""
    states = np.arange(len(known))
    moves, pays = transitions[states, table], rewards[states, table]
    totals, escapes = np.zeros((2, len(known)))
    for step in reversed(range(len(table))):
        totals = pays[step] + moves[step] @ totals
        escapes = np.where(known, moves[step] @ escapes, 1)
    return totals, escapes


def play(model, world, rng, *, horizon, epsilon, n_episodes):
    """The listed contexts in turn. Gives the mistakes, the regret and the escapes."""
    contexts, initial = world.contexts, world.models.initial[0]
    transitions, rewards = world.models.transitions, world.models.rewards
    if isinstance(model, Kwik):
        transitions, rewards = np.tensordot(contexts, transitions, axes=1), np.tensordot(contexts, rewards, axes=1)
    best = np.zeros(rewards.shape[:2])
    for _ in range(horizon):
        best = (rewards + np.einsum("ksat,kt->ksa", transitions, best)).max(axis=2)
    best, starts, thresholds = best @ initial, initial.cumsum(), transitions.cumsum(axis=-1)
    mistakes = regret = escaped = 0
    for episode in range(n_episodes):
        index = episode % len(contexts)
        table, known = commit(model, contexts[index], horizon)
        totals, escapes = audit(transitions[index], rewards[index], table, known)
        gap = (best[index] - initial @ totals) / horizon
        mistakes, regret, escaped = mistakes + (gap > epsilon), regret + gap, escaped + initial @ escapes
        uniforms = rng.random(1 + 2 * horizon).tolist()
        state = starts.searchsorted(uniforms[0], side="right")
        for step in range(horizon):
            action = table[step, state]
            reward = uniforms[1 + 2 * step] < rewards[index, state, action]
            next_state = thresholds[index, state, action].searchsorted(uniforms[2 + 2 * step], side="right")
            model.update(state, action, next_state, float(reward))
            state = next_state
    return mistakes, regret, escaped
