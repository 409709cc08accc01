"""The report's files, and counterexamples."""

import csv
import json
import math
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
import sympy

import bounds
import cmdp
from bounds.core.claims.sweeps import sweep
from bounds.output.figures.claims import figures_of
from tests.support import ROOT

FROZEN = ROOT / "tests" / "released" / "frozen"
HOSTILE = ["<script>alert(1)</script>", "=1+1", "a|b", "$x_1$ \\frac{", "../../up", r"\input{x}", "名前\x01"]
OWN_CLAIM = """
from dataclasses import dataclass
import bounds

@dataclass
class Box:
    size: float

@bounds.claim("my.area", at_most=2, cases=[bounds.Case("wide", Box(1.5))])
def area(box):
    return box.size ** 2
"""
PLANNED = """
import numpy as np
import bounds

def idle(transitions, rewards, horizon):
    return np.zeros((horizon, 1), int)

def eager(transitions, rewards, horizon):
    return np.ones((horizon, 1), int)

@bounds.claim("my.loss", at_most=0.5, roles="planner", cases=[bounds.Case("two arms", np.array([[0.0, 1.0]]))])
def loss(rewards):
    return 1 - rewards[0, bounds.plugged("planner", eager)(np.ones((1, 2, 1)), rewards, 1)[0, 0]]
"""


