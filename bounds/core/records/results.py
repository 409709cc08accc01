"""The results of a run, in the shape of report.json."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from bounds.core.records.options import RunOptions
from bounds.core.symbolic.statement import HypothesisCheck
from bounds.core.verdicts import Verdict

REPORT_FORMAT = 1

# Exit statuses.
BROKEN = 1  # an unexpected refutation, or a known counterexample that is lost
POWERLESS = 3  # a check that could not decide, or could not have failed


class Surprise(NamedTuple):
    """Something that did not go as expected, and the exit status that it earns."""

    status: int
    message: str


def failure_of(plugins: Collection[str]) -> str:
    """What a broken bound means, with these plug-ins in place of built-in parts."""
    return f"{' with '.join(plugins)} does not meet this guarantee" if plugins else str(Verdict.REFUTED)


@dataclass(frozen=True)
class Chance:
    """How often the trials broke a threshold that they may break with chance `allowed`, and the limits of that rate."""

    allowed: float
    failures: int
    low: float
    high: float


@dataclass(frozen=True)
class Metric:
    """How many even-numbered and odd-numbered trials gave each of `values`. An exact one has one value and no counts.

    worse: the direction of a regression: "higher", "lower" or "either".
    """

    name: str
    worse: str
    values: list[float]
    even: list[int]
    odd: list[int]


@dataclass(frozen=True)
class Band:
    """The lower and the upper edge of a band round a curve, point by point."""

    low: list[float]
    high: list[float]


@dataclass(frozen=True, kw_only=True)
class CaseResult:
    """One check. A number is None where there is none, or where it does not fit a float.

    lower: the bound is a lower one.
    instance: a fingerprint of what was tried. `drawn`: that depends on the seed.
    suspect: the bound is met, but a measurement misses its closed form.
    excused: it was not run, as it is too long for a plug-in or asks what only the built-in part can tell.
    curve: columns by name, each the mean over the trials.
    band: for each column that varies, the values at each point between which the middle 90% of the trials lie.
    about: what the case is, and why it is hard.
    by_hand, worked_bound: for a counterexample, the steps to its measurement, and the bound with its values in LaTeX.
    """

    name: str
    part: str = ""
    verdict: Verdict
    expected: str | None = None
    evidence: str
    reason: str
    parameters: dict[str, float | None] = field(default_factory=dict)
    hypotheses: tuple[HypothesisCheck, ...] = ()
    bound: float | None = None
    empirical: float | None = None
    low: float | None = None
    high: float | None = None
    tightness: float | None = None
    trials: int = 0
    trials_needed: int | None = None
    chance: Chance | None = None
    counterexample: str | None = None
    instance: str | None = None
    lower: bool = False
    drawn: bool = False
    suspect: bool = False
    excused: bool = False
    metrics: tuple[Metric, ...] = ()
    curve: dict[str, list[float]] = field(default_factory=dict)
    band: dict[str, Band] = field(default_factory=dict)
    about: str = ""
    by_hand: tuple[str, ...] = ()
    worked_bound: str = ""


@dataclass(frozen=True)
class Hypothesis:
    """One hypothesis of a statement, as text and as LaTeX."""

    name: str
    text: str
    latex: str


@dataclass(frozen=True)
class PartRecord:
    """A statement, as text and as LaTeX."""

    name: str
    says: str
    source: str
    reading: str
    text: str
    latex: str
    where: tuple[str, ...]
    lower: bool
    hypotheses: tuple[Hypothesis, ...]
    quantity: str = ""  # the left-hand side, in LaTeX


@dataclass(frozen=True)
class Growth:
    """A sweep: the measurements and the formula at each size, and the exponent that each of them fits.

    fitted_low, fitted_high: limits for the exponent of the true values at these sizes; None is no limit.
    confidence: a floor under the chance that they cover it; 1 if nothing was sampled.
    """

    part: str
    variable: str
    fitted: float | None
    printed: float | None
    sizes: list[float]
    empirical: list[float | None]
    low: list[float | None]
    high: list[float | None]
    bound: list[float | None]
    fitted_low: float | None
    fitted_high: float | None
    confidence: float


@dataclass(frozen=True)
class Series:
    """One line of a chart. `formula`: it is a bound, and not a measurement. A sampled line has a `band`."""

    label: str
    x: list[float]
    y: list[float]
    formula: bool = False
    band: Band | None = None


@dataclass(frozen=True)
class Chart:
    """A plot that illustrates a claim and has no bearing on its verdict. The y axis is logarithmic."""

    caption: str
    x_label: str
    y_label: str
    series: list[Series]
    log_x: bool = True


@dataclass(frozen=True)
class KeyEntry:
    """One letter in the key to a claim's formulas. `meaning` is empty if nobody gave one."""

    name: str
    latex: str
    meaning: str


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where a claim stands in a paper, from that paper's `Guide`.

    result: the start of the id that the forms of its result share. It is empty if the guide does not list it.
    number: the result's position in the guide.
    """

    paper: str
    paper_title: str
    result: str
    number: int
    name: str
    finding: str
    printed: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ClaimResult:
    """`implied_constant`, for an O(.), is the hidden constant that the measurements need.

    plugins: the names of the plug-ins that it judged. If there are any, its verdict is about them, not the theorem.
    """

    id: str
    title: str
    verdict: Verdict
    expected: str
    tightness: float | None
    counterexample: str | None
    implied_constant: float | None
    parts: tuple[PartRecord, ...]
    growth: tuple[Growth, ...]
    charts: tuple[Chart, ...] = ()
    cases: tuple[CaseResult, ...]
    plugins: tuple[str, ...] = ()
    place: Place | None = None
    letters: tuple[KeyEntry, ...] = ()

    @property
    def failure(self) -> str:
        """What a refutation means."""
        return failure_of(self.plugins)

    def surprises(self, on_model: bool) -> list[Surprise]:  # noqa: FBT001 (a released signature)
        """What did not go as expected. `on_model`: the claim was tried on a user's model, so any verdict may come."""
        found = [surprise for case in self.cases if (surprise := self._case_surprise(case))]
        if found or on_model or self.verdict == self.expected:
            return found
        # Its cases expect nothing, but the claim itself does.
        message = f"{self.id}: {self.verdict}, where {self.expected} was expected."
        if self.expected == Verdict.REFUTED:
            return [Surprise(BROKEN, message)]
        return [] if self.verdict == Verdict.HOLDS else [Surprise(POWERLESS, message)]

    def _case_surprise(self, case: CaseResult) -> Surprise | None:
        place = f"{self.id}, case {case.name}"
        if case.verdict == case.expected:
            return None
        if case.verdict == Verdict.REFUTED and (case.expected or self.expected != Verdict.REFUTED):
            if self.plugins:
                return Surprise(BROKEN, f"{place}: {case.reason}")
            return Surprise(BROKEN, f"{place}: {case.verdict}. {case.reason}")
        if case.expected == Verdict.REFUTED:
            lost = "so this counterexample no longer reproduces"
            return Surprise(BROKEN, f"{place}: {case.verdict}, {lost}. {case.reason}")
        if case.expected and case.verdict != Verdict.HOLDS:
            return Surprise(POWERLESS, f"{place}: {case.verdict}, where {case.expected} was expected. {case.reason}")
        return None


