"""Models published as safetensors, and the files that say how a model is used."""

import asyncio
import io
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import pytest
import sentencepiece

from pgrecall.errors import ModelUnavailable
from pgrecall.models import conversion
from pgrecall.models.cross_encoder import CrossEncoder
from pgrecall.models.embedder import Embedder, LocalBackend
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.model_files import ModelFiles
from pgrecall.models.spec import MODEL_ALIASES, ModelSpec
from pgrecall.models.tokenizer import SentencePieceTokenizer, sentencepiece_can_stand_in
from pgrecall.settings import Settings
from tests.support.tiny_models import TABLE, WORDS, TinyModel, write_json

pytestmark = pytest.mark.usefixtures("forked_starts")
TEXT = "a kayak garage boat"
POOLING = "1_Pooling/config.json"
ROWS = TABLE[[WORDS.index(word) for word in f"<s> {TEXT} </s>".split()]]
USAGE = "config_sentence_transformers.json"


@pytest.fixture(scope="module", autouse=True)
def shared_assets(tmp_path_factory):
    """Tests that use the same weights share one conversion."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("assets")))
        yield


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets/pgrecall"


@pytest.fixture
def model(tmp_path):
    return TinyModel(tmp_path / "model")


def same_direction(vector, expected):
    return vector @ expected / np.linalg.norm(expected) > 0.9995


def embeds_rightly(model):
    return same_direction(LocalEmbedder(model.name).embed([TEXT])[0], model.states(TEXT).mean(0))


def modules(*kinds):
    return [{"type": f"sentence_transformers.models.{kind}", "path": f"{n}_{kind}"} for n, kind in enumerate(kinds)]


@pytest.mark.parametrize(
    ("model_type", "dtype", "activation"),
    [("bert", "float32", "gelu"), ("roberta", "float16", "relu"), ("xlm-roberta", "bfloat16", "gelu_new")],
)
def test_vectors_are_those_of_a_plain_forward_pass(tmp_path, model_type, dtype, activation):
    model = TinyModel(tmp_path, model_type, dtype=dtype, activation=activation)
    files = sorted(tmp_path.iterdir())
    half = "boat kayak " * 6
    short, long = LocalEmbedder(model.name).embed([TEXT, half + "a " * 12])
    assert same_direction(short, model.states(TEXT).mean(0))
    assert same_direction(long, model.states(half).mean(0) + model.states("a " * 12).mean(0))
    assert sorted(tmp_path.iterdir()) == files


@pytest.mark.parametrize(("model_type", "room"), [("bert", 15), ("roberta", 12)])
def test_a_cross_encoder_gives_logits_and_cuts_the_longer_text(tmp_path, model_type, room):
    model = TinyModel(tmp_path, model_type, labels=1)
    encoder = CrossEncoder(model.name)
    expected = [model.logit("a boat", passage) for passage in (TEXT, "", "kayak " * (room - 2))]
    assert encoder.scores("a boat", [TEXT, "", "kayak " * 500]) == pytest.approx(expected, abs=0.04)
    assert encoder.scores("boat " * 500, ["a"]) == pytest.approx([model.logit("boat " * (room - 1), "a")], abs=0.04)
    assert encoder.scores("boat", []) == []
    with pytest.raises(ModelUnavailable, match="gives scores and not vectors"):
        LocalEmbedder(model.name)


def test_only_a_classifier_with_one_label_reranks(model, tmp_path):
    with pytest.raises(ModelUnavailable, match=r"no classification head.*PGRECALL_RERANK_MODEL"):
        CrossEncoder(model.name)
    with pytest.raises(ModelUnavailable, match="gives 3 scores"):
        CrossEncoder(TinyModel(tmp_path / "three", labels=3).name)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0)),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, lambda states: states.sum(0)),
        ({"pooling_mode": "cls"}, lambda states: states[0]),
    ],
)
def test_pooling_comes_from_the_models_files(model, config, pool):
    write_json(model.folder, "modules.json", modules("Transformer", "Pooling", "Normalize"))
    write_json(model.folder, POOLING, config)
    assert same_direction(LocalEmbedder(model.name).embed([TEXT])[0], pool(model.states(TEXT)))


@pytest.mark.parametrize(
    ("file", "config"),
    [("sentence_bert_config.json", {"max_seq_length": 4}), ("tokenizer_config.json", {"model_max_length": 4})],
)
def test_the_length_comes_from_the_models_files(model, file, config):
    write_json(model.folder, file, config)
    expected = model.states("a kayak").mean(0) + model.states("garage boat").mean(0)
    assert same_direction(LocalEmbedder(model.name).embed([TEXT])[0], expected)


def test_text_is_lowercased_only_if_the_model_says_so(model):
    assert same_direction(LocalEmbedder(model.name).embed(["Boat"])[0], model.states("Boat").mean(0))
    write_json(model.folder, "sentence_bert_config.json", {"do_lower_case": True})
    assert same_direction(LocalEmbedder(model.name).embed(["Boat"])[0], model.states("boat").mean(0))


@pytest.mark.parametrize(("own", "query"), [("", "ask boat"), ("a ", "a boat")])
def test_a_models_prompts_are_used_unless_the_user_gives_a_prefix(model, own, query):
    write_json(model.folder, USAGE, {"prompts": {"query": "ask ", "document": "", "passage": "tell "}})
    embedder = Embedder(ModelSpec(provider="local", name=model.name, query_prefix=own), LocalBackend(model.name), None)
    assert same_direction(asyncio.run(embedder.embed_query("boat")), model.states(query).mean(0))
    assert same_direction(asyncio.run(embedder.embed_passages(["boat"]))[0], model.states("tell boat").mean(0))


@pytest.mark.parametrize(
    ("file", "content", "named"),
    [
        ("config.json", {"model_type": "mpnet"}, "model_type is 'mpnet'"),
        ("config.json", {"architectures": ["BertForTokenClassification"]}, "BertForTokenClassification"),
        ("config.json", {"hidden_act": "silu"}, "hidden_act is 'silu'"),
        ("config.json", {"position_embedding_type": "relative_key"}, "relative_key"),
        ("config.json", {"auto_map": {"AutoModel": "custom.Model"}}, "auto_map"),
        ("config.json", {"is_decoder": True}, "is_decoder"),
        ("config.json", {"num_hidden_layers": 3}, "no encoder.layer.2"),
        ("modules.json", modules("Transformer", "Pooling", "Dense"), "module is 'Dense'"),
        ("modules.json", [{"type": "custom.Transformer", "path": ""}], "custom.Transformer"),
        ("modules.json", modules("Transformer", "Pooling"), f"no {POOLING}"),
        (POOLING, {"pooling_mode_weightedmean_tokens": True}, "pooling is 'weightedmean'"),
        (POOLING, {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": True}, "cls and max"),
        (POOLING, {"pooling_mode": "mean", "include_prompt": False}, "include_prompt"),
        (USAGE, {"similarity_fn_name": "dot"}, "'dot'"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(model, file, content, named):
    write_json(model.folder, file, model.config | content if file == "config.json" else content)
    with pytest.raises(ModelUnavailable, match=named):
        LocalEmbedder(model.name)


def test_weights_that_are_cut_short_leave_nothing_behind(model, assets):
    os.truncate(model.folder / "model.safetensors", 5000)
    with pytest.raises(ModelUnavailable, match=r"SafetensorError.*Copy the model there again"):
        LocalEmbedder(model.name)
    assert not list(assets.glob("*/"))


def test_a_conversion_is_made_once_and_survives_being_killed(model, assets, monkeypatch):
    conversions, convert = [], conversion._convert_in_child
    monkeypatch.setattr(conversion, "_convert_in_child", lambda *given: conversions.append(convert(*given)))
    abandoned = assets / f"{conversion._digest(ModelFiles(model.folder, 'model.safetensors'))}.partial-killed"
    write_json(abandoned, "model.onnx", "half")
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(embeds_rightly, [model] * 3))
    assert embeds_rightly(model) and len(conversions) == 1
    (kept,) = assets.glob("*/")
    os.truncate(kept / "model.data", 1000)
    with pytest.raises(ModelUnavailable, match=f"Delete the folder {kept},"):
        LocalEmbedder(model.name)


def test_new_weights_in_the_same_folder_are_converted_anew(model):
    assert embeds_rightly(model) and embeds_rightly(TinyModel(model.folder, seed=1))


def test_a_model_runs_where_no_conversion_can_be_kept(model, assets):
    assets.parent.write_text("A file, because root could write to a read-only folder.")
    assert embeds_rightly(model)


def on_the_hub(name, model, cache, monkeypatch, *, uncached):
    """The hub has the model's files, and may be asked once. The cache has them too, but for `uncached`."""
    repository, revision = cache / f"models--{MODEL_ALIASES.get(name, name).replace('/', '--')}", "0" * 40
    snapshot = repository / "snapshots" / revision
    shutil.copytree(model.folder, snapshot, ignore=shutil.ignore_patterns(uncached))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(revision)
    listings = [[str(file.relative_to(model.folder)) for file in model.folder.rglob("*.*")]]

    def download(name, file):
        (snapshot / file).parent.mkdir(exist_ok=True)
        return shutil.copy(model.folder / file, snapshot / file)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda name: listings.pop() if listings else pytest.fail())
    return repository / ".pgrecall" / revision


