"""What config.json says of an encoder, if it is one whose weights we can run."""

from collections.abc import Collection
from typing import Any, NamedTuple, Self

from pgrecall.models.model_files import ModelFiles, Unsupported

# Each model type, and how the names of its classes in transformers begin.
_FAMILIES = {"bert": "Bert", "roberta": "Roberta", "xlm-roberta": "XLMRoberta"}
_HEADS = ("Model", "ForMaskedLM", "ForPreTraining", "ForSequenceClassification")
# Each activation's name in transformers, and its operator's domain and name in onnxruntime.
_ACTIVATIONS = {
    "gelu": ("com.microsoft", "Gelu"),
    "gelu_new": ("com.microsoft", "FastGelu"),
    "gelu_pytorch_tanh": ("com.microsoft", "FastGelu"),
    "relu": ("", "Relu"),
}
_UNSTATED_LENGTH = 256
_NO_LIMIT = 1_000_000  # A tokenizer with no limit states a huge one.


class Architecture(NamedTuple):
    is_bert: bool
    classifies: bool
    layers: int
    attention_heads: int
    activation: tuple[str, str]
    epsilon: float
    first_position: int

    @classmethod
    def of(cls, config: dict[str, Any]) -> Self:
        if not config:
            raise Unsupported("it has no config.json")
        if config.get("auto_map"):
            raise Unsupported("it needs code of its own (auto_map), and a model's code is never run")
        family = _FAMILIES[require_one_of("model_type", config.get("model_type"), _FAMILIES)]
        for name in config.get("architectures") or ():
            require_one_of("architecture", name, [family + head for head in _HEADS])
        require_one_of("position_embedding_type", config.get("position_embedding_type", "absolute"), ["absolute"])
        for option in ("is_decoder", "add_cross_attention", "pruned_heads", "quantization_config"):
            if config.get(option):
                raise Unsupported(f"its config.json sets {option}, which is not supported")
        return cls(
            is_bert=family == "Bert",
            classifies=classifies(config),
            layers=config.get("num_hidden_layers", 12),
            attention_heads=config.get("num_attention_heads", 12),
            activation=_ACTIVATIONS[require_one_of("hidden_act", config.get("hidden_act", "gelu"), _ACTIVATIONS)],
            epsilon=float(config.get("layer_norm_eps", 1e-12)),
            first_position=_first_position(config),
        )


def require_one_of(what: str, value: Any, supported: Collection[str]) -> str:
    if not isinstance(value, str) or value not in supported:
        raise Unsupported(f"its {what} is {value!r}, which is not supported (only {', '.join(supported)})")
    return value


def classifies(config: dict[str, Any]) -> bool:
    return any(name.endswith("ForSequenceClassification") for name in config.get("architectures") or ())


def max_length(files: ModelFiles) -> int:
    """How many tokens the model reads at once, markers included."""
    config = files.config()
    limits = (
        files.config("sentence_bert_config.json").get("max_seq_length")
        or files.config("tokenizer_config.json").get("model_max_length"),
        config.get("max_position_embeddings", 0) - _first_position(config),
    )
    return min((int(limit) for limit in limits if limit and 0 < limit < _NO_LIMIT), default=_UNSTATED_LENGTH)


def _first_position(config: dict[str, Any]) -> int:
    """RoBERTa and its descendants number positions from just after the padding token's id."""
    after_padding = config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return int(config.get("pad_token_id", 1)) + 1 if after_padding else 0
