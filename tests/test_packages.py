"""How the Python packages depend on each other, and that what has moved is still found."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import pgrecall
from pgrecall import released_names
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
    assert order.index("settings") < order.index("database") < order.index("operations") < order.index("api")


def test_operations_holds_only_operations():
    declaring = {operation.run.__module__.rpartition(".")[2] for operation in OVER_HTTP}
    assert {file.stem for file in (PACKAGE / "operations").glob("*.py")} == declaring | {"__init__", "catalogue"}


def test_released_modules_and_names_still_import():
    from pgrecall.contract.filters import Filters, HistoryArguments
    from pgrecall.operations import filters

    assert (filters.Filters, filters.Lens) == (Filters, HistoryArguments)
    for module in {*released_names._MOVED_MODULES, *released_names._RENAMED}:
        assert vars(import_module(f"pgrecall.{module}")).keys() > released_names._RENAMED.get(module, {}).keys()