@pytest.mark.parametrize("name", ["example/tiny", "multilingual"])
def test_a_cache_without_the_recipe_is_completed_and_then_needs_no_network(model, tmp_path, monkeypatch, name):
    write_json(model.folder, POOLING, {"pooling_mode_cls_token": True})
    if name == "multilingual":  # It is converted even if it has an export, which would take far more memory.
        write_json(model.folder, "model.onnx", "never opened")
    on_the_hub(name, model, tmp_path, monkeypatch, uncached="1_Pooling")
    assert [LocalEmbedder(name).recipe.pooling for _ in range(2)] == ["cls", "cls"]


def test_a_reranker_is_converted_as_measured_though_an_earlier_release_cached_its_export(tmp_path, monkeypatch):
    model = TinyModel(tmp_path / "model", labels=1)
    model.export(["logits"])
    receipt = on_the_hub("example/tiny", model, tmp_path, monkeypatch, uncached="model.safetensors")
    write_json(receipt.parent, receipt.name, "")
    for name in ("example/tiny", "example/tiny", model.name):
        assert CrossEncoder(name).scores("a", [TEXT]) == pytest.approx([model.logit("a", TEXT)], abs=0.04)
    write_json(model.folder, "config.json", model.config | {"model_type": "modernbert"})
    assert CrossEncoder(model.name).scores("a", [TEXT]) == [ROWS.max()]


