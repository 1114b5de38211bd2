"""What the fork server loads once for every `pgrecall` that it starts.

Libraries that read the environment as they are imported must stay out: openai, onnxruntime and huggingface_hub.
"""

# ruff: noqa: F401
import gc

import alembic.command
import sqlalchemy.dialects.postgresql
import toktok

import pgrecall.cli.import_
import pgrecall.cli.serve
import pgrecall.jobs.distiller
import pgrecall.jobs.indexer
import pgrecall.jobs.lasting

toktok.batch_count([""], "o200k_base", threads=1)  # Loads the vocabulary.
gc.freeze()
