"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from tests.support import ROOT

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])


def blocks(language):
    found = ((page, re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)) for page in PAGES)
    return [pytest.param(block, id=f"{page.stem}-{n}") for page, each in found for n, block in enumerate(each, start=1)]


@pytest.mark.parametrize("block", blocks("python"))
def test_a_python_example_runs(block):
    assert "assert" in block
    exec(compile(block, "example", "exec"), {"__name__": "example"})


@pytest.mark.parametrize("block", blocks("console"))
def test_a_command_prints_what_is_shown(block, cli, tmp_path):
    for folder in ("examples", "reports"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    for example in block.split("$ bounds ")[1:]:
        command, shown = example.split("\n", 1)
        ran = cli(*shlex.split(command))
        assert ran.status in (0, 1), ran.err
        assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), ran.out, re.DOTALL), ran.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