class Tags(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_folder_holds_the_contracts_files_and_fields(tmp_path):
    report = bounds.verify("modi.lemma12", workers=1, seed=3, out=tmp_path)
    written = json.loads((tmp_path / "report.json").read_text(), parse_constant=pytest.fail)
    on_disk = {path.relative_to(tmp_path).as_posix() for path in contents(tmp_path)}
    assert {*written.pop("files"), "report.json"} == on_disk
    assert on_disk > {"figures/modi.lemma12.explicit.svg", "figures/modi.lemma12.explicit.pdf"}
    assert written == report.to_dict()
    assert (written["format"], written["seed"], written["profile"]) == (1, 3, "quick")
    assert written["claims"][0].keys() >= {"id", "verdict", "expected", "tightness", "counterexample", "cases"}
    fields = {"name", "parameters", "verdict", "evidence", "bound", "empirical", "low", "high", "tightness", "trials"}
    assert written["claims"][0]["cases"][0].keys() >= fields
    rows = list(csv.DictReader((tmp_path / "cases.csv").read_text().splitlines()))
    assert [float(row["bound"]) for row in rows] == [case.bound for claim in report.claims for case in claim.cases]
    assert "| [✓ holds](figures/modi.lemma12.explicit.svg) ▰▰▰▰▰ 1.00 |" in (tmp_path / "summary.md").read_text()

    page = Tags(tmp_path / "report.html")
    assert "bounds verify modi.lemma12.printed --profile quick --seed 3" in page.text
    assert {"math", "img"} <= {tag for tag, _ in page.found}
    links = [value for _, attributes in page.found for name, value in attributes.items() if name in ("src", "href")]
    assert all(link.startswith(("#", "data:")) or link in on_disk for link in links)


def test_a_users_text_stays_text(tmp_path):
    odd = sympy.Symbol(r"\text{<script>}")
    cases = [bounds.Case(name, 2, about=name) for name in HOSTILE]
    words = {"title": "a|b <i>", "says": "</script><i>", "letters": {odd: "<i>"}}
    claim = bounds.claim("my.text", at_most=odd, symbols=lambda _: {odd: 1}, cases=cases, **words)(abs)
    report = bounds.verify(claim, workers=1, out=tmp_path / "out")
    page = Tags(tmp_path / "out/report.html")
    assert [tag for tag, _ in page.found if tag in ("script", "i")] == ["script"]  # That one is the filter.
    assert all(name.strip("\x01") in page.text for name in HOSTILE)
    assert "\x01" not in page.text
    image = next(attributes["src"] for tag, attributes in page.found if tag == "img")
    labels = "".join(ElementTree.fromstring(unquote(image.partition(",")[2])).itertext())
    assert all(name in labels for name in HOSTILE[:6])
    assert [row["case"] for row in csv.DictReader((tmp_path / "out/cases.csv").read_text().splitlines())][1] == "'=1+1"
    assert not re.search(r"(?<!\\)<|a\|b|(?<!\\)\$", (tmp_path / "out/summary.md").read_text())
    assert (
        "\\input"
        not in bounds.replay(tmp_path / "out" / report["my.text"].cases[5].counterexample, claims=[claim]).as_latex()
    )
    assert len(list((tmp_path / "out/counterexamples").iterdir())) == len(HOSTILE)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_an_earlier_report_survives_bad_input_and_a_failure_half_way(cli, tmp_path, monkeypatch):
    assert cli("verify", "modi.lemma12.printed", "--workers", 1).status == 0
    before = contents(tmp_path / "bounds-report")
    Path("bad.csv").write_text("state,next_state,probability\n0,0,0.5\n0,1,0.4\n")
    cli("verify", "--model", "bad.csv", "--horizon", 3).refused("bad.csv, row 2", "0.9")
    write = Path.write_bytes

    def fill_up(path, content):
        if b"<!DOCTYPE html>" in content:
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    cli("verify", "modi.lemma12.printed", "--workers", 1, "--seed", 1).refused("No space left")
    (saved_work,) = (tmp_path / "bounds-report/.unfinished").iterdir()
    saved_work.unlink()
    assert contents(tmp_path / "bounds-report") == before


def test_a_users_claim_is_refuted_and_replays_only_with_its_file(cli, tmp_path):
    Path("mine.py").write_text(OWN_CLAIM)
    ran = cli("verify", "--claims", "mine.py", "--workers", 2)
    assert ran.status == 1
    assert "2.25 > 2" in ran.out
    (file,) = Path("bounds-report/counterexamples").iterdir()
    cli("replay", file).refused("--claims")
    assert cli("replay", file, "--claims", "mine.py").status == 0
    Path("mine.py").write_text(OWN_CLAIM.replace("at_most=2", "at_most=3"))
    mended = cli("replay", file, "--claims", "mine.py")
    assert mended.status == 1
    assert "reworded" in mended.out

    (mine := Path("bounds-report/figures/mine.svg")).write_text("mine")
    assert cli("verify", "--claims", "mine.py", "--workers", 1).status == 0
    assert not file.exists()
    assert mine.exists()


def test_a_new_report_removes_the_old_ones_files_and_no_others(tmp_path):
    def curved(mdp):
        return bounds.Measured(2, curve={"episodes": [1, 10], "=regret": [0.5, 2]})

    cases = [bounds.Case("coin", cmdp.MDP(np.full((2, 1, 2), 0.5), np.zeros((2, 1))))]
    bounds.verify(bounds.claim("my.old", at_most=1, cases=cases)(curved), workers=1, out=tmp_path)
    assert (
        tmp_path / "curves.csv"
    ).read_text() == "claim,case,episodes,'=regret\nmy.old,coin,1,0.5\nmy.old,coin,10,2\n"
    assert (tmp_path / "figures/my.old-counterexample1.pdf").exists()
    own = ["notes.txt", "figures/my.old-edited.pdf", "counterexamples/kept.json"]
    for name in own:
        (tmp_path / name).write_text("mine")
    index = json.loads((tmp_path / "report.json").read_text())
    (tmp_path / "report.json").write_text(json.dumps({**index, "files": [*index["files"], "figures/../notes.txt"]}))
    bounds.verify(bounds.claim("my.new", at_most=1, cases=[bounds.Case("c", 1)])(abs), workers=1, out=tmp_path)
    assert {path.relative_to(tmp_path).as_posix() for path in contents(tmp_path)} == {
        *("report.json", "report.html", "summary.md", "cases.csv", "verdicts.tex"),
        *("figures/my.new.svg", "figures/my.new.pdf", *own),
    }


def test_figures_are_the_same_bytes_on_another_day_and_under_other_settings(monkeypatch):
    (claim,) = bounds.verify(bounds.claim("my.plot", at_most=1, cases=[bounds.Case("c", 0.5)])(abs), workers=1).claims
    (first,) = figures_of(claim)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        assert figures_of(claim) == [first]
    assert first.pdf.startswith(b"%PDF")
    assert b"/FontFile2" in first.pdf
    assert {"what my.plot measures", "tightness 0.50", "bound", "measured"} <= set(
        ElementTree.fromstring(first.svg).itertext()
    )


@pytest.mark.parametrize(
    ("values", "bound"),
    [([0, 0], -1), ([-5e8, -1e-3], -1e-9), ([1e-300, 1e300], 1e305), ([math.inf, 1], 2), ([1e200, 1e250], 1e299)],
)
def test_extreme_values_are_plotted(values, bound):
    claim = bounds.claim("my.extreme", at_most=bound, cases=sweep("n", [1, 2], lambda n: values[n - 1]))(lambda x: x)
    plots = figures_of(bounds.verify(claim, workers=1).claims[0])
    assert len(plots) == 1 + (min(values) > 0 and max(values) < math.inf)
    assert not any("nan" in plot.svg for plot in plots)


def test_a_plug_ins_failure_is_its_own_in_every_output_and_replays_only_with_it(cli):
    Path("mine.py").write_text(PLANNED)
    given = "--claims", "mine.py", "--use", "planner=mine.py:idle"
    ran = cli("verify", *given, "--workers", 1)
    (file,) = Path("bounds-report/counterexamples").iterdir()
    files = ("report.html", "summary.md", "cases.csv", "verdicts.tex", "report.json")
    outputs = {name: Path("bounds-report", name).read_text() for name in files}
    outputs["headline"], outputs["file"] = ran.out.splitlines()[-1], file.read_text()
    outputs["replay"], outputs["latex"] = (cli("replay", file, *given, *flag).out for flag in ((), ("--latex",)))
    assert [name for name, text in outputs.items() if "idle does not meet this guarantee" not in text] == []
    assert [name for name in ("summary.md", "verdicts.tex", "headline", "replay") if "refuted" in outputs[name]] == []
    assert f"bounds replay counterexamples/{file.name} {' '.join(given)}" in outputs["report.html"]
    assert json.loads(outputs["file"])["plugins"] == {"planner": "idle"}
    cli("replay", file, "--claims", "mine.py").refused("--use planner=FILE.py:idle")
    assert cli("replay", file, "--claims", "mine.py", "--use", "planner=mine.py:eager").status == 1
    cli("replay", FROZEN / "counterexample-1.json", "--use", "clusterer=mine.py:idle").refused("takes no clusterer")


def test_control_characters_reach_neither_the_terminal_nor_a_page(cli):
    Path("mine.py").write_text(
        "import bounds, sympy\n"
        "ODD = 'a\\x1b[2J\\x07\\r\\u202eb'\n"
        "x = sympy.Symbol(ODD)\n"
        "words = dict.fromkeys(['title', 'part', 'says', 'source', 'reading', 'quantity', 'measures'], ODD)\n"
        "more = {'symbols': lambda _: {x: 1}, 'cases': [bounds.Case(ODD, {ODD: ODD, 2: 2})]}\n"
        "odd = bounds.claim('my.odd', at_most=x, assuming={ODD: x > 0}, **more, **words)(len)\n"
    )
    runs = [cli(*words, "--claims", "mine.py") for words in (["list"], ["show", "my.odd"], ["verify", "--workers", 1])]
    assert [ran.status for ran in runs] == [0, 0, 1]
    pages = [path for path in Path("bounds-report").rglob("*") if path.suffix in (".html", ".md", ".csv", ".svg")]
    for text in [ran.out + ran.err for ran in runs] + [path.read_bytes().decode() for path in pages]:
        assert not set(text) & set("\x1b\x07\r\u202e")


def test_a_refutation_stands_beside_its_reading(tmp_path):
    def claim(part, value):
        return bounds.claim("my.read", at_most=1, part=part, reading=f"As {part}.", cases=[bounds.Case("c", value)])(
            abs
        )

    bounds.verify([claim("met", 0), claim("broken", 2)], workers=1, out=tmp_path)
    summary = (tmp_path / "summary.md").read_text()
    assert "- `my.read` (broken): As broken." in summary
    assert "As met." not in summary
    assert "Reading: As broken." in (tmp_path / "report.html").read_text().partition('class="refutation"')[2]


@pytest.mark.parametrize(
    ("curve", "labels"),
    [({"width": [3, 1, 2]}, {"point", "width"}), ({"sweeps": [1, 10, 1000], "error": [3, 2, 1]}, {"sweeps", "error"})],
)
def test_any_curve_is_plotted_under_its_own_name(curve, labels):
    claim = bounds.claim("my.curve", at_most=1, cases=[bounds.Case("c", 0)])(lambda x: bounds.Measured(x, curve=curve))
    (plot,) = figures_of(bounds.verify(claim, workers=1).claims[0])
    assert labels <= set(ElementTree.fromstring(plot.svg).itertext())


def test_a_claims_file_that_fails_is_blamed_by_line(cli):
    Path("mine.py").write_text("import bounds\n\n1 / 0\n")
    cli("verify", "--claims", "mine.py").refused("ZeroDivisionError", "mine.py, line 3")


def edited(tmp_path, change):
    content = json.loads((FROZEN / "counterexample-1.json").read_text())
    change(content)
    (tmp_path / "edited.json").write_text(json.dumps(content))
    return tmp_path / "edited.json"


def test_a_counterexample_of_format_1_still_replays():
    replayed = bounds.replay(FROZEN / "counterexample-1.json")
    assert replayed.stands
    assert (replayed.result.empirical, replayed.result.bound) == pytest.approx((1 / 40, 1 / 50))


def test_replay_recomputes_instead_of_trusting_the_file(cli, tmp_path):
    def same_models(content):
        content["instance"]["fields"]["second"] = content["instance"]["fields"]["first"]

    assert cli("replay", edited(tmp_path, same_models)).status == 1
    assert cli("replay", edited(tmp_path, lambda content: content.update(claim="modi.lemma12.printed"))).status == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda content: content.update(format=2), "format 2 is newer"),
        (lambda content: content.pop("format"), "no format number"),
        (lambda content: content.pop("instance"), "has no 'instance'"),
        (lambda content: content.update(instance=7), "not a usable counterexample"),
        (lambda content: content.update(plugins={"shell": "x"}), "plugins must give"),
        (lambda content: content.update(plugins=["planner"]), "not a usable counterexample"),
        (lambda content: content.update(trials=10**12), "trials"),
        (lambda content: content["instance"].update(record="Popen"), "no record of type 'Popen'"),
        (lambda content: content["instance"]["fields"]["policy"].update(shape=[10**6] * 2, places=[]), "the limit is"),
        (lambda content: content["statement"].update(at_most=["sympify", "1"]), "cannot use"),
        (lambda content: content["statement"].update(at_most="print(1)"), "cannot use"),
    ],
)
def test_a_damaged_counterexample_is_refused(cli, tmp_path, change, words):
    cli("replay", edited(tmp_path, change)).refused("edited.json", words)
