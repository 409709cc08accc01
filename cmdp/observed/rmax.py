"""Algorithm 1: the Rmax template, over any model that knows what it knows.

The learner commits to a table before the episode. A known state follows the plan in the induced MDP. An unknown one
plays, at every step, its unknown action with the fewest updates. Ties go to the lowest index.
"""

from typing import Any, NamedTuple

import numpy as np

from cmdp.arrays import BoolArray, FloatArray, IntArray, check_count, check_size
from cmdp.compiling import Hook, call, part
from cmdp.planning import TIE_TOLERANCE, maximise

AT_RANDOM = -1  # in a table: draw the action from the weights


@part
class Rmax(NamedTuple):
    """`model` has the paper's Predict and Update: see `Pooled` and `Kwik`. The arrays are the episode's own."""

    model: Any
    known: BoolArray  # [state]
    table: IntArray  # [step, state]
    weights: FloatArray  # [step, state, action]
    wander: IntArray  # [state]: the action to try in an unknown state
    transitions: FloatArray  # of the induced MDP
    rewards: FloatArray
    available: BoolArray
    worth: FloatArray
    totals: FloatArray
    planner: Hook = 0  # fills `table` and `weights` in place of `maximise`

    def commit(self, context: FloatArray) -> None:
        """Set `known` and the policy `table` for this context."""
        model, (n_states, n_actions) = self.model, self.rewards.shape
        model.focus(context)
        for state in range(n_states):
            choice = -1
            for action in range(n_actions):
                if not model.knows(state, action) and (
                    choice < 0 or model.updates(state, action) < model.updates(state, choice)
                ):
                    choice = action
            self.known[state], self.wander[state] = choice < 0, choice
            for action in range(n_actions):
                row = self.transitions[state, action]
                if choice < 0:
                    self.rewards[state, action] = model.predict(state, action, row)
                else:
                    self.rewards[state, action] = 1.0  # optimism: an unknown state absorbs and pays the most
                    for target in range(n_states):
                        row[target] = target == state
        if self.planner:
            call(self.planner, ())
        else:
            maximise(
                self.transitions, self.rewards, self.available, 1.0, TIE_TOLERANCE, self.worth, self.totals, self.table
            )
        for step in range(len(self.table)):
            for state in range(n_states):
                if not self.known[state]:
                    self.table[step, state] = self.wander[state]

    def observe(self, context: FloatArray, states: IntArray, actions: IntArray, rewards: FloatArray) -> None:
        self.model.focus(context)
        for step in range(len(actions)):
            self.model.update(states[step], actions[step], states[step + 1], rewards[step])


def check_sizes(n_states: int, n_actions: int, horizon: int) -> None:
    for name, size in {"n_states": n_states, "n_actions": n_actions, "horizon": horizon}.items():
        check_count(name, size)
    check_size("a learner of this size", max(horizon, n_states), n_states, n_actions)


def rmax(model: Any, n_states: int, n_actions: int, horizon: int) -> Rmax:
    return Rmax(
        model,
        known=np.zeros(n_states, dtype=bool),
        table=np.zeros((horizon, n_states), dtype=np.int64),
        weights=np.zeros((horizon, n_states, n_actions)),
        wander=np.zeros(n_states, dtype=np.int64),
        transitions=np.zeros((n_states, n_actions, n_states)),
        rewards=np.zeros((n_states, n_actions)),
        available=np.ones((n_states, n_actions), dtype=bool),
        worth=np.zeros(n_actions),
        totals=np.zeros((horizon + 1, n_states)),
    )
