"""Finding claims: the built-in ones, those in a user's files, and those that a run selects."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import bounds.papers
from bounds.core.claims.claim import Claim, Inequality, RateClaim, by_id
from bounds.core.claims.paper import Paper
from bounds.core.errors import InputError, blame_user
from bounds.core.roles import Role
from bounds.engine.claim_files import claims_in_file
from bounds.engine.plugins import Plugins, Use, load
from bounds.engine.run.listing import ids_judging
from bounds.papers import FOLDERS

Claims: TypeAlias = str | Inequality | Iterable[str | Inequality]  # ids, dotted prefixes of ids, or claims


@dataclass(frozen=True)
class Selection:
    """What a run tries. `excused` has the ids of the rates that were left out, as a plug-in replaces their subject."""

    parts: list[Inequality]
    excused: tuple[str, ...]

    @property
    def notices(self) -> list[str]:
        """What to tell the user of it."""
        if not self.excused:
            return []
        return [f"Left out, as a plug-in is held to the explicit form: {', '.join(self.excused)}."]


def papers(wanted: Iterable[str | Inequality] = ()) -> list[Paper]:
    """The built-in papers; or, to save importing the rest, only those that all the `wanted` claims are named after."""
    authors = {_author(claim.id if isinstance(claim, Inequality) else str(claim)) for claim in wanted}
    folders = FOLDERS
    if authors and authors <= set(map(_author, FOLDERS)):
        folders = [folder for folder in FOLDERS if _author(folder) in authors]
    return [import_module(f"bounds.papers.{folder}.paper").PAPER for folder in folders]


def _author(name: str) -> str:
    """What a claim's id and its paper's folder both start with."""
    return re.split(r"[.\d]", name.lower())[0]


def built_in(wanted: Iterable[str | Inequality] = ()) -> list[Inequality]:
    """Every part of every claim of `papers(wanted)`, in the report's order."""
    return _ordered(part for paper in papers(wanted) for part in paper.claims)


def roles() -> dict[str, Role]:
    """Every role that a plug-in can take, by name."""
    return {name: role for paper in papers() for name, role in paper.roles.items()}


def load_plugins(use: Use | None, tolerance: float = 0.0) -> Plugins:
    """The parts that `use` names, each checked against its role. They may miss a bound by `tolerance`."""
    return load(use, roles() if use else {}).with_tolerance(tolerance)


def catalogue(files: Iterable[str | Path] = (), wanted: Sequence[str | Inequality] = ()) -> list[Inequality]:
    """The built-in claims, and those that these Python files define. The files are run.

    If only some claims are `wanted`, papers that have none of them may be left out.
    """
    located = [(file, Path(file).absolute()) for file in files]  # the first may change the working directory
    only_ids = not located and all(isinstance(name, str) for name in wanted)  # a user's claim may build on any of ours
    parts = built_in(wanted) if only_ids else built_in()
    for file, path in located:
        if not path.is_file():
            raise InputError(f"{file}: no such file")
        with blame_user(f"{file} could not be run"):
            defined = claims_in_file(path)
        new = [part for part in defined if part not in parts]
        if not new:
            raise InputError(f"{file} defines no claim; declare one at its top level with @bounds.claim")
        parts += new
    return _ordered(parts)


def catalogue_of(files: Sequence[str | Path], wanted: Sequence[str | Inequality]) -> list[Inequality]:
    """The `catalogue`, cut down to the files of the `wanted` claims if all of them are named by their whole ids.

    Building a whole paper's formulas takes longer than evaluating one of them.
    """
    ids = [name.partition(":")[0] for name in wanted if isinstance(name, str)]
    if wanted and len(ids) == len(wanted) and not files:
        parts = _ordered(part for id in ids for part in _claims_beside(id))
        if set(ids) <= by_id(parts).keys():
            return parts
    return catalogue(files, wanted)


def _claims_beside(id: str) -> Iterator[Inequality]:
    """The claims in the files named after this id's result: theorem9_count.py or lemma1/accuracy.py, for example."""
    root = Path(bounds.papers.__file__).parent
    result = id.partition(".")[2].partition(".")[0]
    for folder in FOLDERS:
        if _author(folder) == _author(id):
            for file in sorted((root / folder).rglob("[a-z]*.py")):
                names = file.relative_to(root).with_suffix("").parts
                if any(f"{name}_".startswith(f"{result}_") for name in names):
                    yield from getattr(import_module(".".join(["bounds.papers", *names])), "CLAIMS", ())


