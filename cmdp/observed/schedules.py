"""The order in which contexts arrive.

cyclic: the listed contexts in turn.
random: one of them uniformly, each time.
persistent: each listed context for as long as the learner can still learn from it, and then the next.
hadamard: for the simplex, contexts (1 +- x h)/d around its centre, with x just large enough to be unknown, over the
    Hadamard directions h. This forces nearly the most updates possible. When it runs out it turns persistent.

A plugged-in learner has no model to ask. Both adversaries then repeat a listed context until an episode is no mistake.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import hadamard

from cmdp.arrays import FloatArray, IntArray, ModelError, check_size
from cmdp.compiling import compilable, part

ORDERS = ("cyclic", "random", "persistent", "hadamard")

_CYCLIC, _RANDOM = 0, 1
_LISTED, _TURN, _SPENT = range(3)
_WIDENING = 1.002


@part
class Schedule(NamedTuple):
    order: int
    contexts: FloatArray  # [context, dimension]
    current: FloatArray  # [dimension]
    directions: FloatArray  # [direction, dimension], each next to its opposite
    widths: FloatArray  # [direction]: the x
    target: int  # the state whose pairs the Hadamard adversary keeps unknown
    n_actions: int  # and how often it repeats a context: once for each
    place: IntArray  # the listed context, the adversary's turn, and whether it has run out

    def advance(self, model: Any, troubled: bool, rng: np.random.Generator) -> int:
        """Put the next context in `current`. Gives its index in the list, or -1 for one of the adversary's own."""
        if model is not None and not self.place[_SPENT]:
            for _ in range(len(self.directions)):
                if self.widen(model, self.place[_TURN] // self.n_actions % len(self.directions)):
                    self.place[_TURN] += 1
                    return -1
                self.place[_TURN] += self.n_actions
            self.place[_SPENT] = 1
        if self.order == _RANDOM:
            self.place[_LISTED] = int(rng.random() * len(self.contexts))
        elif self.order == _CYCLIC or not troubled or self.place[_LISTED] < 0:
            self.place[_LISTED] = (self.place[_LISTED] + 1) % len(self.contexts)
        self.show(self.place[_LISTED])
        return self.place[_LISTED]

    def show(self, index: int) -> None:
        for axis in range(len(self.current)):
            self.current[axis] = self.contexts[index, axis]

    def widen(self, model: Any, direction: int) -> bool:
        """Move out along a direction until the context is unknown. False if the simplex ends first."""
        while True:
            for axis in range(len(self.current)):
                self.current[axis] = (1 + self.widths[direction] * self.directions[direction, axis]) / len(self.current)
            if not knows_state(model, self.current, self.target, self.n_actions):
                return True
            if self.widths[direction] == 1:
                return False
            self.widths[direction] = min(self.widths[direction] * _WIDENING, 1.0)


@compilable
def knows_state(model: Any, context: FloatArray, state: int, n_actions: int) -> bool:
    model.focus(context)
    action = 0
    while action < n_actions and model.knows(state, action):
        action += 1
    return action == n_actions


def schedule(order: str, contexts: FloatArray, target: int = 0, n_actions: int = 1) -> Schedule:
    if order not in ORDERS:
        raise ModelError(f"order must be one of {', '.join(ORDERS)}, not {order!r}")
    dimension = contexts.shape[1]
    directions = np.empty((0, dimension))
    if order == "hadamard" and dimension > 1:
        check_size("the adversary's directions", 2 * dimension, 2 * dimension)
        rows = hadamard(1 << (dimension - 1).bit_length())[1:, :dimension].astype(np.float64)
        rows -= rows.mean(axis=1, keepdims=True)  # already so if the dimension is a power of 2
        rows /= np.abs(rows).max(axis=1, keepdims=True)
        directions = np.stack([rows, -rows], axis=1).reshape(-1, dimension)
    widths, place = np.full(len(directions), 1e-6), np.array([-1, 0, 0], dtype=np.int64)
    return Schedule(ORDERS.index(order), contexts, np.zeros(dimension), directions, widths, target, n_actions, place)
