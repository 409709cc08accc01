"""Models saved with `numpy.savez`. Nothing in the file is ever unpickled."""

import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import numpy as np

from cmdp.arrays import FloatArray, ModelError, check_size, distributions, frozen, numbers
from cmdp.io.model_file import ModelFile, complete, listing

_NAMES = {"transitions": ("transitions", "tx_mat"), "rewards": ("rewards", "r_mat"), "initial": ("initial", "d_0")}
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, TokenError, SyntaxError)


def read_npz(path: Path) -> ModelFile:
    """Read `transitions`, `rewards` and, if present, `initial`, each with or without a leading context axis."""
    try:
        with zipfile.ZipFile(path) as archive:
            transitions, rewards, initial = (_array(archive, role) for role in _NAMES)
            if transitions is None or rewards is None:
                held = listing([name.removesuffix(".npy") for name in archive.namelist()]) or "nothing"
                raise ModelError(f"needs arrays named transitions and rewards, but holds {held}")
        return _model(transitions, rewards, initial)
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    except _DAMAGED as error:
        raise ModelError(f"{path}: not a readable .npz file ({error})") from None


def _array(archive: zipfile.ZipFile, role: str) -> FloatArray | None:
    """One writable array of floats. Its size is checked from its header, before it is unpacked."""
    members = [name for name in archive.namelist() if name.lower().removesuffix(".npy") in _NAMES[role]]
    if not members:
        return None
    if len(members) > 1:
        raise ModelError(f"{' and '.join(members)} both give the {role}; keep one")
    with archive.open(members[0]) as stream:
        old = np.lib.format.read_magic(stream) == (1, 0)
        shape, _, dtype = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(stream)
        if dtype.kind not in "biuf":
            raise ModelError(f"{role} must hold real numbers, not {dtype}")
        check_size(role, *shape)
        stream.seek(0)
        array = np.asarray(np.lib.format.read_array(stream, allow_pickle=False), dtype=np.float64, order="C")
    numbers(role, frozen(array.view()))
    return array


def _model(transitions: FloatArray, rewards: FloatArray, initial: FloatArray | None) -> ModelFile:
    shape = transitions.shape
    if len(shape) not in (3, 4) or shape[-1] != shape[-3] or 0 in shape:
        raise ModelError(
            f"transitions has shape {shape}; it must be [state, action, next_state], after an optional context axis"
        )
    notices = []
    if shape[-1] == shape[-2] > 1:
        notices.append("There are as many actions as states; the axes are read as [state, action, next_state].")
    empty = ~transitions.any(axis=-1)
    transitions[empty, 0] = 1  # rows of zeros mark missing actions: the others are checked under the file's own indices
    distributions("transitions", frozen(transitions.view()))
    transitions /= transitions.sum(axis=-1, keepdims=True)
    transitions[empty, 0] = 0

    if rewards.shape in (shape[:-1], shape[-3:-1]):
        if len(shape) == 4 and rewards.shape == shape[1:] and shape[-1] > 1:
            notices.append("The three axes of rewards are read as [context, state, action].")
    elif rewards.shape in (shape, shape[-3:]):
        # Where every next state pays the same, the mean is that very number, so that equal rewards stay equal.
        paid, possible = np.broadcast_to(rewards, shape), transitions > 0
        most = paid.max(axis=-1, where=possible, initial=-np.inf)
        alike = most == paid.min(axis=-1, where=possible, initial=np.inf)
        rewards = np.where(alike, most, np.einsum("...n,...n->...", transitions, rewards))
    else:
        raise ModelError(
            f"rewards has shape {rewards.shape}; beside transitions of shape {shape} it must be "
            f"{shape[:-1]}, one for each state and action, or {shape}, one for each transition"
        )
    transitions = transitions.reshape(-1, *shape[-3:])
    rewards = np.broadcast_to(rewards, transitions.shape[:-1]).copy()
    contexts, states, actions = ([str(index) for index in range(size)] for size in rewards.shape)
    return complete(transitions, rewards, initial, (contexts, states, actions), notices)