def find_claims(*prefixes: str) -> list[Claim]:
    """The measured parts of the built-in claims with these ids or dotted prefixes; of all, if none is given."""
    return [part for part in select(prefixes, built_in(prefixes)) if isinstance(part, Claim)]


def as_list(claims: Claims) -> list[str | Inequality]:
    """One claim or several, as a list."""
    return [claims] if isinstance(claims, str | Inequality) else list(claims)


def select(wanted: Sequence[str | Inequality], known: Sequence[Inequality]) -> list[Inequality]:
    """The parts that `wanted` names by id, by dotted prefix or as objects; all the `known` ones if it is empty."""
    if not wanted:
        return _ordered(known)
    chosen = [part for name in wanted for part in _named(name, known)]
    return _ordered(sorted(chosen, key=lambda part: known.index(part) if part in known else len(known)))


def _named(name: str | Inequality, known: Sequence[Inequality]) -> list[Inequality]:
    if isinstance(name, Inequality):
        if name not in known and any(name.id == part.id for part in known):
            raise InputError(f"the id {name.id} is taken; give this claim another")
        return [name]
    if not isinstance(name, str):
        raise InputError(f"expected a claim or its id, not {name!r}")
    matches = [part for part in known if f"{part.id}.".lower().startswith(f"{name.rstrip('.')}.".lower())]
    if not matches:
        close = difflib.get_close_matches(name, by_id(known), n=3)
        hint = f"did you mean {' or '.join(close)}?" if close else "`bounds list` shows them all"
        raise InputError(f"there is no claim {name!r}; {hint}")
    return matches


def select_for_run(claims: Claims, files: Sequence[str | Path], plugins: Plugins) -> Selection:
    """These claims, with the explicit version of each rate.

    If none is named, they are those in `files`; or else those that judge the `plugins`; or else all.
    """
    wanted = as_list(claims)
    known = catalogue(files, wanted)
    if files and not wanted:
        ours = built_in()
        wanted = [part for part in known if part not in ours]
    elif plugins and not wanted:
        wanted = [part.id for part in known if isinstance(part, Claim) and set(part.roles) & plugins.names.keys()]
    parts = _with_explicit_versions(select(wanted, known), known)

    judging = ids_judging(parts, plugins)
    excused = by_id(part for part in parts if isinstance(part, RateClaim) and part.explicit.id in judging)
    return Selection([part for part in parts if part.id not in excused], tuple(excused))


def _with_explicit_versions(chosen: Sequence[Inequality], known: Sequence[Inequality]) -> list[Inequality]:
    explicit = [part.explicit for part in chosen if isinstance(part, RateClaim)]
    ids = {part.id for part in explicit}
    return _ordered([*(part for part in known if part.id in ids), *explicit, *chosen])


def check_roles(parts: Sequence[Inequality], plugins: Plugins) -> None:
    """Refuse a role that does not exist, and a plug-in that none of these parts would call, as it could not fail."""
    claims = [part for part in parts if isinstance(part, Claim)]
    near = {role for paper in papers(claims) for role in paper.roles}
    for claim in claims:
        for role in claim.roles:
            if role not in near and role not in roles():
                raise InputError(f"claim {claim.id}: there is no role {role!r}; the roles are {', '.join(roles())}")
    for role, name in plugins.names.items():
        if not any(role in claim.roles for claim in claims):
            takers = ", ".join(by_id(part for part in find_claims() if role in part.roles))
            raise InputError(f"none of the chosen claims would try the {role} {name}; it is judged by {takers}")


def _ordered(parts: Iterable[Inequality]) -> list[Inequality]:
    """Each part once, by id. A claim's parts stay as they came."""
    unique = list(dict.fromkeys(parts))
    for label, count in Counter(part.label for part in unique).items():
        if count > 1:
            raise InputError(f"{label} is defined twice; give one of them another id or part")
    return sorted(unique, key=_place)


def _place(part: Inequality) -> list[Any]:
    """Puts lemma2 before lemma12, and printed before explicit before any other form."""
    id = re.sub(r"\.explicit$", ".1", re.sub(r"\.printed$", ".0", part.id))
    return [*(word.zfill(9) if word.isdigit() else word for word in re.split(r"(\d+)", id)), part.id]
