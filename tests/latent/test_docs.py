"""The examples in the pages on clustering and on the experiments."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from bounds.experiments import control


@pytest.mark.parametrize("page", ["clustering.md", "experiments.md"])
def test_the_example_runs(page, tmp_path, monkeypatch):
    smaller = replace(control.EXPERIMENT.profiles["quick"], n_trials=2, episode_counts=(2, 4))
    monkeypatch.setitem(control.EXPERIMENT.profiles, "quick", smaller)
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    (tmp_path / "example.py").write_text(example, encoding="utf-8")
    runpy.run_path(str(tmp_path / "example.py"))
