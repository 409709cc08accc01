"""A user's own model, made ready for the claims."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

import cmdp
from bounds.errors import InputError
from cmdp.arrays import check_count, check_size

ModelSource = str | Path | cmdp.MDP | cmdp.CMDP | cmdp.ModelFile

DEFAULT_HORIZON = 10
MAX_HORIZON = 100_000
MAX_PLANNING = 10**11  # horizon x contexts x states x actions x states
MOST_PAIRED = 200  # pairs are sought among this many contexts
_WORKER_MEMORY = 2**30  # bytes that all workers' copies of the model should stay within


@dataclass(frozen=True, eq=False)
class UserModel:
    """`contexts` has rewards in [0, 1]; an action that a state lacks repeats one that it has. `labels` names them."""

    contexts: cmdp.CMDP
    horizon: int
    labels: tuple[str, ...]
    file: str | None
    notices: tuple[str, ...]

    @cached_property
    def pairs(self) -> list[tuple[str, int, int]]:
        """A few pairs of contexts, each with a name: the nearest, the median and the farthest in their transitions."""
        tables = self.contexts.transitions[:MOST_PAIRED]
        if len(tables) < 2:
            return []
        distances = np.zeros(len(tables) * (len(tables) - 1) // 2)
        for state, action in np.ndindex(tables.shape[1:3]):
            np.maximum(distances, pdist(tables[:, state, action], "cityblock"), out=distances)
        order, (firsts, seconds) = np.argsort(distances, kind="stable"), np.triu_indices(len(tables), 1)
        chosen: dict[int, str] = {}
        for rank, word in ((0, "nearest"), (-1, "farthest"), (len(order) // 2, "median")):
            chosen.setdefault(order[rank], word)
        return [
            (f"contexts {self.labels[firsts[i]]} and {self.labels[seconds[i]]} ({word})", firsts[i], seconds[i])
            for i, word in sorted(chosen.items(), key=lambda each: distances[each[0]])
        ]

    def leading(self, most: int) -> cmdp.CMDP:
        """The first few contexts, sharing the model's memory."""
        every = self.contexts
        if len(every) <= most:
            return every
        return cmdp.CMDP(every.transitions[:most], every.rewards[:most], every.initial[:most])

    @property
    def first_context(self) -> str:
        """A name for context 0, which the claims about one MDP are tried on."""
        return f"context {self.labels[0]}" if len(self.labels) > 1 else "the model"

    @property
    def most_workers(self) -> int:
        """A case holds about four tables of one context's size."""
        return max(2, _WORKER_MEMORY // (4 * self.contexts.transitions[0].nbytes))

    def summary(self) -> dict[str, Any]:
        sizes = dict(zip(("contexts", "states", "actions"), self.contexts.rewards.shape, strict=True))
        return {"file": self.file, "horizon": self.horizon, **sizes}


def check_horizon(horizon: int) -> None:
    check_count("horizon", horizon)
    if horizon > MAX_HORIZON:
        raise InputError(f"a horizon of {horizon:,} is over the limit of {MAX_HORIZON:,}")


def check_planning(model: cmdp.CMDP, horizon: int) -> None:
    """Refuse a horizon at which planning in every context would take too much memory, or more than minutes."""
    check_size("a policy for this horizon", horizon + 1, model.n_states, model.n_actions)
    if horizon * model.transitions.size > MAX_PLANNING:
        raise InputError(
            f"a horizon of {horizon:,} is over the limit of {MAX_PLANNING // model.transitions.size:,} "
            f"for a model of {model.transitions.size:,} entries"
        )


def load_user_model(source: ModelSource, horizon: int | None, columns: Mapping[str, str] | None = None) -> UserModel:
    """Read the model if it is a file, and map its rewards onto [0, 1] if they leave it."""
    notices = []
    if horizon is None:
        horizon = DEFAULT_HORIZON
        notices.append(f"No horizon was given, so it is {horizon}.")
    if not isinstance(source, ModelSource):
        raise InputError(
            f"model must be a file, an MDP or a CMDP, or come from read_model, not {type(source).__name__}"
        )
    file = str(source) if isinstance(source, str | Path) else None
    if columns and file is None:
        raise InputError("only a table has columns to name, and this model is not read from one")
    try:
        check_horizon(horizon)
        read = cmdp.read_model(source, columns=columns) if isinstance(source, str | Path) else source
        if isinstance(read, cmdp.ModelFile):
            model, labels = read.model, read.contexts
            notices += read.notices
        else:
            model = cmdp.CMDP.of([read]) if isinstance(read, cmdp.MDP) else read
            labels = tuple(map(str, range(len(model))))
        check_planning(model, horizon)
    except cmdp.ModelError as error:
        raise InputError(str(error)) from None

    transitions, rewards = np.asarray(model.transitions, dtype=float), np.asarray(model.rewards, dtype=float)
    if not model.available.all() and file is None:  # a reader has filled these rows already
        stand_in = np.where(model.available, np.arange(model.n_actions), model.available.argmax(axis=-1)[..., None])
        transitions = np.take_along_axis(transitions, stand_in[..., None], axis=2)
        rewards = np.take_along_axis(rewards, stand_in, axis=2)
    low, high = rewards.min(), rewards.max()
    if low < -1e-12 or high > 1 + 1e-12:
        rewards = (rewards / 2 - low / 2) / (high / 2 - low / 2) if high > low else np.zeros_like(rewards)
        notices.append(
            f"Rewards were rescaled from [{low:.6g}, {high:.6g}] to [0, 1], as both papers assume. "
            "This changes no optimal policy; every value here is in the new units."
        )
    if len(model) > MOST_PAIRED:
        notices.append(f"Pairs of contexts are chosen from the first {MOST_PAIRED} of {len(model):,}.")
    contexts = cmdp.CMDP(transitions, np.clip(rewards, 0, 1), model.initial)
    return UserModel(contexts, int(horizon), labels, file, tuple(notices))
