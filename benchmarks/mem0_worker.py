"""Run mem0, without an LLM, as a peer for the benchmarks. It needs an environment of its own:

    python -m venv mem0env
    mem0env/bin/pip install "mem0ai[nlp]==2.2.1" sentence-transformers "psycopg[binary,pool]"
    mem0env/bin/python -m spacy download en_core_web_sm  # or conda-forge's spacy-model-en_core_web_sm
    mem0env/bin/python mem0_worker.py DATABASE_URL COLLECTION

Each JSON line on stdin gets one on stdout:

    {"op": "add", "scope", "turns": [{"ref", "speaker", "text"}]} -> {"seconds"}
    {"op": "count", "scope"}                                      -> {"count"}
    {"op": "search", "scope", "query", "top_k"}                   -> {"refs", "seconds"}
    {"op": "about"}                                               -> {"version", "hybrid", "rss_mb"}

"hybrid" says whether spaCy's English model loaded, which mem0's keyword scoring relies on. "rss_mb" is the peak.
A failed request ends the worker with a traceback on stderr, so that it cannot be scored as a miss.
"""

import argparse
import json
import os
import resource
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def open_memory(url: str, collection: str, home: str) -> Any:
    # These are read at import, and mem0 otherwise calls home and writes to ~/.mem0.
    os.environ.update(MEM0_TELEMETRY="False", HF_HUB_DISABLE_TELEMETRY="1", MEM0_DIR=home)
    # mem0 prefers this key, when set, to the configured LLM address.
    os.environ.pop("OPENROUTER_API_KEY", None)
    from mem0 import Memory

    # Exact search: an HNSW scan stops at 40 rows before the scope's filter, which would cost mem0 recall.
    store = {"connection_string": url, "collection_name": collection, "embedding_model_dims": 384, "hnsw": False}
    return Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "embedder": {"provider": "huggingface", "config": {"model": MODEL}},
            # The client is built even though infer=False never calls it.
            "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"}},
            "history_db_path": str(Path(home, "history.db")),
        }
    )


def warm_up(memory: Any) -> bool:
    """Load the lazy models and create the tables outside any timing; return whether search is hybrid."""
    from mem0.utils.spacy_models import get_nlp_full, get_nlp_lemma

    memory.search("Where does Ada Lovelace live?", filters={"user_id": "warm-up"})
    return get_nlp_lemma() is not None and get_nlp_full() is not None


def answer(memory: Any, hybrid: bool, request: dict[str, Any]) -> dict[str, Any]:
    filters = {"user_id": request.get("scope")}
    match request["op"]:
        case "add":
            # Metadata is per call, so the ref travels as the message's name, which is stored but never searched.
            messages = [
                {"role": "user", "name": turn["ref"], "content": f"{turn['speaker']}: {turn['text']}"}
                for turn in request["turns"]
            ]
            start = time.perf_counter()
            memory.add(messages, user_id=request["scope"], infer=False)
            return {"seconds": time.perf_counter() - start}
        case "count":
            return {"count": len(memory.get_all(filters=filters, top_k=10**9)["results"])}
        case "search":
            start = time.perf_counter()
            found = memory.search(request["query"], filters=filters, top_k=request["top_k"], threshold=0.0)
            seconds = time.perf_counter() - start
            return {"refs": [hit["actor_id"] for hit in found["results"]], "seconds": seconds}
        case "about":
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, KiB elsewhere
            rss_mb = round(peak / (2**20 if sys.platform == "darwin" else 2**10))
            return {"version": version("mem0ai"), "hybrid": hybrid, "rss_mb": rss_mb}
    raise ValueError(f"unknown op {request['op']!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database_url")
    parser.add_argument("collection")
    args = parser.parse_args()
    with os.fdopen(os.dup(1), "w") as replies, tempfile.TemporaryDirectory() as home:
        os.dup2(2, 1)  # Whatever a library prints must not be taken for a reply.
        memory = open_memory(args.database_url, args.collection, home)
        hybrid = warm_up(memory)
        for line in sys.stdin:
            print(json.dumps(answer(memory, hybrid, json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()
