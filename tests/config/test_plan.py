"""Words → jobs. Nothing here computes or opens a store."""

from dataclasses import replace

import pytest
from hydra import compose, initialize_config_dir
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from regbench.config.arguments import BUILT_IN_CONF, parse_arguments
from regbench.config.catalog import GROUPS, options
from regbench.config.composer import Composer
from regbench.config.job_config import build_job
from regbench.config.overrides import Reading, WordReader
from regbench.config.plan import make_plan
from regbench.config.words import job_word
from regbench.errors import InputError
from regbench.job import PENALTIES, FoldSpec, PenaltySpec, SolverSpec

FILE = ("dataset=file", "dataset.path=a.csv", "dataset.target=y")


def plan(*words):
    return make_plan(parse_arguments(words))


def jobs(*words):
    return [planned.job for planned in plan(*words).jobs]


def job(*words):
    (only,) = jobs(*words)
    return only


def test_the_defaults_are_those_of_the_job_itself():
    default = job()
    assert (default.penalty, default.solver, default.cv) == (
        PenaltySpec(),
        SolverSpec(),
        FoldSpec(),
    )
    assert (default.seed, default.standardize, default.stability) == (0, True, False)


def test_keys_reach_their_fields():
    words = "λ=[1,0.1] penalty.l1_ratio=.5 solver=gd solver.lr=1e-2 cv.folds=10 cv.rule=1se seed=3"
    found = job(*words.split(), "standardize=false", "stability=true", "dataset.n_samples=1e3")
    assert found.penalty == PenaltySpec("elastic-net", lambdas=(1.0, 0.1), l1_ratios=(0.5,))
    assert found.solver == SolverSpec("gd", 1e-6, {"lr": 0.01, "epochs": 1000, "accelerate": True})
    assert found.cv == FoldSpec(folds=10, rule="1se")
    assert (found.seed, found.standardize, found.stability) == (3, False, True)
    assert repr(found.dataset.n_samples) == "1000"


def test_the_textbook_form_stands_in_for_lambda():
    (planned,) = plan("penalty.lambda1=0.2", "penalty.lambda2=3").jobs
    assert planned.job.penalty == PenaltySpec(lambda1=0.2, lambda2=3.0)
    assert not {"lambda", "penalty.l1_ratio"} & planned.params.keys()


def test_every_penalty_has_a_file_and_aliases_are_the_same_job():
    assert sorted(each.penalty.name for each in jobs("-m", "penalty=glob(*)")) == sorted(PENALTIES)


@pytest.mark.parametrize("group", GROUPS)
def test_every_option_describes_itself(group):
    assert all(option.description for option in options([BUILT_IN_CONF], group))


@pytest.mark.parametrize(
    ("word", "factors"),
    [
        ("penalty.factors={x1:0,x2:2.5}", {"x1": 0, "x2": 2.5}),
        ("penalty.factors=x1:0", {"x1": 0}),
        (
            "penalty.factors={Price ($): 0, année:1e-1, a:b:2}",
            {"Price ($)": 0, "année": 0.1, "a:b": 2},
        ),
        ('penalty.factors={"Price, net": 0.0, "1.50": 2}', {"Price, net": 0, "1.50": 2}),
        ("penalty.factors.lot.area (m²)=0", {"lot.area (m²)": 0}),
        ("+penalty.factors.x1=3", {"x1": 3}),
    ],
)
def test_factors_go_by_feature_name(word, factors):
    assert job(word).penalty.factors == factors


AWKWARD = [
    "Price ($)",
    "1.50",
    "007",
    "true",
    "1e3",
    "a=b",
    "[x]",
    "données d'été",
    "${seed}",
    r"a\b",
]


@pytest.mark.parametrize("flags", [(), ("-m",)])
def test_paths_and_column_names_are_as_typed(flags):
    for text in [*AWKWARD, "Price, USD", "f(a,b)"]:
        words = (f"{key}={text}" for key in ("dataset.path", "dataset.target", "cv.column"))
        found = job(*flags, "dataset=file", "cv=group", *words)
        assert (found.dataset.path, found.dataset.target, found.cv.column) == (text,) * 3


@pytest.fixture(scope="module")
def file_base():
    composer = Composer(parse_arguments([]))
    return WordReader(composer.loader, sweeping=False), composer.compose(("dataset=file",))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.text("ab1 ,.\\${}[]()'\":=é?#", min_size=1).filter(lambda t: t.strip()[:1] not in "'\""))
