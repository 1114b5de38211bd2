"""Converts a model's safetensors once, in a process of its own, which gives back the memory that this takes."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from filelock import FileLock

from pgrecall.models.architecture import Architecture
from pgrecall.models.model_files import (
    SAFETENSORS,
    SENTENCEPIECE,
    TOKENIZER,
    DamagedConversion,
    ModelFiles,
    Unsupported,
    assets_folder,
)
from pgrecall.models.tokenizer import sentencepiece_can_stand_in

GRAPH = "model.onnx"
# Raise it whenever the conversions that are already cached must not be used.
_FORMAT = 1
_EXIT_UNSUPPORTED = 3


@contextmanager
def converted(files: ModelFiles) -> Iterator[Path]:
    """A folder with the graph and, if it can stand in for the tokenizer, the SentencePiece model."""
    Architecture.of(files.config())
    kept = assets_folder() / _digest(files)
    with suppress(OSError):
        if not kept.is_dir():
            _convert_and_keep(files, kept)
    if os.path.isdir(kept):  # noqa: PTH112  Path.is_dir raises if the cache may not be entered.
        try:
            yield kept
        except Exception as error:
            raise DamagedConversion(str(error), kept) from error
    else:  # The cache is read-only, as in the Docker image.
        with TemporaryDirectory(prefix="pgrecall-model-") as temporary:
            _convert_in_child(files, Path(temporary))
            yield Path(temporary)


def _digest(files: ModelFiles) -> str:
    digest = hashlib.sha256(str(_FORMAT).encode())
    base = (files.folder / name for name in ("config.json", SAFETENSORS, TOKENIZER, SENTENCEPIECE))
    for path in (*base, files.adapter):
        if path and path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def _convert_and_keep(files: ModelFiles, kept: Path) -> None:
    kept.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(kept.with_suffix(".lock")):
        if kept.is_dir():
            return
        for abandoned in kept.parent.glob(f"{kept.name}.partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # A name of its own, because the child of a killed process may still be writing to the last one.
        partial = Path(mkdtemp(prefix=f"{kept.name}.partial-", dir=kept.parent))
        try:
            _convert_in_child(files, partial)
            shutil.copymode(kept.parent, partial)
            partial.rename(kept)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _convert_in_child(files: ModelFiles, destination: Path) -> None:
    # -P keeps the working directory, which may be the model's, off the import path.
    command = [sys.executable, "-P", "-m", __name__, str(files.folder), str(destination)]
    if files.adapter:
        command.append(str(files.adapter))
    child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2] or f"its conversion ended with status {child.returncode}"
        raise (Unsupported if child.returncode == _EXIT_UNSUPPORTED else RuntimeError)(cause)


def _convert(files: ModelFiles, destination: Path) -> None:
    from pgrecall.models.onnx_graph import write_graph

    write_graph(Architecture.of(files.config()), files.folder / SAFETENSORS, destination / GRAPH, files.adapter)
    if sentencepiece_can_stand_in(files):
        shutil.copyfile(files.folder / SENTENCEPIECE, destination / SENTENCEPIECE)
    for path in destination.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())


if __name__ == "__main__":
    try:
        _convert(ModelFiles(Path(sys.argv[1]), SAFETENSORS, *map(Path, sys.argv[3:])), Path(sys.argv[2]))
    except Unsupported as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(_EXIT_UNSUPPORTED)
