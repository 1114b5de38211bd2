"""A tiny cross-encoder, exported as ONNX, whose logit for a passage is that of its best word in a table."""

import json

import numpy as np
from onnx import numpy_helper, parser, save

LOGITS = {"certainly": 9, "perhaps": -3, "garble": np.inf}
OTHER_WORDS = -12
# A passage with the first makes the runtime raise an error, and one with the second is never finished.
CRASH, STALL = "crash", "stall"

# "the" has the id that it has in BERT's English vocabulary.
_WORDS = ["[UNK]", "[CLS]", "[SEP]", *(f"[unused{n}]" for n in range(3, 1996)), "the", *LOGITS, STALL, CRASH]
_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
reranker (int64[1, n] input_ids, int64[1, n] token_type_ids) => (float[1, 1] logits) {
    ids = Mul(input_ids, token_type_ids)
    each = Gather(word_logits, ids)
    best = ReduceMax<axes = [1]>(each)
    delays = Gather(word_delays, ids)
    delay = ReduceMax<keepdims = 0>(delays)
    logits = Loop(delay, go, best) <body = wait (int64 round, bool going, float[1, 1] before)
                                          => (bool still, float[1, 1] after) {
        still = Identity(going)
        after = Identity(before)
    }>
}
"""


def save_word_reranker(folder):
    model = parser.parse_model(_GRAPH)
    tables = {
        "word_logits": np.array([LOGITS.get(word, OTHER_WORDS) for word in _WORDS if word != CRASH], np.float32),
        "word_delays": np.array([2**50 * (word == STALL) for word in _WORDS], np.int64),
        "go": np.array(True),
    }
    model.graph.initializer.extend(numpy_helper.from_array(table, name) for name, table in tables.items())
    save(model, folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": {word: number for number, word in enumerate(_WORDS)},
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
