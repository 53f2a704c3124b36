import random
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regbench.report.labels import shortened_apart

WORDS = (
    "Revenue",
    "2023",
    "2024",
    "restated",
    "net",
    "of",
    "tax",
    "lr=0.125",
    "lr=0.12",
    "-1",
    "1",
)


@pytest.mark.parametrize(
    ("labels", "width", "expected"),
    [
        (["sgd (not converged)", "gd"], 15, ["sgd …", "gd"]),
        (["sgd (not converged)", "sgd"], 15, ["sgd (not converged)", "sgd"]),
        (
            ["Revenue 2023 (USD, millions)", "Revenue 2024 (USD, millions)"],
            22,
            ["Revenue 2023 …", "Revenue 2024 …"],
        ),
        (["Patient is a non-smoker", "Patient is a smoker"], 19, ["Patient …non-smoker", None]),
    ],
)
def test_examples(labels, width, expected):
    assert shortened_apart(labels, width) == [e or x for e, x in zip(expected, labels, strict=True)]


def test_a_name_is_told_from_those_that_are_not_shown():
    names = [f"Net revenue in the year {year} in millions of dollars" for year in range(10**5)]
    assert " 2023 " in shortened_apart([names[2023]], 24, among=names)[0].replace("…", " ")


@pytest.mark.parametrize("seed", range(200))
def test_each_label_keeps_the_word_at_which_it_parts_from_each_other(seed):
    rng = random.Random(seed)
    common = rng.choices(WORDS, k=rng.randint(3, 14))
    sentences = {
        tuple(rng.choice(WORDS) if rng.random() < 0.15 else word for word in common)
        for _ in range(rng.randint(2, 8))
    }
    sentences, width = sorted(sentences), rng.randint(8, 50)
    labels = [" ".join(words) for words in sentences]
    short = shortened_apart(labels, width)
    assert len(set(short)) == len(labels)
    for (own, shown), (other, _) in permutations(zip(sentences, short, strict=True), 2):
        word = next(a for a, b in zip(own, other, strict=True) if a != b)
        assert word in shown.replace("…", " ").split()
    for label, shown in zip(labels, short, strict=True):
        assert shown == label or len(label) > width
        assert len(shown) <= max(width, 11 * len(labels))


@settings(derandomize=True, max_examples=300)
@given(st.sets(st.text("aA1 .(…)_-価\n", max_size=50), max_size=6), st.integers(1, 30))
def test_any_labels_stay_distinct_and_printable(labels, width):
    short = shortened_apart(sorted(labels), width)
    assert len(set(short)) == len(labels)
    assert "\n" not in "".join(short)
