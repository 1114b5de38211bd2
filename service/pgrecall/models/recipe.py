"""How a model's publisher makes a text's vector, as its sentence-transformers files tell."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pgrecall.models.architecture import max_length, require_one_of
from pgrecall.models.model_files import ModelFiles, Unsupported

POOLINGS: dict[str, Callable[[NDArray[np.float32]], Any]] = {
    "cls": lambda states: states[0],
    "mean": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "mean_sqrt_len": lambda states: states.sum(axis=0) / len(states) ** 0.5,
}
# Every vector is normalised, which changes no cosine.
_MODULES = ("Transformer", "Pooling", "Normalize")
_FINISHED = "sentence_embedding"
# An export's outputs, best first. Any other is used only if it has none of these.
_OUTPUTS = (_FINISHED, "last_hidden_state", "token_embeddings")


class Recipe(NamedTuple):
    pooling: str
    max_length: int
    lowercase: bool = False
    query_prefix: str = ""
    passage_prefix: str = ""
    output: int = 0

    @classmethod
    def of(cls, files: ModelFiles, outputs: Sequence[str]) -> Self:
        """`outputs` names the network's outputs. With none, the first is used, as release 0.2.0 did."""
        modules = _module_folders(files)
        pooling = files.config(f"{modules.get('Pooling', '1_Pooling')}/config.json")
        # Such an export has run every module itself, and gives a single row, which any pooling leaves as it is.
        if _FINISHED not in outputs:
            for kind in modules:
                require_one_of("module", kind, _MODULES)
            if "Pooling" in modules and not pooling:
                raise FileNotFoundError(f"it has no {modules['Pooling']}/config.json")
        usage = files.config("config_sentence_transformers.json")
        if "Normalize" not in modules:
            require_one_of("similarity_fn_name", usage.get("similarity_fn_name") or "cosine", ["cosine"])
        prompts = usage.get("prompts") or {}
        default = prompts.get(usage.get("default_prompt_name")) or ""
        recipe = cls(
            pooling="mean" if _FINISHED in outputs else _pooling_mode(pooling),
            max_length=max_length(files),
            lowercase=bool(files.config("sentence_bert_config.json").get("do_lower_case")),
            query_prefix=prompts.get("query") or default,
            passage_prefix=next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), default),
            output=next((outputs.index(name) for name in _OUTPUTS if name in outputs), 0),
        )
        if not pooling.get("include_prompt", True) and _pooling_mode(pooling) != "cls":
            raise Unsupported("its pooling leaves out the prompt (include_prompt), which is not supported")
        return recipe

    @classmethod
    def basic(cls, files: ModelFiles) -> Self:
        """All that release 0.1.0 read. An index that it built must be searched and added to in the same way."""
        first_token = files.config("1_Pooling/config.json").get("pooling_mode_cls_token")
        return cls(
            "cls" if first_token else "mean", files.config("sentence_bert_config.json").get("max_seq_length") or 256
        )


def _module_folders(files: ModelFiles) -> dict[str, str]:
    folders = {}
    for module in files.config("modules.json"):
        kind = module["type"]
        kind = kind.rpartition(".")[2] if kind.startswith("sentence_transformers.") else kind
        folders[kind] = module["path"]
    return folders


def _pooling_mode(config: dict[str, Any]) -> str:
    """Older files have a flag for each mode, such as pooling_mode_cls_token, and newer ones name it."""
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if on and key.startswith("pooling_mode_")]
    named = config.get("pooling_mode") or flags or "mean"
    modes = [named] if isinstance(named, str) else named
    plain = (mode.removesuffix("_tokens").removesuffix("_token") for mode in modes)
    return require_one_of("pooling", " and ".join(plain), POOLINGS)
