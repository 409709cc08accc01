"""KWIK regression on its own: the instances, strategies and measurements that Theorems 9 and 16 share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from hypothesis import strategies as st

import cmdp
from bounds.core.claims.case import Measured
from bounds.core.errors import InputError
from bounds.core.user_model import UserModel
from bounds.papers.common.letters import S, d, delta, epsilon
from bounds.papers.common.strategies import distributions
from bounds.papers.modi2018.kwik.formulas import alpha, rounded_down, x_max
from bounds.papers.modi2018.rmax.runs import ORDERS, mixes_with_certainty
from bounds.papers.modi2018.roles import Parts, plugged_parts, too_long_for_a_plugin
from cmdp import observed
from cmdp.checks import BoolArray, FloatArray
from cmdp.observed.regression import FirstPrediction, first_prediction

MAX_BASES = 3  # of a user's contexts
MAX_FLIPS = 1_000_000

# --- Instances ---


@dataclass(frozen=True, eq=False, kw_only=True)
class Stream:
    """KWIK regression of one pair on contexts[context, dimension]: see `cmdp.observed.regress`.

    `epsilon` is the accuracy that `alpha` was chosen for by the paper's formula, if it was. A plugged-in regressor
    is never known to have finished, so it is tried only where `plugin_steps` says for how long.
    """

    contexts: FloatArray
    alpha: float
    bases: FloatArray | None = None
    coefficients: FloatArray | None = None
    noise: float = 0
    delta: float = 0.25
    epsilon: float | None = None
    order: str = "cyclic"
    elliptical: bool = False
    max_steps: int = 10_000_000
    plugin_steps: int | None = None

    def is_certain(self) -> bool:
        """Whether the stream leaves nothing to chance. This is a claim's `is_certain`."""
        if self.order == "random" or self.noise:
            return False
        return self.bases is None or mixes_with_certainty(self.contexts, self.order, self.bases)

    def skip_reason(self, plugins: Mapping[str, str], bound: float | None) -> str | None:
        """Why these plug-ins, named by role, cannot be held to `bound` here. This is a claim's `skip_reason`."""
        if "regressor" in plugins and self.plugin_steps is None:
            return too_long_for_a_plugin(bound, "steps")
        return None

    def play(self, rng: np.random.Generator, parts: Parts) -> observed.Predictions:
        """The account of one run, drawn with `rng`, of the regressor among these `parts`."""
        max_steps = self.max_steps
        if parts.regressor and self.plugin_steps:
            max_steps = self.plugin_steps
        return observed.regress(
            self.contexts,
            self.alpha,
            rng,
            max_steps=max_steps,
            regressor=parts.regressor,
            distributions_of_bases=self.bases,
            coefficients=self.coefficients,
            noise=self.noise,
            order=self.order,
            elliptical=self.elliptical,
        )


@dataclass(frozen=True, eq=False)
class CoinFlips:
    """KWIK regression on the one context 1, until its first prediction. Its labels are flips of a coin.

    `norm` and `constant` are Theorem 16's M and its b1 = b2.
    """

    alpha: float
    epsilon: float
    delta: float
    chance: float = 0.5
    norm: float = 1
    constant: float = 1


def at_papers_alpha(contexts: FloatArray, bases: FloatArray, epsilon: float, order: str = "cyclic") -> Stream:
    """The stream of these contexts and bases, in this order, at Theorem 9's alpha for `epsilon` and delta = 1/4."""
    threshold = rounded_down(observed.kwik_alpha(len(bases), bases.shape[1], epsilon, 0.25))
    return Stream(contexts=contexts, bases=bases, alpha=threshold, epsilon=epsilon, order=order)


def nearly_collinear(spread: float) -> FloatArray:
    """Two contexts of two dimensions, `spread` to either side of the centre."""
    return 0.5 + spread * np.array([[1, -1], [-1, 1]])


@dataclass(frozen=True, eq=False)
class UserBases:
    """A user's first few contexts as base MDPs, to be mixed at the vertices and the centre of their simplex."""

    name: str
    bases: cmdp.CMDP
    contexts: FloatArray

    @classmethod
    def of(cls, model: UserModel) -> "UserBases":
        """The bases of this model, with a name for their cases."""
        bases = model.leading(MAX_BASES)
        count = len(bases)
        contexts = np.eye(count)
        if count > 1:
            contexts = np.vstack([contexts, np.full(count, 1 / count)])
        return cls(f"the first {count} of {len(model.contexts)} contexts as bases", bases, contexts)

    def widest_rows(self) -> FloatArray:
        """The rows[base, next_state] of the state and action in which the bases differ most.

        A tie goes to the noisiest pair, and next states that no base reaches are left out.
        """
        spreads = [
            np.ptp(rows, axis=0).sum(axis=-1) + 1e-9 * np.sqrt(rows[0]).sum(axis=-1)
            for rows in self.bases.transitions.swapaxes(0, 1)
        ]
        state, action = np.unravel_index(np.argmax(spreads), self.bases.rewards.shape[1:])
        rows = self.bases.transitions[:, state, action]
        return rows[:, rows.any(axis=0)]


