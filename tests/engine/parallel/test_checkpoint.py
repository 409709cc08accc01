"""An interrupted run resumes from its saved trials and exact cases, unless anything that they rest on has changed."""

import re
import sys

import numpy as np
import pytest

import bounds
import cmdp
from bounds.engine.parallel import checkpoint, scripts, versions
from bounds.engine.run import scheduler, stages
from tests.engine.parallel.jobs import CLAIMS, PLUGIN, claims_of, job_in, no_figures


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr("bounds.engine.run.stages.BATCH_SECONDS", np.inf)
    yield from job_in(tmp_path, monkeypatch)


def interrupt(job, **options):
    """Stop a run in this process once it has saved two batches."""
    add, added = checkpoint.SavedTrials.add, []

    def add_two(*arguments):
        added.append(add(*arguments))
        if len(added) == 2:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoint.SavedTrials, "add", add_two)
        with pytest.raises(KeyboardInterrupt):
            job.verify(workers=1, out=job.out, **options)
    job.forget_imports()


def resumed(job, **options):
    notices = job.verify(workers=1, out=job.out, **options).notices
    return next((int(found[1]) for each in notices if (found := re.search(r"saved (\d+) trials", each))), 0)


def test_claims_do_not_depend_on_the_batches(job, monkeypatch):
    expected = job.undisturbed()
    monkeypatch.setattr("bounds.engine.run.stages.BATCH_SECONDS", -1)
    assert job.undisturbed() == expected


@pytest.mark.parametrize("change", ["plugin.py", "beside.py", "late.py", "claims.py", "data.txt", "ours", "library"])
def test_work_done_under_other_code_is_not_reused(job, change, monkeypatch):
    job.write("late.py", "")
    job.write("data.txt", "8")
    late = "    import late\n    with open(__file__.replace('plugin.py', 'data.txt')) as file:\n"
    job.write("plugin.py", PLUGIN.replace("    return beside.CHOICE", late + "        return int(file.read())"))
    for changed in (False, True):
        interrupt(job)
        if changed and change == "ours":
            monkeypatch.setattr(versions, "_OUR_SOURCE", "edited")
        elif changed and change == "library":
            monkeypatch.setitem(versions.installed(), "some-library", "2.0")
        elif changed:  # a comment changes no trial, so only the file's digest can tell
            job.write(change, "7" if change == "data.txt" else (job.folder / change).read_text() + "# edited\n")
        assert resumed(job) == (0 if changed else 128)
        assert not job.saved()
        job.forget_imports()


LOADERS = {
    "spec": "spec = importlib.util.spec_from_file_location('h', PATH)\n"
    "    spec.loader.exec_module(importlib.util.module_from_spec(spec))",
    "runpy": "runpy.run_path(PATH)",
    "exec": "exec(pathlib.Path(PATH).read_text())",
}


@pytest.mark.parametrize(("loader", "when"), [("spec", "at once"), ("runpy", "in a trial"), ("exec", "at once")])
def test_work_done_with_a_helper_loaded_by_its_path_is_not_reused_after_an_edit(job, loader, when):
    helper = job.folder / "elsewhere/helper.py"
    helper.parent.mkdir()
    helper.write_text("")
    source = f"import functools, importlib.util, pathlib, runpy\nPATH = {str(helper)!r}\n"
    source += (
        f"@functools.cache\ndef load():\n    {LOADERS[loader]}\ndef pick(counts, models):\n    load()\n    return 8\n"
    )
    job.write("plugin.py", source + "load()\n" if when == "at once" else source)
    interrupt(job)
    assert resumed(job) == 128
    interrupt(job)
    helper.write_text("# edited\n")
    assert resumed(job) == 0


def test_work_on_another_model_or_seed_is_not_reused(job):
    def model(reward):
        return {"model": cmdp.MDP(np.ones((1, 1, 1)), np.full((1, 1), reward), np.ones(1)), "horizon": 1}

    job.write("claims.py", CLAIMS.replace('"scale", 0.1)', "name, 0.1) for name in 'ab'"))
    interrupt(job, **model(0.5))
    assert resumed(job, seed=1, **model(0.5)) == 0
    assert resumed(job, **model(0.5)) == 128
    interrupt(job, **model(0.5))
    assert resumed(job, **model(0.25)) == 0


def test_work_with_an_object_from_python_is_not_saved(job, monkeypatch):
    monkeypatch.setattr(checkpoint.SavedTrials, "add", lambda *_: pytest.fail("saved"))
    options = {"claim_files": [job.folder / "claims.py"], "workers": 1, "out": job.out}
    assert bounds.verify(use={"classifier": lambda counts, models: 3}, **options).claims[0].verdict == "holds"