@pytest.mark.parametrize(
    ("outputs", "inputs", "kinds", "expected"),
    [
        (["token_embeddings", "sentence_embedding"], "int64[1, n] input_ids", ["Transformer"], ROWS.max(0)),
        (["token_embeddings", "sentence_embedding"], "int32[1, n] input_ids", ["Pooling", "Dense"], ROWS.max(0)),
        (["pooler_output", "token_embeddings"], "int64[1, n] input_ids, float[1, n] attention_mask", [], ROWS.mean(0)),
    ],
)
def test_an_exports_output_is_chosen_by_its_name(model, outputs, inputs, kinds, expected):
    model.export(outputs, inputs)
    write_json(model.folder, "modules.json", modules(*kinds))
    assert same_direction(LocalEmbedder(model.name).embed([TEXT])[0], expected)


@pytest.mark.parametrize(
    ("inputs", "named"),
    [
        ("int64[1, n] input_ids, int64[1, n] position_ids", "needs the input position_ids"),
        ("int64[1, n] input_ids, bool[1, n] attention_mask", "type of attention_mask"),
        ("int64[1, 128] input_ids", "exactly 128 tokens"),
    ],
)
def test_an_export_that_needs_other_inputs_is_refused_by_name(model, inputs, named):
    model.export(["sentence_embedding"], inputs)
    with pytest.raises(ModelUnavailable, match=f"{named}.*Set PGRECALL_EMBEDDING_MODEL"):
        LocalEmbedder(model.name)