# --- Strategies ---


@st.composite
def simplex_contexts(draw: st.DrawFn, dimension: int) -> FloatArray:
    """Contexts of this dimension: the vertices, two that are nearly collinear, or any few."""
    kind = draw(st.sampled_from(["vertices", "collinear", "any"]))
    if kind == "vertices":
        return np.eye(dimension)
    if kind == "collinear":
        spread = draw(st.sampled_from([0.05, 0.2]))
        return (1 - spread) / dimension + spread * draw(distributions(2, dimension))
    return draw(distributions(draw(st.integers(1, 5)), dimension))


@st.composite
def streams(draw: st.DrawFn, *, elliptical: bool = False, papers_alpha: bool = False, max_states: int = 5) -> Stream:
    """Contexts in the simplex in any order, the adversary's included, with bases on up to `max_states` outcomes.

    elliptical: use our test of "known" in place of the paper's.
    papers_alpha: use Theorem 9's threshold, which makes for longer runs, and so keep to three dimensions.
    """
    dimension = draw(st.integers(1, 3 if papers_alpha else 5))
    n_states = draw(st.integers(1, max_states))
    threshold = draw(st.sampled_from([0.02, 0.01, 0.03]))
    accuracy = None
    if papers_alpha:
        accuracy = draw(st.sampled_from([1, 0.9]))
        threshold = rounded_down(observed.kwik_alpha(dimension, n_states, accuracy, 0.5))
    return Stream(
        contexts=draw(simplex_contexts(dimension)),
        bases=draw(distributions(dimension, n_states)),
        alpha=threshold,
        delta=0.5,
        epsilon=accuracy,
        order=draw(st.sampled_from(["hadamard", *ORDERS])),
        elliptical=elliptical,
    )


# --- Measurement ---


def stream_symbols(stream: Stream) -> dict[Any, Any]:
    """The value of each letter on this stream. S and epsilon are there only if it has them."""
    contexts = np.asarray(stream.contexts, dtype=float)
    values = {
        d: contexts.shape[1],
        alpha: stream.alpha,
        x_max: round(np.linalg.norm(contexts, axis=1).max(), 12),
        delta: stream.delta,
    }
    if stream.bases is not None:
        values[S] = stream.bases.shape[1]
    if stream.epsilon is not None:
        values[epsilon] = stream.epsilon
    return values


def count_updates(stream: Stream) -> Measured:
    """How often the regressor answers "unknown" on this stream.

    That does not depend on the labels, so one fixed stream of random numbers will do.
    """
    account = stream.play(np.random.default_rng(0), plugged_parts())
    if account.finished:
        return Measured(account.updates)
    return Measured(account.updates, reach=account.steps)


def measured_error(error: float, account: observed.Predictions) -> Measured:
    """One of the errors of a run's `account`, as a measurement. A run with no predictions could not have shown any."""
    if account.predictions:
        return Measured(error)
    return Measured(error, reach=0)


def median_lead(n_flips: int) -> int:
    """The median of |heads - tails| in an odd number of flips of a fair coin."""
    return 2 * int(scipy.stats.binom.ppf(0.75, n_flips, 0.5)) - n_flips


def first_prediction_fails(flips: CoinFlips, is_wrong: Callable[[FloatArray, FloatArray], BoolArray]) -> float:
    """The exact chance that the first prediction from these flips is wrong. Heads is outcome 1, and the label +1.

    `is_wrong(distributions, scalars)` judges the two estimates that each number of heads gives.
    """
    # The estimates are linear in the labels, so two runs of the regressor, on all tails and all heads, give every one.
    on_tails, n_flips = _first_prediction(flips.alpha, outcome=0)
    on_heads, _ = _first_prediction(flips.alpha, outcome=1)
    heads = np.arange(n_flips + 1)
    estimates = on_tails + np.outer(heads / max(n_flips, 1), on_heads - on_tails)
    wrong = is_wrong(estimates[:, :2], estimates[:, 2])
    return float(scipy.stats.binom.pmf(heads[wrong], n_flips, float(flips.chance)).sum())


def _first_prediction(threshold: float, outcome: int) -> FirstPrediction:
    """The chances of tails and of heads and the scalar, if every flip has this outcome; and the number of flips."""
    prediction = first_prediction(threshold, 2, outcome, scalar=2 * outcome - 1, max_updates=MAX_FLIPS)
    if prediction is None:
        raise InputError(f"the first prediction takes more than {MAX_FLIPS:,} samples")
    return prediction
