"""The structure that docs/architecture.md describes."""

import ast
import re
import shutil
from functools import cache
from pathlib import Path

from conftest import ROOT, write

from durak_sim import native

PACKAGE = ROOT / "durak_sim"
# The manual's own list, from the top down.
LAYERS = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.M)
# These lie beside the layers, and offer their names to users. Every other module there is below all layers.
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
    return -1 if part in FRONTS else LAYERS.index(part) if part in LAYERS else len(LAYERS)


def test_every_folder_is_a_layer():
    assert {file.relative_to(PACKAGE).parts[0] for file in modules() if file.parent != PACKAGE} == set(LAYERS)


def test_imports_point_down_the_layers():
    upward = [
        (file.name, name)
        for file, tree in modules().items()
        for name in imported(file, tree)
        if name.startswith("durak_sim.")
        and depth(name.split(".")[1]) < depth(file.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert upward == []


def test_the_cache_notices_an_edit_or_a_new_module_anywhere(monkeypatch):
    shutil.copytree(PACKAGE, "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(native.cache, "PACKAGE", Path("copy"))
    digests = {native.cache.engine_digest.__wrapped__()}
    for name in ("values.py", "networks/new.py", "engine/deep/new.py", "new/new.py"):
        write(f"copy/{name}", "# an edit")
        digests.add(native.cache.engine_digest.__wrapped__())
    assert len(digests) == 5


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
