"""What the fork server loads and builds once for every `pgrecall` that it starts. None of it may start a thread."""

# ruff: noqa: F401
import gc
from functools import lru_cache
from itertools import chain

import alembic.command
import numpy as np
import openai.resources
import rich.progress
import sqlalchemy.dialects.postgresql
import toktok

import pgrecall.cli.connect
import pgrecall.cli.doctor
import pgrecall.cli.import_
import pgrecall.cli.serve
import pgrecall.jobs.distiller
import pgrecall.jobs.indexer
import pgrecall.jobs.lasting
import pgrecall.models.onnx_graph
from pgrecall.http.mcp import tools
from pgrecall.models import calibration, encoder, model_files
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.spec import DEFAULT_MODELS
from pgrecall.operations.contract.arguments import Arguments
from pgrecall.operations.contract.replies import Part
from pgrecall.operations.contract.times import zone_name

from .forking import unload


def _build(model):
    """Otherwise each fork builds those that it uses."""
    model.model_rebuild(raise_errors=False)
    for subclass in model.__subclasses__():
        _build(subclass)


class _RememberingSession:
    """The real model, which reads each text once. Tests save the same few sentences thousands of times."""

    def __init__(self, session):
        self.get_inputs, self.get_outputs = session.get_inputs, session.get_outputs

        @lru_cache(1000)
        def run(outputs, inputs):
            return session.run(outputs, {name: np.frombuffer(row, kind)[None] for name, row, kind in inputs})

        self._run = run

    def run(self, outputs, inputs):
        return self._run(tuple(outputs), tuple((name, row.tobytes(), row.dtype) for name, row in inputs.items()))


def _open_default_model():
    """If it has been downloaded. Any other file is still opened when it is asked for."""
    if not (files := model_files._in_cache(DEFAULT_MODELS["local"], model_files._EXPORT_FIRST)):
        return
    graph, vocabulary = files.folder / files.weights, files.folder / model_files.TOKENIZER
    open_session, open_tokenizer = encoder._open_session, encoder.JsonTokenizer
    session, tokenizer = _RememberingSession(open_session(graph)), open_tokenizer(vocabulary)
    encoder._open_session = lambda file: session if file == graph else open_session(file)
    encoder.JsonTokenizer = lambda file: tokenizer if file == vocabulary else open_tokenizer(file)
    LocalEmbedder(DEFAULT_MODELS["local"]).embed([*chain(*calibration._PAIRS)])  # Every new database asks for these.


_build(Arguments)
_build(Part)
tools.entries(True)
tools.entries(False)
zone_name("UTC")
toktok.batch_count([""], "o200k_base", threads=1)  # Loads the vocabulary.
_open_default_model()
unload("huggingface_hub")  # It reads the environment as it is imported.
gc.freeze()
