"""The finished trials and exact cases of an unfinished run, on disk.

Each run appends to a file of its own, one batch or exact case a line: the SHA-256 of the rest of the line, a space,
and JSON.
"""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from bounds.core.claims.case import Measured
from bounds.core.errors import is_users
from bounds.engine.parallel.project import is_copy
from bounds.engine.parallel.scripts import files_run
from bounds.engine.parallel.versions import digest, file_digest, identity, installed, users_modules, versions

FORMAT = 1
FOLDER = ".unfinished"

CaseKey = tuple[str, str, str]  # the claim's id, the case's name, and its instance's fingerprint


@dataclass(frozen=True)
class Batch:
    """Consecutive trials, from number `start`. `modules` is the `module_digests()` of the process that ran them."""

    start: int
    trials: Sequence[Measured]
    modules: Mapping[str, str | None]


def module_digests() -> dict[str, str | None]:
    """The digest of each file of the user's that this process has run, by path. None means that it is not known."""
    imported = {source.path: source.digest for source in users_modules().values()}
    return {path: seen for path, seen in _merged(files_run(), imported).items() if not is_copy(path)}


def _merged(first: Mapping[str, str | None], second: Mapping[str, str | None]) -> dict[str, str | None]:
    """A file that was seen with two digests has no known one."""
    disputed = [path for path in first.keys() & second.keys() if first[path] != second[path]]
    return {**first, **second, **dict.fromkeys(disputed)}


def _found_by_name(path: str) -> str:
    """The file of the user's that importing this one by its name would now give. With none, it is the file itself."""
    file = Path(path)
    spec = PathFinder.find_spec(file.parent.name if file.stem == "__init__" else file.stem)
    return spec.origin if spec and spec.origin and is_users(spec.origin) else path


def in_floats(trial: Measured) -> Measured:
    """The trial as it would come back from disk, so that having been there changes no digit."""
    try:
        return _decode(_encode(trial))
    except (TypeError, ValueError, OverflowError):  # such a trial is refused later, when its case is judged
        return trial


class SavedTrials:
    """What a command has saved in the output folder `out`.

    `trials` has them by case, and then by number. `outcomes` has a text for each case that needed no sampling.

    command: what was asked for. Each command has files of its own.
    inputs: what else the trials depend on. Trials are read only if these, and all the code, are unchanged.
    keeps_outcomes: only for a run with no code of the user's, which could read what no digest covers.
    """

    def __init__(self, out: Path, command: object, inputs: object, *, keeps_outcomes: bool = False) -> None:
        self.keeps_outcomes = keeps_outcomes
        self._folder = out / FOLDER
        self._prefix = digest(repr(command).encode())[:16]
        self._file = self._folder / f"{self._prefix}-{uuid.uuid4().hex}.txt"
        conditions = command, inputs, identity(), versions(), sorted(installed().items())
        self._conditions = digest(repr(conditions).encode())
        self._modules = module_digests()
        self._digest_on_disk = cache(file_digest)
        self._found_by_name = cache(_found_by_name)
        self.trials: dict[CaseKey, dict[int, Measured]] = {}
        self.outcomes: dict[tuple[str, str], str] = {}
        for file in self._files():
            for line in _whole_lines(file):
                with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
                    self._restore(json.loads(line))

    def add(self, case: CaseKey, batch: Batch) -> None:
        """Save a batch of this case."""
        self._append(case, batch.modules, start=batch.start, trials=[_encode(trial) for trial in batch.trials])

    def add_outcome(self, claim: str, case: str, text: str) -> None:
        """Save the outcome of the case that has this name, in the claim that has this id."""
        self._append((claim, case), {}, outcome=text)

    def remove(self) -> None:
        """Delete what this command has saved. Another command's files are left for it to resume from."""
        self.trials, self.outcomes = {}, {}
        with suppress(OSError):
            for file in self._files():
                file.unlink(missing_ok=True)
            self._folder.rmdir()

    def _append(self, case: Sequence[str], modules: Mapping[str, str | None], **work: Any) -> None:
        """A line that cannot be written costs only the chance to resume from it."""
        record = {"format": FORMAT, "under": self._conditions, "case": case, "modules": _merged(self._modules, modules)}
        with suppress(OSError, TypeError, ValueError):
            line = json.dumps(record | work).encode()
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._file.open("ab") as file:
                file.write(b"%s %s\n" % (digest(line).encode(), line))

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"{self._prefix}-*.txt"))

    def _restore(self, record: Any) -> None:
        if record["format"] != FORMAT or record["under"] != self._conditions:
            return
        modules = record["modules"]
        if not all(self._is_unchanged(path, saved) for path, saved in modules.items()):
            return
        if any(self._found_by_name(path) not in modules for path in modules if path not in self._modules):
            return  # A file of the same name, from another folder, has taken the place of one.
        if "outcome" in record:
            claim, case = record["case"]
            self.outcomes[claim, case] = record["outcome"]
        else:
            claim, case, instance = record["case"]
            trials = {number: _decode(entry) for number, entry in enumerate(record["trials"], record["start"])}
            self.trials.setdefault((claim, case, instance), {}).update(trials)

    def _is_unchanged(self, path: str, saved: str | None) -> bool:
        """Whether a module has its saved digest on disk, and also in this process if it is imported here."""
        return saved is not None and saved == self._digest_on_disk(path) == self._modules.get(path, saved)


def _encode(trial: Measured) -> list[Any]:
    return [trial.value, trial.reach, trial.metrics, trial.curve, trial.note]


def _decode(entry: Sequence[Any]) -> Measured:
    value, reach, metrics, curve, note = entry
    return Measured(
        float(value),
        float(reach),
        metrics={str(name): float(number) for name, number in dict(metrics).items()},
        curve={str(name): list(map(float, column)) for name, column in dict(curve).items()},
        note=str(note),
    )


def _whole_lines(file: Path) -> Iterator[bytes]:
    """The JSON of each line that matches its checksum."""
    with suppress(OSError):
        for line in file.read_bytes().split(b"\n"):
            checksum, _, content = line.partition(b" ")
            if checksum == digest(content).encode():
                yield content
