"""Model tables: one row for each transition, and the start distribution in an initial.csv beside them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from cmdp.arrays import ROW_TOLERANCE, FloatArray, IntArray, ModelError, check_size
from cmdp.io.cells import label_key, read_labels, read_numbers
from cmdp.io.model_file import ModelFile, complete, listing
from cmdp.io.table import Table, read_table

_HEADINGS = {
    "state": ("state", "idstatefrom", "idstate", "statefrom", "fromstate", "from", "s"),
    "action": ("action", "idaction", "a"),
    "next_state": ("nextstate", "idstateto", "stateto", "tostate", "to", "next", "snext"),
    "context": ("context", "idoutcome", "idcontext"),
    "probability": ("probability", "prob", "p"),
    "reward": ("reward", "rewards", "r"),
}
_MOST_ROUNDING = 0.025  # no row of probabilities may miss 1 by more, however few decimals it has


def read_model_table(path: Path) -> ModelFile:
    """Repeated rows add up. A reward belongs to its transition, and is averaged over the next states."""
    table = read_table(path, _HEADINGS, required=("state", "next_state", "probability"))
    contexts, (context,) = read_labels(table, "context")
    states, (state, next_state) = read_labels(table, "state", "next_state")
    actions, (action,) = read_labels(table, "action")
    shape = (len(contexts), len(states), len(actions), len(states))
    check_size(f"{path}: its contexts, states, actions and next states", *shape)
    values = read_numbers(table, ("probability", "reward"))

    def describe(row: int) -> str:
        indices = {"context": contexts[context[row]], "state": states[state[row]], "action": actions[action[row]]}
        return ", ".join(f"{name} {label}" for name, label in indices.items() if name in table.columns)

    notices = [f"Columns that were not read: {listing(table.ignored)}."] if table.ignored else []
    pair = np.ravel_multi_index((context, state, action), shape[:-1])
    probability = _normalised(table, values["probability"], pair, describe, notices)
    transitions, rewards = np.zeros(shape), np.zeros(shape[:-1])
    np.add.at(transitions, (context, state, action, next_state), probability)
    if "reward" in values:
        np.add.at(rewards, (context, state, action), probability * values["reward"])
        _undo_rounding(rewards.reshape(-1), pair, values["reward"])
    else:
        notices.append("There is no reward column, so every reward is 0.")
    initial = _initial(path, contexts, states, notices)
    return complete(transitions, rewards, initial, (contexts, states, actions), notices)


def _undo_rounding(means: FloatArray, group: IntArray, values: FloatArray) -> None:
    """Give a group whose values are all one number that very number, so that equal rewards stay equal."""
    common = np.zeros_like(means)
    common[group] = values
    alike = np.bincount(group, values != common[group], len(means)) == 0
    means[alike] = common[alike]


def _normalised(
    table: Table, probability: FloatArray, group: IntArray, describe: Callable[[int], str], notices: list[str]
) -> FloatArray:
    """The probabilities, summing to 1 in each group. A sum may miss 1 only by what their rounding explains."""
    if (negative := probability < 0).any():
        row = int(np.argmax(negative))
        raise table.error(row, f"the probability {probability[row]:g} is negative")
    sums = np.bincount(group, probability)[group]
    capped = np.minimum(probability, 1)
    decimals = next((n for n in range(9) if np.allclose(capped, capped.round(n), rtol=0, atol=1e-12)), 9)
    rounding = np.minimum(np.bincount(group)[group] * 0.4999 * 10.0**-decimals, _MOST_ROUNDING)
    error = np.abs(sums - 1)
    if (wrong := error > np.maximum(rounding, ROW_TOLERANCE)).any():
        row = int(np.argmax(wrong))
        rows = listing([str(line) for line in table.lines[group == group[row]]])
        unread = f"; columns that were not read: {listing(table.ignored)}" if table.ignored else ""
        raise table.error(
            row, f"the probabilities of {describe(row)} sum to {sums[row]:.10g}, not 1 (rows {rows}){unread}"
        )
    if error.max() > ROW_TOLERANCE:
        notices.append(f"Rounded probabilities in {table.path.name} missed 1 by up to {error.max():.2g}; renormalised.")
    return probability / sums


def _initial(path: Path, contexts: Sequence[str], states: Sequence[str], notices: list[str]) -> FloatArray | None:
    """The start distribution beside `path`: [state], or [context, state] if its table has a context column."""
    spellings = (path.with_name(name) for name in ("initial.csv", "Initial.csv", "INITIAL.CSV", "initial.csv.gz"))
    source = next((candidate for candidate in spellings if candidate.is_file()), None)
    if source is None:
        return None
    headings = {name: _HEADINGS[name] for name in ("state", "context", "probability")}
    table = read_table(source, headings, required=("state", "probability"))

    def indices(name: str, labels: Sequence[str]) -> IntArray:
        index = {label_key(label): place for place, label in enumerate(labels)}
        column = table.columns[name]
        for code, text in enumerate(column.texts):
            if label_key(text) not in index:
                raise table.cell_error(name, code, f"does not occur in {path.name}")
        return np.array([index[label_key(text)] for text in column.texts])[column.codes]

    by_context = "context" in table.columns
    context = indices("context", contexts) if by_context else np.zeros(len(table.lines), dtype=np.int64)
    probability = read_numbers(table, ("probability",))["probability"]
    probability = _normalised(table, probability, context, lambda _: "the start states", notices)
    initial = np.zeros((len(contexts) if by_context else 1, len(states)))
    np.add.at(initial, (context, indices("state", states)), probability)
    if not (started := initial.any(axis=1)).all():
        raise ModelError(f"{source}: context {contexts[int(np.argmin(started))]} has no start state")
    notices.append(f"The start distribution is that of {source.name}.")
    return initial if by_context else initial[0]
