"""The catalogue stays in step with the source, and its cheapest entries are tried here. `__main__` tries them all."""

from dataclasses import replace

import pytest

import bounds
from tests.faults import wrong_parts
from tests.faults.catalogue import BLIND, CLASSIFY, COVER, FAULTS, HARMLESS, PLANNING
from tests.faults.trial import Bench, Change, Outcome
from tests.support import BASELINE, ROOT


@pytest.mark.parametrize("change", FAULTS + BLIND + HARMLESS, ids=lambda change: f"{change.area}: {change.name}")
def test_it_still_applies(change):
    if change.edit:
        file, old, _ = change.edit
        assert (ROOT / file).read_text().count(old) == 1
    else:
        file, name = change.use.split("=")[1].split(":")
        assert f" {name}(" in (ROOT / file).read_text() or f" {name}:" in (ROOT / file).read_text()


@pytest.mark.slow
def test_one_edited_line_of_the_planner_is_caught_with_warm_caches(tmp_path):
    bench = Bench(tmp_path)
    assert bench.try_out(Change("planner", "as it is", (PLANNING,))) == Outcome(0, "compare")
    assert list((tmp_path / "cache").rglob("*induction*"))
    (fault,) = (each for each in FAULTS if each.name == "an off-by-one in the last step")
    outcome = bench.try_out(fault)
    assert (outcome.status, outcome.check) == (1, "verify")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("id", "case", "use", "least", "most"),
    [
        (COVER, "count: opposite rewards", {"smooth_learner": wrong_parts.ATenthMoreSamples}, 1.09, 1.11),
        (CLASSIFY, "sampled: a brief look", {"classifier": wrong_parts.classify_with_a_lean}, 1.7, 2.3),
    ],
)
def test_a_part_that_is_worse_within_its_bound_is_a_regression(id, case, use, least, most):
    (part, chosen) = next((p, c) for p in bounds.find_claims(id) for c in p.own_cases() if p.case_name(c.name) == case)
    report = bounds.verify(part.variant("one.case", cases=[chosen], over=None), use=use, workers=1)
    assert report["one.case"].verdict != "refuted"
    renamed = replace(report, claims=(replace(report["one.case"], id=id),))
    comparison = bounds.compare(BASELINE, renamed, claims=id)
    shift = next(shift for shift in comparison.shifts if shift.is_worse)
    assert comparison.exit_status == 1
    assert least < shift.new.mean / shift.old.mean < most
