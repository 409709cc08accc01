"""The true CMDP, which plays the episodes. The learner never sees it.

A true model answers for the context that it was last told to `enter`. After `fill_table`, its `table` holds that MDP
for the scorer to read in lanes. The axes are [action, label, state]. A label is a next state or, last, the reward.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cmdp._jit.compiling import compilable, jit_methods
from cmdp._jit.lanes import WIDTH, fill, load, padded, store, take
from cmdp.checks import FloatArray, frozen
from cmdp.observed._loop.records import AT_RANDOM, Commitment, new_episode
from cmdp.observed.models import LinearCMDP, SmoothCMDP
from cmdp.observed.textbook import Episode
from cmdp.sampling import draw_once


@jit_methods
class Listed(NamedTuple):
    """Each listed context has an MDP of its own. It is copied into lanes only to be scored, which is seldom."""

    transitions: FloatArray  # [context, state, action, next_state]
    rewards: FloatArray  # [context, state, action]
    initial: FloatArray  # [state]
    latest: NDArray[np.uintp]  # [1]: the index of the latest context
    table: FloatArray
    episode: Episode  # The latest one.

    def enter(self, index: int, context: FloatArray) -> None:
        self.latest[0] = index

    def draw_next_state(self, state: int, action: int, uniform: float) -> int:
        return draw_once(self.transitions[self.latest[0], state, action], uniform)

    def mean_reward(self, state: int, action: int) -> float:
        return self.rewards[self.latest[0], state, action]

    def fill_table(self) -> None:
        transitions, rewards = self.transitions[self.latest[0]], self.rewards[self.latest[0]]
        n_states, n_actions = rewards.shape
        for first in range(0, n_states, WIDTH):
            for action in range(n_actions):
                for target in range(n_states):
                    store(take(transitions, first, action, target), self.table, action, target, first)
                store(take(rewards, first, action), self.table, action, n_states, first)


@jit_methods
class Linear(NamedTuple):
    """Eq. 4: the MDP of a context is the sum of context[base] * bases[base]."""

    bases: FloatArray  # [base, entry]
    entries: FloatArray  # The table, flattened.
    initial: FloatArray  # [state]
    table: FloatArray
    episode: Episode  # The latest one.

    def enter(self, index: int, context: FloatArray) -> None:
        for first in range(0, len(self.entries), WIDTH):
            total = fill(0.0)
            for base in range(len(context)):
                total = total + context[base] * load(self.bases, base, first)
            store(total, self.entries, first)

    def draw_next_state(self, state: int, action: int, uniform: float) -> int:
        return draw_once(self.table[action, :-1, state], uniform)

    def mean_reward(self, state: int, action: int) -> float:
        return self.table[action, -1, state]

    def fill_table(self) -> None:
        pass


TrueModel: TypeAlias = Listed | Linear


def new_true_model(world: SmoothCMDP | LinearCMDP, horizon: int) -> TrueModel:
    """The world in floats, for episodes of this length."""
    models, n_states = world.models, world.models.n_states
    initial, episode = _floats(models.initial[0]), new_episode(horizon)
    table = padded(models.n_actions, n_states + 1, n_states)
    if isinstance(world, LinearCMDP):
        bases = padded(len(models.rewards), *table.shape)
        bases[:, :, :-1, :n_states] = np.moveaxis(models.transitions, 1, -1)
        bases[:, :, -1, :n_states] = np.moveaxis(models.rewards, 1, -1)
        return Linear(bases.reshape(len(bases), -1), table.reshape(-1), initial, table, episode)
    return Listed(_floats(models.transitions), _floats(models.rewards), initial, np.zeros(1, np.uintp), table, episode)


def _floats(array: FloatArray) -> FloatArray:
    return frozen(np.asarray(array, dtype=np.float64))


@compilable
def roll_out(world: TrueModel, policy: Commitment, rng: np.random.Generator) -> Episode:
    """Play one episode. A step pays 0 or 1, with the reward as its mean."""
    episode = world.episode
    state: Any = np.uintp(draw_once(world.initial, rng.random()))  # An unsigned index needs no test of its sign.
    for step in range(len(policy.table)):
        chosen = policy.table[step, state]
        if chosen == AT_RANDOM:
            chosen = draw_once(policy.weights[step, state], rng.random())
        action: Any = np.uintp(chosen)
        episode.states[step] = state
        episode.actions[step] = action
        episode.rewards[step] = rng.random() < world.mean_reward(state, action)
        state = np.uintp(world.draw_next_state(state, action, rng.random()))
    episode.states[-1] = state
    return episode
