"""The plug-ins of docs/architecture.md, written out as a user would have them."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

DOC = Path(__file__).parents[2] / "docs" / "architecture.md"
FILES = dict(re.findall(r"(?s)```\w+\n# ([\w/.-]+)[^\n]*\n(.*?)```", DOC.read_text("utf-8")))


@pytest.fixture
def examples(workdir, monkeypatch):
    """The words that find them."""
    for name, text in FILES.items():
        (workdir / name).parent.mkdir(parents=True, exist_ok=True)
        (workdir / name).write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(workdir)
    monkeypatch.setenv("PYTHONPATH", str(workdir), prepend=os.pathsep)
    yield "--config-dir", "my-conf"
    for file in workdir.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.fixture
def claims(workdir):
    """Counts that rise with a and with the size of b, and fall with c."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(150, 4)) * [1, 2, 0.5, 30], columns=list("abcd"))
    table["y"] = rng.poisson(np.exp(0.5 + 0.5 * table.a + 0.3 * table.b.abs() - table.c))
    table["fold"], table["w"] = np.arange(150) % 4, rng.uniform(0.5, 2, 150)
    table.to_csv(workdir / "claims.csv", index=False)
    return table


@pytest.fixture
def on_claims(examples, claims):
    """The words of a job on that table, with its weights and its own folds."""
    table = "dataset=file dataset.path=claims.csv dataset.target=y dataset.weight=w"
    return (*examples, *table.split(), "cv=predefined", "cv.column=fold")
