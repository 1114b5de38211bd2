"""What the fork server loads once for every `pgrecall` that it starts.

Libraries that read the environment as they are imported must stay out: openai, onnxruntime, huggingface_hub and
prometheus_client.
"""

# ruff: noqa: F401
import gc

import alembic.command
import click
import httpx
import litestar
import markdown_it
import mcp.server
import numpy
import psycopg
import pydantic_settings
import rich.progress
import sqlalchemy.dialects.postgresql
import sqlalchemy.ext.asyncio
import toktok
import uvicorn
import yaml

toktok.batch_count([""], "o200k_base", threads=1)  # Loads the vocabulary.
gc.freeze()