@dataclass(frozen=True, kw_only=True)
class Report:
    """What `verify` found. `report["my.claim"]` is one claim."""

    seed: int
    profile: str
    model: dict[str, Any] | None  # a user's model: its file, the horizon and its sizes
    options: tuple[str, ...]  # the arguments, besides the seed and the profile, that repeat the run
    notices: tuple[str, ...]
    claims: tuple[ClaimResult, ...]
    seconds: float
    versions: dict[str, str]
    counterexamples: dict[str, dict[str, Any]] = field(repr=False)  # the files, by their path in the report's folder
    plugins: dict[str, str] = field(default_factory=dict)  # names, by role
    excused: tuple[str, ...] = ()  # the chosen claims that were left out because of them
    run: RunOptions = field(default_factory=RunOptions, repr=False)  # what `options` was made from; it is not stored

    def __getitem__(self, id: str) -> ClaimResult:
        return {claim.id: claim for claim in self.claims}[id]

    def surprises(self) -> list[Surprise]:
        """Everything that did not go as expected, each with the exit status that it earns."""
        found = [each for claim in self.claims for each in claim.surprises(on_model=self.model is not None)]
        for name in dict.fromkeys(name for claim in self.claims for name in claim.plugins):
            if not any(name in claim.plugins and claim.verdict.could_fail for claim in self.claims):
                found.append(Surprise(POWERLESS, f"{name} was not put to the test: no case could have failed it."))
        return found

    @property
    def exit_status(self) -> int:
        """1 for an unexpected refutation or a lost erratum, else 3 for a check that lost its power, else 0."""
        return min((status for status, _ in self.surprises()), default=0)

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        content = {name: value for name, value in vars(self).items() if name not in ("counterexamples", "run")}
        return _plain({"format": REPORT_FORMAT, **content, "claims": [_stored(claim) for claim in self.claims]})


def _stored(claim: ClaimResult) -> dict[str, Any]:
    """Most cases have nothing in their optional fields, which are then left out."""
    stored = asdict(claim)
    for case in stored["cases"]:
        for name in ("band", "about", "by_hand", "worked_bound"):
            if not case[name]:
                del case[name]
    return stored


def _plain(value: Any) -> Any:
    """Only the types that JSON gives back."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Verdict) else value


Number: TypeAlias = float | Fraction | None


@dataclass(frozen=True)
class Numbers:
    """The symbols and both sides of one case, in fractions where those are short."""

    symbols: Mapping[str, Number]
    measured: Number
    bound: Number
