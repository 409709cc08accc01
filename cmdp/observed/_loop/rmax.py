"""Algorithm 1, compiled: `textbook.Rmax`, with its plans kept from one episode to the next."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cmdp._jit.compiling import Hook, call, jit_methods
from cmdp._jit.induction import Actions, new_planner
from cmdp._jit.lanes import WIDTH, load, padded, states_from, store, where
from cmdp._jit.rows import new_dense
from cmdp.checks import FloatArray, IntArray, check_size
from cmdp.observed._loop.records import Commitment, is_random, new_commitment
from cmdp.observed.textbook import Episode
from cmdp.planning import TIE_TOLERANCE

NO_REGION = -1
_NO_ACTION = -1
_INFINITE = 2**63 - 1


@jit_methods
class Rmax(NamedTuple):
    """`model` has the paper's Predict and Update, for the context that it was last told to `focus` on.

    `focus` may name a region of contexts in which no known state's estimates ever change. The plan for a region is
    kept until it has another known state. In NO_REGION nothing is kept.
    """

    model: Any
    policy: Commitment
    explore_action: NDArray[np.int32]  # [state]: the action to try there, if it is unknown
    plans: Actions  # [region, step, state]
    planned_for: IntArray  # [region]: how many states were known when its plan was made
    induced: Any  # A `Planner` for the one induced MDP that was last planned in.
    planner: Hook = 0  # A user's planner, which is called with the region in place of `induced.solve`.
    bounds: None = None

    @property
    def table(self) -> IntArray:
        """The actions [step, state] of the latest episode."""
        return self.policy.actions

    @property
    def planned_rows(self) -> FloatArray:
        """The transitions [state, action, next_state] of the induced MDP that was last planned in."""
        blocks = np.moveaxis(self.induced.rows.chances, -1, 1)
        return np.concatenate(blocks)[: self.policy.weights.shape[1]].copy()

    @property
    def planned_rewards(self) -> FloatArray:
        """Its rewards [state, action]."""
        return self.induced.rewards.T[: self.policy.weights.shape[1]].copy()

    @property
    def dimension(self) -> int:
        return self.model.dimension

    @property
    def can_settle_on(self) -> float:
        """On at most so many contexts, this learner is sure never to change once it meets no unknown state.

        A user's code might change at any time. A planner is held to its word while all of its answers can be kept.
        """
        if not self.model.can_settle:
            return 0
        return self.planner.capacity if self.planner else math.inf

    def commit(self, context: FloatArray) -> None:
        """Lines 3 to 9: fix the `policy` for this context."""
        region = self.model.focus(context)
        n_known = self.find_known_states()
        plan = self.plans[region]
        if n_known > 0 and n_known != self.planned_for[region]:
            self.replan(region)
            can_keep = region != NO_REGION and not is_random(plan)  # There is no room for each region's weights.
            self.planned_for[region] = n_known if can_keep else 0
        for first in range(0, len(self.policy.known), WIDTH):
            known, explore_action = load(self.policy.known, first) > 0, load(self.explore_action, first)
            for step in range(len(plan)):
                store(where(known, load(plan, step, first), explore_action), self.policy.table, step, first)

    def find_known_states(self) -> int:
        """Mark the known states, and count them. Each of the others gets its unknown action with the fewest updates."""
        _, n_states, n_actions = self.policy.weights.shape
        n_known = 0
        for state in range(n_states):
            choice, fewest = _NO_ACTION, _INFINITE
            for action in range(n_actions):
                updates = _INFINITE if self.model.knows(state, action) else self.model.updates(state, action)
                if updates < fewest:
                    choice, fewest = action, updates
            self.explore_action[state] = max(choice, 0)
            self.policy.known[state] = choice == _NO_ACTION
            if choice == _NO_ACTION:
                n_known += 1
        return n_known

    def replan(self, region: int) -> None:
        """Build the induced MDP, and make its optimal policy the plan of this region."""
        blocks, n_actions, n_states, _ = self.induced.rows.chances.shape
        for block in range(blocks):
            first = block * WIDTH
            known = load(self.policy.known, first) > 0
            for action in range(n_actions):
                chances = self.induced.rows.chances[block, action]
                reward = self.model.predict(first, action, chances)
                # Optimism: an unknown state absorbs and pays the most.
                store(where(known, reward, 1.0), self.induced.rewards, action, first)
                for target in range(n_states):
                    absorbed = where(states_from(first) == target, 1.0, 0.0)
                    store(where(known, load(chances, target, 0), absorbed), chances, target, 0)
        if self.planner:
            call(self.planner, (region,))
        else:
            self.induced.solve(0, self.plans[region])

    def observe(self, episode: Episode) -> None:
        """Line 10, for each step of an episode in the context last committed to."""
        for step in range(len(episode.actions)):
            state, next_state = np.uintp(episode.states[step]), np.uintp(episode.states[step + 1])
            self.model.update(state, np.uintp(episode.actions[step]), next_state, episode.rewards[step])


def new_rmax(model: Any, n_states: int, n_actions: int, horizon: int, n_regions: int) -> Rmax:
    """Rmax over `model`, with no plan yet for any of the model's regions."""
    check_size(f"the plans of {n_regions:,} balls", n_regions, horizon, n_states)
    return Rmax(
        model,
        new_commitment(n_states, n_actions, horizon),
        explore_action=padded(n_states, dtype=np.int32),
        plans=padded(n_regions, horizon, n_states, dtype=np.int32),
        planned_for=np.zeros(n_regions, dtype=np.int64),
        induced=new_planner(new_dense(n_states, n_actions), n_states, n_actions, discount=1.0, tolerance=TIE_TOLERANCE),
    )
