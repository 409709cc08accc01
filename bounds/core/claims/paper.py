"""What a paper's folder hands to the rest of the product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bounds.core.claims.claim import Inequality
from bounds.core.claims.guide import Guide
from bounds.core.roles import Role


@dataclass(frozen=True)
class Paper:
    """Each folder of `bounds.papers` defines one, as the `PAPER` of its paper.py.

    claims: its inequalities. Those that share an id keep this order in the report.
    roles: the parts of its algorithms that a plug-in can replace, by name.
    records: the dataclasses and named tuples that its instances are made of, which a counterexample file may name.
    guide: what the report tells a reader about its results, letters and cases.
    """

    claims: Sequence[Inequality]
    roles: Mapping[str, Role] = field(default_factory=dict)
    records: Sequence[type] = ()
    guide: Guide | None = None
