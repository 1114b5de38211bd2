"""How the Python packages depend on each other."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pgrecall
from pgrecall.operations.catalogue import OVER_HTTP

PACKAGE = Path(pgrecall.__file__).parent


def test_no_packages_import_each_other():
    imports = defaultdict(set)
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("pgrecall"):
                imports[own] |= {f"{node.module}.{name.name}".split(".")[1] for name in node.names} - {own}
    order = list(TopologicalSorter(imports).static_order())  # Raises CycleError.
    assert order.index("settings") < order.index("database") < order.index("operations") < order.index("http")


def test_operations_holds_only_operations():
    declaring = {operation.run.__module__.rpartition(".")[2] for operation in OVER_HTTP}
    assert {file.stem for file in (PACKAGE / "operations").glob("*.py")} == declaring | {"__init__", "catalogue"}
