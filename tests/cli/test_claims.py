import json
import math
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
import sympy

import cmdp
from bounds.api.shared.catalogue import built_in, catalogue_of, papers, select
from bounds.core.symbolic.formulas import evaluate, number
from bounds.papers.common.letters import S


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ("modi.lemma12.printed H=10 epsilon1=0.02 epsilon2=0.1", 0.3),
        ("hallak.lemma2.printed S=2 m=100 epsilon=0.3", 0.082085),
        ("hallak.lemma2.explicit S=2 m=100 epsilon=0.3", 0.022218),
        ("hallak.lemma3.explicit T=10 epsilon=0.01", 0.270916),
        ("hallak.lemma3.explicit T=10 epsilon=0", 0),
        ("hallak.lemma3.explicit T=10 epsilon=1e-200", 2.75e-199),
        ("hallak.lemma3.explicit T=1e9 epsilon=1e-30", 2.5e-13),
        ("hallak.lemma3.printed S=2 T=10 epsilon=1/100", 4),
        ("hallak.lemma3.printed S=2 T=10 epsilon=0.01 C=3", 12),
        ("modi.lemma12.explicit H=2 epsilon1=0.1 epsilon2=0.5 --part linear", 0.525),
        ("hallak.lemma2.explicit S=2 epsilon=0.3 --solve m --target 0.05", 82),
        ("hallak.lemma2.explicit S=2 epsilon=0.3 --solve m --target 5", 1),
        ("hallak.lemma2.explicit S=2 m=100 --solve epsilon --target 0.05", math.sqrt(math.log(40) / 50)),
        ("modi.lemma12.printed epsilon1=0.02 epsilon2=0.1 --solve H --target 0.3", 10),
        ("hallak.lemma3.explicit T=1 --solve epsilon --target 0.9", 1.8),
    ],
)
def test_eval(cli, arguments, value):
    assert cli("eval", *arguments.split(), "--json").json["value"] == pytest.approx(value, rel=2e-6, abs=0)


def test_formulas_do_not_overflow(cli):
    assert float(evaluate(sympy.log(2**S + 1), {"S": number(np.int64(70))})) == pytest.approx(70 * math.log(2))
    for m, power in [(2, 999), (8000, -3000)]:
        printed = cli("eval", "hallak.lemma2.printed", "S=1000", f"m={m}", "epsilon=1", "--json").out
        assert abs(json.loads(printed, parse_float=Decimal)["value"] / Decimal(power).exp() - 1) < 1e-12


def test_eval_outside_the_hypotheses_says_so(cli):
    ran = cli("eval", "hallak.lemma3.explicit", "T=1", "epsilon=3")
    assert (ran.status, ran.out) == (0, "1.5\n")
    assert "epsilon = 3" in ran.err
    assert "H is negative" in cli("eval", "modi.lemma12.printed", "H=-3", "epsilon1=0.02", "epsilon2=0.1").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("eval modi.lemma12.printed H=10", "needs a value for epsilon1, epsilon2"),
        ("eval modi.lemma12.printed h=10", "no symbol 'h'"),
        ("eval modi.lemma12.printed H=2.5", "whole number"),
        ("eval modi.lemma12.printed H=1 H=2", "twice"),
        ("eval modi.lemma12.printed H", "NAME=VALUE"),
        ("eval modi.lemma12.printed H=print(1)", "must be a number"),
        ("eval modi.lemma12.printed H=1/0", "must be a number"),
        ("eval modi.lemma12.printed H=1 --solve epsilon1", "go together"),
        ("eval modi.lemma12.printed H=1 epsilon2=0.5 --solve epsilon1 --target 0.1", "no epsilon1 from"),
        ("eval modi.lemma12.explicit H=0 epsilon1=0.1 epsilon2=0", "no finite value"),
        ("eval modi.claim8.printed --solve g --target 1", "nothing to solve for"),
        ("eval modi.lemma13.printed P_escape=0.1", "--part"),
        ("eval modi.lemma12 H=1", "several claims"),
        ("show modi.lemma1", "no claim 'modi.lemma1'"),
        ("verify modi.lemma12.printde", "did you mean modi.lemma12.printed"),
        ("verify --profile slow", "quick or full"),
        ("verify --seed -1", "seed"),
        ("verify --workers 0", "workers"),
        ("verify --horizon 5", "a model of your own"),
        ("verify --model missing.csv", "missing.csv: No such file"),
        ("verify --claims missing.py", "missing.py: no such file"),
        ("verify --out /dev/null/report", "cannot write to"),
        ("solve . --horizon 3", "Is a directory"),
        ("replay missing.json", "missing.json: No such file"),
    ],
)
def test_bad_arguments_get_one_message(cli, arguments, words):
    cli(*arguments.split()).refused(words)


def test_solve_takes_the_mean_of_values_whose_sum_overflows(cli, tmp_path):
    (tmp_path / "model.csv").write_text("context,s,to,p,r\n0,a,a,1,1e308\n1,a,a,1,1e308\n")
    assert cli("solve", "model.csv", "--horizon", 1, "--json").json["mean"] == 1e308


def test_list_and_show_cover_every_claim(cli):
    listed = cli("list").out
    assert all(part.id in listed for part in built_in())
    shown = cli("show", "modi.lemma12.printed").out
    for words in ("H*epsilon1 + epsilon2", "rewards lie in [0, 1]", "Modi, Jiang, Singh and Tewari (2018), Lemma 12"):
        assert words in shown


def test_help_imports_nothing_heavy():
    ran = subprocess.run([sys.executable, "-X", "importtime", "-m", "bounds", "--help"], capture_output=True, text=True)
    assert "verify" in ran.stdout
    assert not {"numba", "matplotlib", "sympy", "sklearn"} & {
        line.split("|")[-1].strip() for line in ran.stderr.splitlines()
    }


def test_each_claim_is_found_from_its_own_paper_alone():
    for part in built_in():
        (paper,) = papers([part.id])
        assert part in paper.claims
    assert papers(["modi", "hallak.lemma2"]) == papers(["nobody.lemma1"]) == papers()


def test_a_claims_own_files_have_all_its_parts_in_order():
    for id in {part.id for part in built_in()}:
        assert select([id], catalogue_of((), [id])) == select([id], built_in())
    assert catalogue_of((), ["modi.lemma12.misspelt"]) == catalogue_of((), ["modi.lemma12"]) == built_in(["modi"])


@pytest.mark.slow
def test_one_formula_waits_for_no_other_result():
    script = (
        "import sys, bounds; "
        "bounds.evaluate('modi.lemma12.printed', {'H': 10, 'epsilon1': 0.02, 'epsilon2': 0.1}); print(*sys.modules)"
    )
    loaded = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert "bounds.papers.modi2018.lemmas.lemma12" in loaded
    assert "bounds.papers.modi2018.lemmas.lemma13" not in loaded


@pytest.mark.slow
def test_one_claim_waits_for_no_other_paper_and_no_unused_library():
    script = "import sys, bounds; bounds.verify('modi.lemma13'); print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert "bounds.papers.modi2018" in loaded
    assert not loaded & {"bounds.papers.hallak2015", "scipy.stats", "scipy.optimize", "sklearn", "gymnasium"}


def test_a_fault_of_ours_exits_with_4(cli, monkeypatch):
    monkeypatch.setattr(cmdp, "evaluate", None)
    ran = cli("verify", "modi.lemma12.printed", "--workers", 1)
    assert ran.status == 4
    assert "Traceback" in ran.err
