"""The structure that docs/architecture.md describes."""

import ast
import graphlib
import re
import shutil
from functools import cache
from pathlib import Path

import pytest
from conftest import ROOT, write

from durak_sim import native
from durak_sim.engine.pausable import play_on
from durak_sim.judge.playouts import play_moves

PACKAGE = ROOT / "durak_sim"
CORE_DIGEST = native.cache.core_digest()
PACKAGE_DIGEST = native.cache.package_digest()
# The manual's own list, from the top down.
LAYERS = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.M)
# These lie beside the layers, and offer their names to users. The only other module there is `rules`, which is listed.
FRONTS = {"__init__", "__main__", "api", "cards", "gymnasium", "network", "pettingzoo", "strategies"}


@cache
def modules():
    return {file: ast.parse(file.read_text("utf-8")) for file in PACKAGE.rglob("*.py")}


def imported(file, tree):
    """The dotted name of everything that a file imports, also within functions and by relative imports."""
    package = file.relative_to(ROOT).parent.parts
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            yield from (".".join(filter(None, [*start, node.module, alias.name])) for alias in node.names)


def depth(part):
    return LAYERS.index(part) if part in LAYERS else -1


def test_the_top_of_the_package_has_only_layers_and_what_users_import():
    tops = {file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in modules()}
    assert tops == set(LAYERS) | FRONTS


def test_imports_point_down_the_layers():
    upward = [
        (file.name, name)
        for file, tree in modules().items()
        for name in imported(file, tree)
        if name.startswith("durak_sim.")
        and depth(name.split(".")[1]) < depth(file.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert upward == []


@cache
def import_graph():
    """For each module, the package's modules that it imports."""
    names = {
        file: ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in modules()
    }
    known = set(names.values())
    graph = {}
    for file, tree in modules().items():
        found = {name if name in known else name.rpartition(".")[0] for name in imported(file, tree)}
        graph[names[file]] = found & known - {names[file]}
    return graph


def test_imports_make_no_circle():
    graph = import_graph()
    assert "durak_sim.scheduler.description" in graph["durak_sim.scheduler.job"]
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph)


def test_the_scheduler_knows_no_kind_of_job():
    definitions = (node for file, tree in modules().items() if file.parent.name == "scheduler" for node in tree.body)
    classes = [node for node in definitions if isinstance(node, ast.ClassDef)]
    assert [one.name for one in classes if any("Job" in ast.unparse(base) for base in one.bases)] == ["Job"]


def test_the_core_imports_nothing_above_it():
    """Its compiled code is cached by its own source alone."""
    is_core = native.cache.is_in_the_core
    starts = ("durak_sim", "durak_sim.__main__")  # they only hand names on
    core = {module: used for module, used in import_graph().items() if is_core(module) and module not in starts}
    assert {"durak_sim.engine.simulate", "durak_sim.networks.network", "durak_sim.lookahead.solver"} < core.keys()
    assert [(module, other) for module, used in core.items() for other in used if not is_core(other)] == []


@pytest.mark.parametrize(
    ("name", "keeps_the_core"),
    [
        ("common/values.py", False),
        ("networks/new.py", False),
        ("engine/deep/new.py", False),
        ("new/new.py", False),
        ("report/page.py", True),
        ("studies/study.py", True),
        ("studies/discover/race.py", True),
    ],
)
def test_an_edit_above_the_core_keeps_its_compiled_code_and_any_other_does_not(name, keeps_the_core, monkeypatch):
    shutil.copytree(PACKAGE, "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(native.cache, "PACKAGE", Path("copy"))
    write(f"copy/{name}", "# an edit")
    assert (native.cache.core_digest.__wrapped__() == CORE_DIGEST) == keeps_the_core
    assert native.cache.package_digest.__wrapped__() != PACKAGE_DIGEST


def test_what_is_compiled_above_the_core_is_cached_by_the_whole_package():
    assert play_moves._cache.key == PACKAGE_DIGEST
    assert play_on._cache.key == ""


def test_only_native_knows_numba_or_llvm():
    knowing = {
        file.parent.name
        for file, tree in modules().items()
        if any(name.partition(".")[0] in ("numba", "llvmlite") for name in imported(file, tree))
    }
    assert knowing == {"native"}


def test_no_text_is_multiplied_by_a_condition():
    def is_text(node):
        return isinstance(node, ast.JoinedStr | ast.List) or (
            isinstance(node, ast.Constant) and isinstance(node.value, str)
        )

    def is_condition(node):
        return isinstance(node, ast.Compare | ast.BoolOp) or ast.unparse(node).startswith(("bool(", "not "))

    found = [
        (file.name, node.lineno)
        for file, tree in modules().items()
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Mult)
        and is_text(node.left)
        and is_condition(node.right)
    ]
    assert found == []


def packed_statements(tree):
    """The nodes that do several things at once, in the ways that a program can see."""
    tests = {node.test for node in ast.walk(tree) if isinstance(node, ast.If | ast.While)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            target = node.targets[0]
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                is_swap = sorted(map(ast.unparse, target.elts)) == sorted(map(ast.unparse, node.value.elts))
                if not is_swap:
                    yield node
        elif isinstance(node, ast.NamedExpr) and node not in tests:
            yield node
        elif isinstance(node, ast.IfExp):
            yield from (inner for inner in ast.walk(node) if isinstance(inner, ast.IfExp) and inner is not node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.IfExp):
            yield node


@pytest.mark.parametrize("code", ["a, b = 1, 2", "f(a := 1)", "a = 1 if b else 2 if c else 3", "f() if a else g()"])
def test_a_packed_statement_is_noticed(code):
    assert len(list(packed_statements(ast.parse(code)))) == 1


def test_a_statement_does_one_thing():
    """The compiler's extensions and the networks' arithmetic are left as they are."""
    checked = {file: tree for file, tree in modules().items() if file.parent.name not in ("native", "networks")}
    assert [(file.name, node.lineno) for file, tree in checked.items() for node in packed_statements(tree)] == []
