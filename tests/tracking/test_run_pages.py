"""A stored run's page says what the terminal said when it ran."""

import html
import re

import pandas as pd
import pytest

from regbench.tracking import names
from regbench.tracking.dashboard.publish import refresh
from regbench.tracking.dashboard.run_pages import served_page


@pytest.mark.parametrize(
    "words",
    [
        "dataset=sparse penalty=lasso stability=true cv.rule=1se",
        "dataset=diabetes penalty.l1_ratio=[0.5,0.9] cv.repeats=2",
        "dataset=diabetes penalty=none",
        "dataset=breast-cancer penalty=ridge lambda=0.1 solver=gd solver.epochs=2",
    ],
)
def test_its_summary_is_the_terminals(words, cli, store):
    printed = cli(*words.split()).out
    (run,) = store.search(names.FITS)
    page = served_page(store, run, None)
    facts = re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", page)
    table = printed.split("\n\n")[1]
    assert [html.unescape(" ".join(fact)).split() for fact in facts] == [
        line.split() for line in table.splitlines()
    ]
    warnings = [html.unescape(note) for note in re.findall('class="remark">(.*?)</p>', page)]
    assert warnings == re.findall("^Note: (.*)", printed, re.MULTILINE)


def test_a_row_shows_the_seed_asked_for_or_else_its_first(cli, store):
    cli("-m", "workers=1", "dataset=diabetes", "penalty=ridge", "seed=3,4")
    refresh(store)
    (row,) = store.search(f"tags.`{names.MEMBERS}` != ''")
    for asked, shown in (None, 3), ("4", 4), ("9", 3):
        assert f"<h1>ridge seed={shown} on diabetes</h1>" in served_page(store, row, asked)


def test_two_targets_of_one_file_have_their_own_names(cli, store):
    pd.DataFrame({"a": range(30), "b": [i % 7 + i / 3 for i in range(30)]}).to_csv(
        "t.csv", index=False
    )
    for target in "ab":
        cli("dataset=file", "dataset.path=t.csv", f"dataset.target={target}", "penalty=none")
    assert {run.info.run_name for run in store.search(names.FITS)} == {
        "none on t.csv target=a",
        "none on t.csv target=b",
    }
