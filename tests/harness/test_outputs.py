"""The report's files, and counterexamples."""

import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import sympy

import bounds
from tests.support import ROOT

FROZEN = ROOT / "tests" / "frozen"
HOSTILE = ["<script>alert(1)</script>", "=1+1", "a|b", "$x_1$ \\frac{", "../../up", "名前\x01"]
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
    assert on_disk > {"figures/modi.lemma12.explicit.svg", "figures/modi.lemma12.printed.pdf"}
    assert written == report.to_dict()
    assert (written["format"], written["seed"], written["profile"]) == (1, 3, "quick")
    assert written["claims"][0].keys() >= {"id", "verdict", "expected", "tightness", "counterexample", "cases"}
    fields = {"name", "parameters", "verdict", "evidence", "bound", "empirical", "low", "high", "tightness", "trials"}
    assert written["claims"][0]["cases"][0].keys() >= fields
    rows = list(csv.DictReader((tmp_path / "cases.csv").read_text().splitlines()))
    assert [float(row["bound"]) for row in rows] == [case.bound for claim in report.claims for case in claim.cases]
    assert "| ✓ holds | holds | 1.00 |" in (tmp_path / "summary.md").read_text()

    page = Tags(tmp_path / "report.html")
    assert "bounds verify modi.lemma12.printed --profile quick --seed 3" in page.text
    assert {"math", "img"} <= {tag for tag, _ in page.found}
    links = [value for _, attributes in page.found for name, value in attributes.items() if name in ("src", "href")]
    assert all(link.startswith(("#", "data:")) or link in on_disk for link in links)


def test_a_users_text_stays_text(tmp_path):
    odd = sympy.Symbol(r"\text{<script>}")
    cases = [bounds.Case(name, 2) for name in HOSTILE]
    claim = bounds.claim("my.text", at_most=odd, symbols=lambda _: {odd: 1}, cases=cases, title="a|b <i>")(abs)
    bounds.verify(claim, workers=1, out=tmp_path / "out")
    page = Tags(tmp_path / "out/report.html")
    assert not {"script", "i"} & {tag for tag, _ in page.found}
    assert all(name in page.text for name in HOSTILE)
    image = next(attributes["src"] for tag, attributes in page.found if tag == "img")
    labels = "".join(ElementTree.fromstring(unquote(image.partition(",")[2])).itertext())
    assert all(name in labels for name in HOSTILE[:5])
    assert [row["case"] for row in csv.DictReader((tmp_path / "out/cases.csv").read_text().splitlines())][1] == "'=1+1"
    assert not re.search(r"(?<!\\)<|a\|b|(?<!\\)\$", (tmp_path / "out/summary.md").read_text())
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
        (lambda content: content.update(trials=10**12), "trials"),
        (lambda content: content["instance"].update(record="Popen"), "no record of type 'Popen'"),
        (lambda content: content["instance"]["fields"]["policy"].update(shape=[10**6] * 2, places=[]), "the limit is"),
        (lambda content: content["statement"].update(at_most=["sympify", "1"]), "cannot use"),
        (lambda content: content["statement"].update(at_most="print(1)"), "cannot use"),
    ],
)
def test_a_damaged_counterexample_is_refused(cli, tmp_path, change, words):
    cli("replay", edited(tmp_path, change)).refused("edited.json", words)