def test_any_text_comes_through(file_base, text):
    reader, base = file_base
    overrides = reader.overrides(job_word(f"dataset.target={text}"), Reading.TEXT)
    assert base.with_values(overrides)["dataset"]["target"] == text


def test_a_comma_sweeps_paths_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ("-m", *FILE, "dataset.path=a,b.csv")
    assert [each.dataset.path for each in jobs(*words)] == ["a", "b.csv"]
    assert job(*words, "dataset.path='a,b.csv'").dataset.path == "a,b.csv"
    (tmp_path / "a,b.csv").touch()
    assert job(*words).dataset.path == "a,b.csv"


@pytest.mark.parametrize(
    ("value", "lists"),
    [
        ("id,Price ($),1.50", [("id", "Price ($)", "1.50")]),
        ("[id, 'a,b']", [("id", "a,b")]),
        ("[],[a],[a,b]", [(), ("a",), ("a", "b")]),
    ],
)
def test_drop_is_a_list_even_in_a_sweep(value, lists):
    assert [each.dataset.drop for each in jobs("-m", *FILE, f"dataset.drop={value}")] == lists


def test_a_stored_config_repeats_the_job(tmp_path):
    for text in AWKWARD:
        (planned,) = plan(*FILE, f"dataset.target={text}", f"penalty.factors.{text[:1]}x=2").jobs
        (tmp_path / "config.yaml").write_text(planned.config_yaml(), encoding="utf-8")
        again = plan("--config-dir", str(tmp_path), "seed=4", "output=json")
        assert again.jobs[0].job == replace(planned.job, seed=4)
    with pytest.raises(InputError, match="only its keys can be changed"):
        plan("--config-dir", str(tmp_path), "penalty=ridge")


@pytest.mark.parametrize(
    "line",
    [
        "dataset=multicollinear,sparse penalty=none,ridge seed=range(2)",
        "lambda=0.1,auto,[1,2] penalty.l1_ratio=range(0.25,1,0.25)",
        "seed=sort(3,1,2,reverse=true) cv=glob(*fold) seed=int(choice(1.5,4))",
        "solver=glob([gd,s*],exclude=[svd,sk*]) solver.lr=tag(log,choice(0.1,1e-3))",
        "seed=2,3 cv.folds=${seed} ++cv.repeats=${cv.folds} ~stability",
        "dataset={n_samples:30},{n_features:20} +dataset.noise_sd=1 dataset.structure=ar1,equal",
        "dataset.structure=choice(ar1,'equal') +penalty.factors={x1:0},{x2:2}",
    ],
)
def test_a_sweep_has_the_configs_of_hydras_own_sweeper(line):
    words = line.split()
    ours = [planned.config for planned in plan("-m", *words).jobs]
    with initialize_config_dir(str(BUILT_IN_CONF), version_base="1.3"):
        parser = OverridesParser.create(GlobalHydra.instance().config_loader())
        (batch,) = BasicSweeper.split_arguments(parser.parse_overrides(words), None)
        theirs = [OmegaConf.to_container(compose("config", each), resolve=True) for each in batch]
    assert len(ours) > 1
    assert ours == [build_job(config).config for config in theirs]


def test_a_key_applies_only_where_it_means_something():
    found = jobs("solver=cd,gd", "-m", "solver.lr=0.1,0.2")
    assert [(each.solver.name, each.solver.options.get("lr")) for each in found] == [
        ("cd", None),
        ("gd", 0.1),
        ("gd", 0.2),
    ]
    found = jobs("-m", "penalty=none,lasso,elastic-net", "lambda=1,1.0,[1]", "penalty.l1_ratio=0.5")
    assert [each.penalty for each in found] == [
        PenaltySpec("none"),
        PenaltySpec("lasso", (1.0,)),
        PenaltySpec("elastic-net", (1.0,), (0.5,)),
    ]


def test_a_log_grid_is_swept_or_tuned_over():
    grid = (0.001, 0.01, 0.1, 1.0, 10.0)
    assert [each.penalty.lambdas[0] for each in jobs("-m", "λ=logspace(1e-3,10,5)")] == list(grid)
    assert job("lambda=[logspace(1e-3, 10, 5)]").penalty.lambdas == grid


