"""What a local model costs: processor time, a service's memory, and the download."""

import time
from statistics import median

from benchmarks.deployment import Deployment, embedder
from benchmarks.parity.texts import PARAGRAPH, QUERIES, TEXTS
from pgrecall.models.model_files import SENTENCEPIECE, TOKENIZER, loading

_SCOPE = "project:costs"


def costs(deployment: Deployment, model: str) -> dict[str, float]:
    return {
        "query, ms": _milliseconds(model, QUERIES[0]),
        "paragraph, ms": _milliseconds(model, PARAGRAPH),
        "service, MB": _peak_megabytes(deployment, model),
        "download, MB": _download_megabytes(model),
    }


def _milliseconds(model: str, text: str) -> float:
    loaded, times = embedder(model), []
    for _ in range(50):
        began = time.process_time()
        loaded.embed([text])
        times.append(time.process_time() - began)
    return median(times) * 1000


def _peak_megabytes(deployment: Deployment, model: str) -> int:
    deployment.run("reindex", "--model", model)
    with deployment.serve() as client:
        for number, text in enumerate(TEXTS):
            client.call("save_note", scope=_SCOPE, path=f"{number}.md", markdown=text)
            client.call("search_memory", scope=_SCOPE, query=text[:500])
        client.call("erase_scope", scope=_SCOPE)
        return client.peak_megabytes()


def _download_megabytes(model: str) -> int:
    with loading(model, "model", "the argument", configs_optional=True) as files:
        paths = [files.folder / file for file in (files.weights, TOKENIZER, SENTENCEPIECE)]
    return round(sum(path.stat().st_size for path in paths if path.exists()) / 1e6)