@pytest.mark.parametrize("damage", ["torn", "a digit", "newer", "twice"])
def test_damage_costs_only_the_damaged_batch_and_never_the_old_report(job, damage):
    expected, _ = job.undisturbed()
    job.verify(workers=1, seed=1, out=job.out)
    before = (job.out / "report.json").read_bytes()
    interrupt(job)
    assert (job.out / "report.json").read_bytes() == before
    (file,) = job.saved()
    first, second = file.read_bytes().splitlines(keepends=True)
    newer = second[65:-1].replace(b'"format": 1', b'"format": 2')
    damaged = {
        "torn": second[:-50],
        "a digit": second[:-9] + bytes([second[-9] ^ 1]) + second[-8:],
        "newer": versions.digest(newer).encode() + b" " + newer,
        "twice": b"\xff\0",
    }
    file.write_bytes(first + damaged[damage])
    if damage == "twice":  # as two runs at once would leave it
        file.with_stem(f"{file.stem}0").write_bytes(first)
    assert resumed(job) == 64
    assert job.claims() == expected


@pytest.mark.parametrize("helper", ["beside.py", "late.py", "package/__init__.py"])
def test_work_is_not_reused_once_a_helper_comes_from_another_folder(job, helper, tmp_path_factory, monkeypatch):
    """The first helper is still there, unchanged, and no trial changes."""
    other = tmp_path_factory.mktemp("other")
    for file in (job.folder / helper, other / helper):
        file.parent.mkdir(exist_ok=True)
        file.write_text("CHOICE = 8\n")
    name = helper.split("/")[0].removesuffix(".py")
    job.write("plugin.py", PLUGIN.replace("    return", f"    import {name}\n    return"))

    def as_in_a_new_process():
        job.forget_imports()
        sys.modules.pop(name, None)
        monkeypatch.setattr(scripts, "_files_run", {})

    for is_shadowed in (False, True):
        as_in_a_new_process()
        interrupt(job)
        as_in_a_new_process()
        if is_shadowed:
            monkeypatch.syspath_prepend(other)
        assert resumed(job) == (0 if is_shadowed else 128)
    as_in_a_new_process()


EXACT_CLAIMS = """
import json
from pathlib import Path
import bounds

@bounds.claim("my.exact", at_most=1, cases=[bounds.Case(f"case {n}", n) for n in range(3)])
def exact(n):
    return json.loads(Path(__file__).with_name("data.json").read_text())[n]
"""


def test_a_users_exact_cases_are_never_kept_as_their_data_may_have_changed(job, monkeypatch):
    monkeypatch.setattr(checkpoint.SavedTrials, "remove", lambda _: None)
    job.write("claims.py", EXACT_CLAIMS)
    for data, verdict in [("[0.1, 0.2, 0.3]", "holds"), ("[0.1, 5, 0.3]", "refuted")]:
        job.write("data.json", data)
        report = bounds.verify(claim_files=[job.folder / "claims.py"], workers=1, out=job.out)
        assert report.claims[0].verdict == verdict


def test_exact_cases_with_a_plug_in_are_never_kept(job, monkeypatch):
    monkeypatch.setattr(checkpoint.SavedTrials, "add_outcome", lambda *_: pytest.fail("saved"))
    job.write("plugin.py", "def plan(transitions, rewards, horizon):\n    return [rewards.argmax(axis=1)] * horizon\n")
    report = bounds.verify("modi.corollary14", use=f"planner={job.folder / 'plugin.py'}:plan", workers=1, out=job.out)
    assert {case.verdict for case in report.claims[0].cases} == {"holds", "refuted"}


def test_exact_cases_are_not_kept_for_a_model_that_differs_in_a_last_digit(job, monkeypatch):
    monkeypatch.setattr(checkpoint.SavedTrials, "remove", lambda _: None)
    for reward, is_resumed in [(0.5, False), (0.5, True), (np.nextafter(0.5, 1), False)]:
        model = cmdp.MDP(np.full((2, 1, 2), 0.5), np.array([[reward], [0]]), np.full(2, 0.5))
        report = bounds.verify("modi.lemma12", model=model, horizon=2, workers=1, out=job.out)
        assert any("Resuming" in notice for notice in report.notices) == is_resumed


def test_built_in_claims_come_out_the_same_from_kept_cases(tmp_path, monkeypatch):
    monkeypatch.setattr("bounds.output.report.figures_of", no_figures)
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint.SavedTrials, "remove", lambda _: None)
        first = bounds.verify("modi.lemma12", workers=1, out=tmp_path)
    worked_out = []
    monkeypatch.setattr(scheduler, "prepare", lambda job: worked_out.append(job) or stages.prepare(job))
    again = bounds.verify("modi.lemma12", workers=1, out=tmp_path)
    assert len(worked_out) == sum(case.verdict == "refuted" for claim in first.claims for case in claim.cases)
    standing = sum(case.verdict != "refuted" for claim in first.claims for case in claim.cases)
    assert again.notices == (f"Resuming an interrupted run, which saved 0 trials and {standing} exact cases.",)
    assert claims_of(again) == claims_of(first)
