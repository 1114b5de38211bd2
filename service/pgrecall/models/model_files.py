"""Finds a local model's files: in a folder, in the Hugging Face cache, or on the hub."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pgrecall.errors import ModelUnavailable
from pgrecall.models.spec import MODEL_ALIASES

# The hub's client reads this as it is imported, which is why it is imported late.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

SAFETENSORS = "model.safetensors"
TOKENIZER = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"
_EXPORTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_EXPORT_FIRST, _CONVERSION_FIRST = (*_EXPORTS, SAFETENSORS), (SAFETENSORS, *_EXPORTS)
_CONFIGS = (
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
)


class Unsupported(Exception):
    """The model is whole, but running it here would not give the results that its publisher gets."""


class DamagedConversion(Exception):
    """Its arguments are the cause and the folder."""


class ModelFiles(NamedTuple):
    folder: Path
    weights: str
    # Weights of our own, which the conversion adds to the model's safetensors.
    adapter: Path | None = None

    def config(self, file: str = "config.json") -> Any:
        path = self.folder / file
        return json.loads(path.read_bytes()) if path.is_file() else {}


@contextmanager
def loading(
    name: str,
    role: str,
    setting: str,
    *,
    configs_optional: bool = False,
    prefer_conversion: bool = False,
    adapter: Path | None = None,
) -> Iterator[ModelFiles]:
    """Whatever fails, here or in the block, becomes a ModelUnavailable that says what to do."""
    name = MODEL_ALIASES.get(name, name)
    choose_another = (
        f"Set {setting} to a Hugging Face model that this machine can download, or to a folder holding {TOKENIZER} "
        f"and either model.onnx or a BERT, RoBERTa or XLM-R model's {SAFETENSORS} and config.json."
    )
    if adapter:
        choose_another = (
            f"Leave {setting} unset on a machine that can download from Hugging Face, or set it to a folder holding "
            f"the default model's {SAFETENSORS}, {TOKENIZER} and config.json."
        )
    candidates = (SAFETENSORS,) if adapter else _CONVERSION_FIRST if prefer_conversion else _EXPORT_FIRST
    files = None
    try:
        files = _in_folder(name, candidates) or _from_hub(name, role, configs_optional, candidates)
        yield files._replace(adapter=adapter)
    except Exception as error:  # The errors of the hub, the tokenizers and the runtime share no narrower base class.
        cause = str(error)
        if files is None or isinstance(error, Unsupported):
            advice = choose_another
        elif isinstance(error, DamagedConversion):
            cause, advice = error.args[0], f"Delete the folder {error.args[1]}, and it will be converted afresh."
        elif Path(name).expanduser().is_dir():
            advice = f"A file in {files.folder} is damaged, or is another model's. Copy the model there again."
        else:  # The cache keeps a model's files in <repository>/snapshots/<revision>.
            advice = (
                f"Its cached copy may be damaged or cut short. Delete the folder {files.folder.parents[1]} and start "
                "again, and it will be downloaded afresh."
            )
        raise ModelUnavailable(f"The {role} {name!r} could not be loaded: {cause.rstrip('.')}. {advice}") from error


def is_downloaded(name: str) -> bool:
    """Whether loading its safetensors needs no download. A path never does, even if nothing is there."""
    try:
        return Path(name).expanduser().is_dir() or _in_cache(name, (SAFETENSORS,)) is not None
    except ValueError:  # It is no name that the hub could have.
        return True


def assets_folder() -> Path:
    """What we derive from models lies beside the hub's cache, so that one HF_HOME moves or ships both."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "pgrecall"


def _in_folder(name: str, candidates: Sequence[str]) -> ModelFiles | None:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith("."):
            raise FileNotFoundError("there is no such folder")
        return None
    present = [file for file in (*candidates, TOKENIZER) if (folder / file).is_file()]
    return ModelFiles(folder, _choose_weights(present, candidates, folder))


def _from_hub(name: str, role: str, configs_optional: bool, candidates: Sequence[str]) -> ModelFiles:
    # The memory that we promise for our own choice of model holds for its conversion, whatever exports it gains.
    if name in MODEL_ALIASES.values() and not configs_optional:
        candidates = (SAFETENSORS,)
    cached = _in_cache(name, candidates)
    # Another program may have cached the weights without the files that say how to use them.
    if cached and (configs_optional or _download_receipt(cached, candidates).exists()):
        return cached
    if not cached:
        print(f"Downloading the {role} {name} (first use only)...", file=sys.stderr)
    try:
        return _download(name, candidates)
    except Exception:
        if cached and cached.config():  # A cache that was filled for use offline.
            return cached
        raise


def _in_cache(name: str, candidates: Sequence[str]) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, TOKENIZER)
    if not isinstance(tokenizer, str):
        return None
    folder = Path(tokenizer).parent
    with suppress(FileNotFoundError, Unsupported):  # The hub may have weights that will do.
        return _in_folder(str(folder), candidates)
    return None


def _download(name: str, candidates: Sequence[str]) -> ModelFiles:
    from huggingface_hub import hf_hub_download, list_repo_files

    listed = list_repo_files(name)
    configs = [file for file in listed if file in _CONFIGS or file.endswith("Pooling/config.json")]
    folders = {file: Path(str(hf_hub_download(name, file))).parent for file in configs}
    weights = _choose_weights(listed, candidates, folders.get("config.json"))
    for file in (SENTENCEPIECE if weights == SAFETENSORS else f"{weights}_data", weights):
        if file in listed:
            hf_hub_download(name, file)
    # The tokenizer comes last, so that finding it in the cache means the download finished.
    files = ModelFiles(Path(str(hf_hub_download(name, TOKENIZER))).parent, weights)
    with suppress(OSError):
        (receipt := _download_receipt(files, candidates)).parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
    return files


def _download_receipt(files: ModelFiles, candidates: Sequence[str]) -> Path:
    """It lies in the repository's cache folder, and is deleted with it."""
    # A download that looked for an export first may have left safetensors on the hub.
    wanted = ".conversion" if candidates == _CONVERSION_FIRST else ""
    return files.folder.parents[1] / ".pgrecall" / (files.folder.name + wanted)


def _choose_weights(files: list[str], candidates: Sequence[str], config_folder: Path | None) -> str:
    """The first that can run here. Safetensors are judged by config.json, before the long wait for them."""
    if TOKENIZER not in files:
        raise FileNotFoundError(f"it has no {TOKENIZER}")
    if not (present := [weights for weights in candidates if weights in files]):
        raise FileNotFoundError(f"it has no ONNX weights or safetensors (looked for {', '.join(candidates)})")
    if present[0] == SAFETENSORS and config_folder:
        from pgrecall.models.architecture import Architecture

        try:
            Architecture.of(ModelFiles(config_folder, SAFETENSORS).config())
        except Unsupported:
            if len(present) == 1:
                raise
            return present[1]
    return present[0]