def test_a_config_folder_adds_options_and_hides_built_in_ones(tmp_path):
    (tmp_path / "cv").mkdir()
    (tmp_path / "cv" / "kfold.yaml").write_text("name: kfold\nfolds: 7\n")
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "mine.yaml").write_text(
        "# @package _global_\nhydra:\n  mode: MULTIRUN\n"
        "  sweeper:\n    params: {penalty: 'ridge,lasso', seed: range(10)}\n"
    )
    found = jobs("--config-dir", str(tmp_path), "study=mine", "seed=8")
    assert [(each.penalty.name, each.seed, each.cv.folds) for each in found] == [
        ("ridge", 8, 7),
        ("lasso", 8, 7),
    ]


def test_a_broken_config_file_is_named(tmp_path):
    (tmp_path / "cv").mkdir()
    (tmp_path / "cv" / "mine.yaml").write_text("name: [kfold\n")
    with pytest.raises(InputError, match=r"not valid YAML.*mine\.yaml"):
        plan("--config-dir", str(tmp_path), "cv=mine")


REFUSALS = {
    "lamda=1": "Did you mean 'lambda'?",
    "+lamda=1": "Did you mean 'lambda'?",
    "alpha=1": "Did you mean 'lambda'?",
    "l1_ratio=1": "Did you mean 'penalty.l1_ratio'?",
    "dataset.n_sample=9": "Did you mean 'dataset.n_samples'?",
    "++dataset={n_sample:9}": "Did you mean 'dataset.n_samples'?",
    "qqq=1": "Unknown key 'qqq'",
    "penalty=laso": "Did you mean 'lasso'?",
    "-m penalty=ridge,Lasso": "Did you mean 'lasso'?",
    "penalty=élastic": "Did you mean 'elastic-net'?",
    "penalty=null": "Unknown penalty 'null'",
    "penalty.name=ridge": "Did you mean penalty=ridge?",
    "cv=10": "cv.folds=10",
    "dataset=houses.csv": "dataset=file dataset.path=houses.csv",
    "dataset.path=a.csv": "It goes with dataset=file",
    "-m solver=cd,svd solver.lr=1": "solver=cd,svd. It goes with solver=gd or solver=sgd",
    "penalty=lasso penalty.l1_ratio=0.5": "It goes with penalty=elastic-net",
    "penalty=none lambda=1": "lambda means nothing to penalty=none",
    "output=jsn": "Did you mean 'json'?",
    "lambda=-1": "0 or more",
    "lambda=nan": "finite",
    "lambda=big": "lambda must be auto, a number, or a list",
    "lambda=true": "lambda must be auto, a number, or a list",
    "lambda=": "lambda must be auto, a number, or a list",
    "lambda=0.1,1": "Add -m to run each of them, or write lambda=[0.1,1]",
    "penalty=ridge,lasso": "Add -m",
    "lambda=[0.1,": "Cannot read lambda=[0.1,",
    "-m lambda=logspace(-3,1,5)": "not exponents",
    "-m lambda=interval(0,1)": "Cannot read",
    "-m seed=range(0)": "no values",
    "-m seed=range(0,5,0)": "Cannot read",
    "-m seed=range(1000000000)": "100,000 jobs at the most",
    "-m seed=range(400) cv.repeats=range(1,400)": "100,000 jobs at the most",
    "seed=1.5": "seed must be a whole number, not 1.5",
    "seed=${nowhere}": "nowhere",
    "standardize=maybe": "standardize must be true or false",
    "cv.folds=1": "2 or more",
    "workers=0": "1 or more",
    "workers=100000": "far more than",
    "dataset=file dataset.path=caf\udce9.csv": "not valid UTF-8",
    "penalty.lambda1=1": "Give both",
    "penalty.factors={x1}": "Write it like",
    "penalty.factors={x1:free}": "must be a number, not 'free'",
    "dataset=file": "dataset.path",
    "-m tracking.experiment=a,b": "hold for a whole sweep",
    "-m hydra/launcher=nowhere": "nowhere",
    "cluster=tcp://127.0.0.1:1": "Add -m",
    "lasso": "Expected key=value",
    "comapre": "Did you mean 'compare'?",
    "--lambda=1": "no dashes",
    "--config-dir /no/such/folder": "needs a folder",
    "--config-name nowhere": "nowhere",
}


@pytest.mark.parametrize("line", REFUSALS)
def test_bad_words_are_refused_with_the_remedy(line, cli, workdir):
    finished = cli(*line.split())
    assert (finished.status, finished.out) == (2, "")
    assert REFUSALS[line] in finished.err
    assert len(finished.err.splitlines()) <= 2
    assert [file.name for file in workdir.iterdir()] == ["mlflow.db"]
