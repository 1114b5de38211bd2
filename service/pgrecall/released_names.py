"""Keeps the modules and names of earlier releases importable after they have moved or been renamed."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_MOVED_MODULES = {
    "database.local.folders": "folders",
    "indexing.models": "indexing.embedders",
    "indexing.rebuild": "indexing.model_switch",
    "operations.moments": "contract.times",
    "operations.things": "contract.stored",
    **{f"operations.{name}": f"search.{name}" for name in ("evidence", "hits", "relevance")},
    **{
        f"operations.{name}": f"contract.{name}"
        for name in ("arguments", "budget", "filters", "operation", "replies", "writes")
    },
}
# By the released module: each old name, and where it is now.
_RENAMED = {
    "database.local.cluster": {"PATIENCE_SECONDS": "database.local.cluster.TIMEOUT_SECONDS"},
    "database.local.settings": {"GUARANTEES": "database.local.settings.ENFORCED"},
    "database.tables": {"Shelf": "database.tables.Partition"},
    "indexing.models": {"Models": "indexing.embedders.Embedders"},
    "operations.filters": {"Lens": "contract.filters.HistoryArguments"},
    "operations.get_context": {"FactHit": "search.hits.Hit"},
    "operations.hits": {"Line": "search.rows.HitRow"},
    "operations.search_memory": {"first_seats": "search.rows.first_seats"},
    "operations.things": {"Thing": "contract.stored.StoredMemory"},
    "operations.writes": {
        "Piece": "indexing.passages.Passage",
        "dated_pieces": "indexing.passages.turn_passages",
        "dates_in": "indexing.passages.dates_in",
        **{f"{kind}_pieces": f"indexing.passages.{kind}_passages" for kind in ("fact", "entry", "document")},
    },
    "text.time_phrases.moment": {"Moment": "text.time_phrases.moment.PhraseContext"},
    "text.transcripts": {"Said": "text.transcripts.TranscriptTurn"},
    "transfer.importer": {"off_the_loop": "transfer.importer.read_in_thread"},
    "transfer.markdown_export": {"Thing": "transfer.markdown_export.Memory"},
}


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        released = self.name.removeprefix("pgrecall.")
        if moved := _MOVED_MODULES.get(released):
            names = vars(import_module(f"pgrecall.{moved}"))
            vars(module).update({name: value for name, value in names.items() if not name.startswith("__")})
        else:
            super().exec_module(module)
        for name, now in _RENAMED.get(released, {}).items():
            home, _, new_name = now.rpartition(".")
            setattr(module, name, getattr(import_module(f"pgrecall.{home}"), new_name))


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, _: ModuleType | None = None, /) -> ModuleSpec | None:
        package, _dot, released = name.partition(".")
        if package != "pgrecall" or (released not in _MOVED_MODULES and released not in _RENAMED):
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(name, spec.origin or __file__)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