def test_an_index_of_release_0_2_keeps_the_first_output_until_its_model_is_named_again(deployment, model):
    def all_point(expected):
        live = "SELECT embedding::text FROM memory_private.embeddings JOIN memory_private.models m ON m.id = model_id"
        vectors = deployment.sql(f"{live} WHERE m.state = 'live'")
        return len(vectors) == 2 and all(same_direction(np.array(json.loads(it)), expected) for (it,) in vectors)

    model.export(["token_embeddings"])
    deployment.run("remember", TEXT, embedding_model=model.name)
    deployment.sql("UPDATE memory_private.models SET spec = spec - 'output_by_name'")
    model.export(["token_embeddings", "sentence_embedding"])
    deployment.run("remember", TEXT, "--scope", "project:other", embedding_model=model.name)
    assert all_point(ROWS.mean(0))
    deployment.run("reindex", "--model", model.name)
    assert all_point(ROWS.max(0))


def test_sentencepiece_stands_in_only_for_the_same_vocabulary(tmp_path):
    trained, file = io.BytesIO(), tmp_path / "sentencepiece.bpe.model"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([TEXT]), model_writer=trained, vocab_size=14, hard_vocab_limit=False, minloglevel=2
    )
    file.write_bytes(trained.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_file=str(file))
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *map(processor.id_to_piece, range(3, len(processor))), "<mask>"]

    def stands_in(pieces, normalizer="Precompiled"):
        unigram = {"type": "Unigram", "vocab": [[piece, 0] for piece in pieces]}
        described = {"model": unigram, "normalizer": {"type": normalizer}, "added_tokens": []}
        write_json(tmp_path, "tokenizer.json", described)
        return sentencepiece_can_stand_in(ModelFiles(tmp_path, "model.safetensors"))

    assert stands_in(pieces)
    assert not (stands_in(pieces[1:]) or stands_in([*pieces, "added"]) or stands_in(pieces, "Lowercase"))
    assert "".join(pieces[token] for token in SentencePieceTokenizer(file).encode("a boat 船")) == "▁a▁boat▁<unk>"


def test_multilingual_names_a_model_even_beside_a_folder_of_that_name(tmp_path, monkeypatch):
    (tmp_path / "multilingual").mkdir()
    monkeypatch.chdir(tmp_path)
    spec = ModelSpec.configured(Settings(embedding_model="multilingual"))
    assert spec.name == "ibm-granite/granite-embedding-107m-multilingual"


def test_an_index_of_release_0_1_keeps_its_recipe_until_its_model_is_named_again(
    deployment, model, assets, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(assets.parent))
    LocalEmbedder("Xenova/all-MiniLM-L6-v2")  # Fills the cache.
    cached = Path(huggingface_hub.try_to_load_from_cache("Xenova/all-MiniLM-L6-v2", "tokenizer.json")).parent
    shutil.copy(cached / "tokenizer.json", tmp_path)
    shutil.copy(cached / "onnx/model_quantized.onnx", tmp_path / "model.onnx")
    puppy = "Our puppy chewed through the sofa."
    deployment.run("remember", puppy, embedding_model=tmp_path)
    deployment.sql("UPDATE memory_private.models SET spec = spec - 'full_recipe'")
    # Release 0.1.0 heeded none of these.
    write_json(tmp_path, POOLING, {"pooling_mode_max_tokens": True})
    write_json(tmp_path, USAGE, {"prompts": {"query": "query: ", "passage": "passage: "}})
    write_json(tmp_path, "tokenizer_config.json", {"model_max_length": 8})

    def live_vectors():
        return deployment.sql(
            "SELECT embedding::text FROM memory_private.embeddings JOIN memory_private.models m ON m.id = model_id "
            "WHERE m.state = 'live'"
        )

    (released,) = live_vectors()
    with deployment.serve() as service:
        ada = service.agent()
        service.agent("project:other").entry(puppy)
        assert ada.hits("dog destroyed furniture") and live_vectors() == [released] * 2
        deployment.run("reindex", "--model", tmp_path)
        assert ada.hits("dog destroyed furniture") and released not in live_vectors()

        deployment.run("reindex", "--model", model.name)
        status = ada.call("memory_status")
        assert (status["model"], status["semantic"]) == (model.name, True)
        assert "configured for" not in json.dumps(status)
