"""Who may import whom. Imports inside functions, and those made only for types, count too."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "regbench"

# Data flows down this list. A part may import from its own row and from those above.
LAYERS = [
    {"arrays", "errors", "compiled", "kernel_cache"},
    {"linalg"},
    {"losses", "penalties", "features"},
    {"objective"},
    {"training"},
    {"job", "data", "result"},
    {"prediction"},
    {"solvers"},
    {"evaluation", "models"},
    {"runner", "estimators"},
    {"report"},
    {"tracking", "sweep"},
    {"cli"},
    {"__init__", "__main__"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}

LIBRARY_HOMES = {
    "hydra": {"cli"},
    "omegaconf": {"cli"},
    "mlflow": {"tracking"},
    "sqlalchemy": {"tracking"},
    "sqlite3": {"tracking"},
    "distributed": {"sweep"},
    "matplotlib": {"report"},
    "jinja2": {"report"},
    "rich": {"report"},
}


def nodes():
    """Each node of the source, with the part of the package and the line that it stands in."""
    for file in sorted(PACKAGE.rglob("*.py")):
        place = file.relative_to(PACKAGE)
        for node in ast.walk(ast.parse(file.read_bytes())):
            yield place.with_suffix("").parts[0], f"{place}:{getattr(node, 'lineno', '')}", node


def imports():
    for part, line, node in nodes():
        if isinstance(node, ast.Import):
            yield from ((part, line, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{line} has a relative import"
            yield from ((part, line, [*node.module.split("."), each.name]) for each in node.names)


@pytest.fixture(scope="module")
def edges():
    return list(imports())


@pytest.fixture(scope="module")
def own_edges(edges):
    return [
        (part, line, path[1])
        for part, line, path in edges
        if path[0] == "regbench" and len(path) > 1 and path[1] in DEPTH
    ]


def test_every_part_has_its_layer():
    assert {part for part, _, _ in nodes()} == DEPTH.keys()


def test_data_flows_one_way(own_edges):
    assert [line for part, line, other in own_edges if DEPTH[other] > DEPTH[part]] == []


def test_workers_and_the_store_do_not_know_each_other(own_edges):
    apart = {"sweep", "tracking"}
    assert [line for part, line, other in own_edges if {part, other} == apart] == []


@pytest.mark.parametrize("library", LIBRARY_HOMES)
def test_a_library_is_known_in_one_place(library, edges):
    assert {part for part, _, path in edges if path[0] == library} == LIBRARY_HOMES[library]


def test_only_the_report_and_the_command_line_print():
    prints = [
        line
        for part, line, node in nodes()
        if isinstance(node, ast.Name) and node.id == "print" and part not in ("report", "cli")
    ]
    assert prints == []


@pytest.mark.parametrize(
    "code",
    [
        "from regbench import PenalizedClassifier, PenalizedRegressor",
        "import regbench.sweep.processes, regbench.sweep.cluster",
    ],
    ids=["estimators", "workers"],
)
def test_computing_loads_neither_hydra_nor_mlflow(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "regbench.solvers" in loaded
    assert not loaded & {"hydra", "omegaconf", "mlflow", "matplotlib", "regbench.tracking"}
