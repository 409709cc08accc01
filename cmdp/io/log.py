"""Logs of episodes: one row for each step, with the state, and perhaps the action taken there and its reward."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cmdp.arrays import FloatArray, IntArray, ModelError
from cmdp.io.cells import read_labels, read_numbers
from cmdp.io.model_file import listing
from cmdp.io.table import Column, Table, read_table

_HEADINGS = {
    "episode": ("episode", "episodeid", "idepisode", "trajectory", "trajectoryid"),
    "step": ("step", "timestep", "t"),
    "state": ("state", "stateid", "idstate", "s"),
    "action": ("action", "actionid", "idaction", "a"),
    "reward": ("reward", "rewards", "r"),
}
_OF_A_MOVE = ("action", "reward")


@dataclass(frozen=True, eq=False)
class Log:
    """The file's labels; for each transition, its indices into them and its reward; and what the reader assumed."""

    episodes: tuple[str, ...]
    states: tuple[str, ...]
    actions: tuple[str, ...]
    episode: IntArray
    state: IntArray
    action: IntArray
    next_state: IntArray
    reward: FloatArray
    notices: tuple[str, ...]


def read_log(path: str | Path) -> Log:
    """Read `episode,step,state` and, if present, `action` and `reward`. Rows may come in any order.

    A row's action and reward belong to the transition to the episode's next row. Those of its last row are not read,
    and may be left empty.
    """
    try:
        table = read_table(Path(path), _HEADINGS, required=("episode", "step", "state"), may_be_empty=_OF_A_MOVE)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from None
    episodes, episode = _episodes(table)
    states, (state,) = read_labels(table, "state")
    step = read_numbers(table, ("step",))["step"]
    order = np.lexsort((step, episode))
    continues = episode[order[:-1]] == episode[order[1:]]
    before, after = order[:-1][continues], order[1:][continues]
    if len(before) == 0:
        raise ModelError(f"{path}: no episode has two rows, so there is no transition to learn from")
    if (repeated := step[before] == step[after]).any():
        first, second = before[repeated.argmax()], after[repeated.argmax()]
        raise table.error(
            second,
            f"episode {episodes[episode[first]]} has step {step[first]:.15g} already, in row {table.lines[first]}",
        )

    notices = [f"Columns that were not read: {listing(table.ignored)}."] if table.ignored else []
    if (skips := step[after] != step[before] + 1).any():
        notices.append(
            f"Steps do not rise by 1 in {skips.sum():,} places, the first in row {table.lines[after[skips]].min()}; "
            "each row is still taken to follow the one before it."
        )
    if len(lone := np.flatnonzero(np.bincount(episode) == 1)):
        names = listing([episodes[index] for index in lone])
        notices.append(f"Episodes of one row have no transitions, and get the commonest context: {names}.")
    acted = _only(table, np.sort(before))
    place = np.argsort(np.argsort(before))
    actions, (action,) = read_labels(acted, "action")
    reward = read_numbers(acted, ("reward",)).get("reward", np.zeros(len(before)))
    labels = (tuple(episodes), tuple(states), tuple(actions))
    return Log(*labels, episode[before], state[before], action[place], state[after], reward[place], tuple(notices))


def _episodes(table: Table) -> tuple[list[str], IntArray]:
    """The episodes, each as the file first spells it so that results can be joined to the log, and each row's."""
    _, (episode,) = read_labels(table, "episode")
    column = table.columns["episode"]
    return [column.texts[code] for code in column.codes[np.unique(episode, return_index=True)[1]]], episode


def _only(table: Table, rows: IntArray) -> Table:
    """The actions and rewards of these rows, none of which may be empty."""
    columns = {}
    for name in filter(table.columns.__contains__, _OF_A_MOVE):
        used, codes = np.unique(table.columns[name].codes[rows], return_inverse=True)
        texts = [table.columns[name].texts[code] for code in used]
        if "" in texts:
            row = rows[np.argmax(codes == texts.index(""))]
            raise table.error(row, f"the {name} is missing; only an episode's last row may go without")
        columns[name] = Column(texts, codes)
    return Table(table.path, columns, table.lines[rows], table.ignored)
