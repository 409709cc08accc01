"""The episode protocol of Section 2.2."""

from typing import TypeAlias

import numpy as np

from cmdp._jit.compiling import compiled_in_place
from cmdp.observed._loop.optimistic import Optimistic
from cmdp.observed._loop.orders import ContextOrder
from cmdp.observed._loop.python_learner import PythonLearner
from cmdp.observed._loop.rmax import Rmax
from cmdp.observed._loop.scoring import Scorer
from cmdp.observed._loop.true_model import TrueModel, roll_out

Learner: TypeAlias = Rmax | Optimistic | PythonLearner


@compiled_in_place
def run_episodes(
    learner: Learner, world: TrueModel, order: ContextOrder, scorer: Scorer, until: int, rng: np.random.Generator
) -> None:
    """Play up to episode number `until`, or to the certificate that the learner will never change again."""
    while order.goes_on(until - scorer.totals.episodes):
        index = order.advance(learner.model, rng)
        learner.commit(order.context)
        world.enter(index, order.context)
        score = scorer.score(index, world, learner.policy)
        if order.certifying():
            scorer.record_for_certificate(index, score)
        else:
            scorer.record(score)
            scorer.record_bounds(learner.bounds, world, score)
            learner.observe(roll_out(world, learner.policy, rng))

        # A learner that shows no model has something to learn for as long as it errs.
        still_learning = scorer.is_mistake(score) if learner.model is None else score.escape > 0
        if still_learning:
            order.note_unknown()
        else:
            order.note_known(index)
