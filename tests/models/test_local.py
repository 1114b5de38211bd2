import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest

from pgrecall.errors import ModelUnavailable
from pgrecall.models.local import LocalEmbedder

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXTS = ["Where is my boat?", "The kayak is in the garage.", "Invoices are due on Friday.", ""]


@pytest.fixture(scope="module")
def embedder():
    return LocalEmbedder(MODEL)


@pytest.fixture
def folder(embedder, tmp_path):
    cached = Path(huggingface_hub.try_to_load_from_cache(MODEL, "tokenizer.json")).parent
    shutil.copy(cached / "tokenizer.json", tmp_path)
    shutil.copy(cached / "onnx/model_quantized.onnx", tmp_path / "model.onnx")
    return tmp_path


def test_vectors_are_unit_length_and_follow_meaning(embedder):
    vectors = embedder.embed(TEXTS)
    assert (vectors.shape, vectors.dtype, embedder.dimensions) == ((4, 384), np.float32, 384)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert embedder.embed([]).shape == (0, 384)


def test_a_vector_depends_on_neither_batch_nor_thread(embedder):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: embedder.embed([text])[0], TEXTS))
    assert np.array_equal(alone, embedder.embed(TEXTS))


def test_the_end_of_a_long_text_counts(embedder):
    opening = "Invoices are due on Friday. " * 90
    query, without, ending = embedder.embed([TEXTS[0], opening, opening + f"{TEXTS[1]} " * 90])
    assert query @ ending > query @ without + 0.1


def test_a_cached_model_needs_no_network(embedder, monkeypatch):
    def refuse(*args, **kwargs):
        pytest.fail("The network was used.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket.socket, "send", refuse)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", refuse)
    assert LocalEmbedder(MODEL).dimensions == 384


def test_a_folder_loads_and_its_pooling_config_is_obeyed(embedder, folder):
    assert np.array_equal(LocalEmbedder(str(folder)).embed(TEXTS), embedder.embed(TEXTS))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert not np.allclose(LocalEmbedder(str(folder)).embed(TEXTS), embedder.embed(TEXTS), atol=0.01)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda folder: (folder / "model.onnx").unlink(), "has no ONNX weights"),
        (lambda folder: (folder / "model.onnx").write_text("not a model"), "Protobuf"),
    ],
)
def test_a_damaged_folder_names_the_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises(ModelUnavailable, match=cause):
        LocalEmbedder(str(folder))


def test_a_failed_download_names_the_cause(monkeypatch, capsys):
    def unreachable(name):
        raise ConnectionError("no route to host")

    monkeypatch.setattr(huggingface_hub, "list_repo_files", unreachable)
    with pytest.raises(ModelUnavailable, match=r"example/absent.*no route to host"):
        LocalEmbedder("example/absent")
    printed = capsys.readouterr()
    assert (printed.out, "Downloading" in printed.err) == ("", True)


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model_quantized.onnx"])
@pytest.mark.parametrize("size", [0, 100_000])
def test_a_truncated_cached_file_says_what_to_delete(embedder, tmp_path, monkeypatch, file, size):
    snapshot = Path(huggingface_hub.try_to_load_from_cache(MODEL, "tokenizer.json")).parent
    copy = tmp_path / snapshot.parents[1].name
    shutil.copytree(snapshot.parents[1], copy, ignore=shutil.ignore_patterns("blobs"))
    os.truncate(copy / "snapshots" / snapshot.name / file, size)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ModelUnavailable) as raised:
        LocalEmbedder(MODEL)
    assert f"Delete the folder {copy} " in raised.value.message and "PGRECALL_" not in raised.value.message
