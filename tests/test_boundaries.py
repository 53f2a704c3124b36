"""Who may import whom. Imports inside functions, and those made only for types, count too."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "regbench"

# Data flows down this list. A part may import from its own row and from those above.
LAYERS = [
    {"arrays", "errors", "compiled", "kernel_cache", "metrics"},
    {"linalg", "schema", "plugins"},
    {"losses", "penalties"},
    {"features", "job"},
    {"objective", "result"},
    {"training", "data"},
    {"solvers", "prediction"},
    {"evaluation"},
    {"recipes", "models"},
    {"preparation", "runner", "estimators"},
    {"report"},
    {"tracking"},
    {"config"},
    {"execution"},
    {"api", "interactive"},
    {"cli"},
    {"__init__", "__main__"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}

LIBRARY_HOMES = {
    "hydra": {"config"},
    "omegaconf": {"config"},
    "mlflow": {"tracking"},
    "flask": {"tracking"},
    "uvicorn": {"tracking"},
    "sqlalchemy": {"tracking"},
    "sqlite3": {"tracking"},
    "distributed": {"execution"},
    "matplotlib": {"report"},
    "jinja2": {"report"},
    "rich": {"report"},
}

# What a worker imports.
WORKER_MODULES = {f"regbench.execution.{name}" for name in ("work", "processes", "cluster")}


def nodes():
    """Each node of the source, with the part of the package and the line that it stands in."""
    for file in sorted(PACKAGE.rglob("*.py")):
        place = file.relative_to(PACKAGE)
        for node in ast.walk(ast.parse(file.read_bytes())):
            yield place.with_suffix("").parts[0], f"{place}:{getattr(node, 'lineno', '')}", node


def imported_names(node, line):
    """The dotted name of each thing that the node imports."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        assert not node.level, f"{line} has a relative import"
        return [f"{node.module}.{alias.name}" for alias in node.names]
    return []


def imports():
    for part, line, node in nodes():
        yield from ((part, line, name.split(".")) for name in imported_names(node, line))


def import_graph(package):
    """The package's own modules that each of its modules imports."""
    files = {}
    for file in sorted(package.rglob("*.py")):
        parts = file.relative_to(package.parent).with_suffix("").parts
        files[".".join(parts).removesuffix(".__init__")] = file
    graph = {}
    for module, file in files.items():
        tree = ast.parse(file.read_bytes())
        names = [name for node in ast.walk(tree) for name in imported_names(node, file)]
        # `from a import b` names the file a/b.py if there is one, and else something in a.
        found = {name if name in files else name.rpartition(".")[0] for name in names}
        graph[module] = found & files.keys()
    return graph


def import_circle(graph):
    """The modules around one circle, or none."""
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def reached_from(modules, graph):
    reached = set(modules)
    while more := {other for module in reached for other in graph[module]} - reached:
        reached |= more
    return reached


@pytest.fixture(scope="module")
def graph():
    return import_graph(PACKAGE)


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


def test_no_files_import_each_other(graph):
    assert import_circle(graph) == []


@pytest.mark.parametrize(
    ("last", "is_circle"),
    [
        ("def late():\n    from shop import first", True),
        ("def late():\n    import shop.first", True),
        ("if TYPE_CHECKING:\n    from shop.first import Thing", True),
        ("def late():\n    from shop import VERSION", False),
    ],
    ids=["function", "plain import", "types", "no circle"],
)
def test_a_circle_is_found_wherever_its_imports_stand(last, is_circle, tmp_path):
    sources = {
        "__init__.py": "VERSION = 1",
        "first.py": "from shop.inner import thing",
        "inner/__init__.py": "from shop.inner.last import late as thing",
        "inner/last.py": last,
    }
    (tmp_path / "shop/inner").mkdir(parents=True)
    for name, source in sources.items():
        (tmp_path / "shop" / name).write_text(source)
    expected = {"shop.first", "shop.inner", "shop.inner.last"} if is_circle else set()
    assert set(import_circle(import_graph(tmp_path / "shop"))) == expected


def test_workers_know_neither_the_store_nor_the_config(graph):
    apart = ("regbench.tracking", "regbench.config")
    assert [name for name in reached_from(WORKER_MODULES, graph) if name.startswith(apart)] == []


def test_the_flow_leaves_the_terminal_to_its_listener(graph):
    flow = {module for module in graph if module.startswith("regbench.execution")}
    assert not reached_from(flow, graph) & {"regbench.report.console", "regbench.report.progress"}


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
        "import regbench.execution.processes, regbench.execution.cluster",
    ],
    ids=["estimators", "workers"],
)
def test_computing_loads_neither_hydra_nor_mlflow(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "regbench.solvers" in loaded
    assert not loaded & {"hydra", "omegaconf", "mlflow", "matplotlib", "regbench.tracking"}


def test_reading_the_store_does_not_load_the_compiler():
    modules = "regbench.tracking.stored_comparison, regbench.tracking.dashboard.publish"
    command = [sys.executable, "-c", f"import {modules}, sys; print(*sys.modules)"]
    assert "numba" not in subprocess.check_output(command, text=True).split()
