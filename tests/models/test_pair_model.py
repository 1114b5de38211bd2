"""The pair classifier, with its real base model and the weights that ship."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from safetensors.numpy import save_file

from pgrecall.errors import ModelUnavailable
from pgrecall.models.pair_model import PairModel
from pgrecall.settings import PAIR_MODEL


@pytest.fixture(scope="module")
def model():
    return PairModel(PAIR_MODEL)


@pytest.fixture
def folder(model, tmp_path):
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).symlink_to(Path(try_to_load_from_cache(PAIR_MODEL, name)))
    return tmp_path


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The API listens on port 8080.", "The API listens on port 9090."),
        ("Dana lives in Porto.", "Dana moved to Lisbon last month."),
        ("database — version: Postgres 15", "database — version: Postgres 17"),
        ("Dana — employer: Initech", "Dana — employer: Globex"),
        ("Tests run on Jest.", "test runner — tool: Vitest"),
        ("Uploads are limited to 10 MB.", "user: scrap that upload limit, make it 50 MB"),
    ],
)
def test_an_update_replaces(model, older, newer):
    assert model.score(older, newer).replaces > 0.7


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The API listens on port 8080.", "The metrics exporter listens on port 9090."),
        ("Dana lives in Porto.", "Dana's brother moved to Lisbon last month."),
        ("Dana — allergy: peanuts", "Dana — allergy: penicillin"),
        ("Uploads are limited to 10 MB.", "user: why is the upload limit 10 MB?"),
    ],
)
def test_look_alikes_both_hold(model, older, newer):
    assert sum(model.score(older, newer)) < 0.3


def test_a_rewording_repeats(model):
    assert model.score("Backups run every night at 02:00.", "The nightly backup starts at 2 am.").repeats > 0.5


def test_only_the_opening_of_a_long_text_is_read(model):
    opening = "The API listens on port 8080. " * 20
    assert model.score(opening + "x" * 1_000_000, opening) == model.score(opening, opening + "It is down.")


@pytest.mark.parametrize("text", ["", " \n", "</s></s><s>", "🙂" * 500])
def test_any_text_gets_probabilities(model, text):
    score = model.score(text, text)
    assert min(score) >= 0
    assert sum(score) <= 1


def test_threads_get_the_same_scores(model):
    olders = [f"The API listens on port {port}." for port in range(8080, 8088)]
    newers = ["The API listens on port 8083."] * len(olders)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(model.score, olders, newers)) == list(map(model.score, olders, newers))


@pytest.mark.parametrize(
    "text",
    [
        "Deploys need two approvals.",
        "db — engine: Postgres 16",
        "pnpm, vitest, esbuild",
        "Run `kubectl rollout undo deploy/api`.",
        "src/app/main.rs panics on EOF",
        "José Núñez — office: São Paulo",
        "Owner: Ana de la Cruz",
        'The banner says "Bitte melden Sie sich an".',
        "user: nah scrap that",
        "",
    ],
)
def test_it_reads_terse_english_jargon_code_and_names(model, text):
    assert model.can_read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Die Datenbank läuft auf Postgres 16.",
        "Der Server steht in Frankfurt.",
        "La base de datos corre en Postgres.",
        "user: ya no usamos Redis",
        "Paul habite à Lyon.",
        "De vergadering is op maandag.",
        "Kokous pidetään maanantaina.",
        "Сервер работает на Kubernetes",
        "我们用 PostgreSQL 和 Kubernetes",
        "デプロイは GitHub Actions で行う",
    ],
)
def test_it_cannot_read_one_short_sentence_of_another_language(model, text):
    assert not model.can_read(text)


def test_the_base_may_be_a_folder_and_an_export_beside_it_is_ignored(model, folder):
    (folder / "model.onnx").write_bytes(b"An export has none of our weights.")
    pair = "Dana lives in Porto.", "Dana lives in Lisbon."
    assert PairModel(str(folder)).score(*pair) == model.score(*pair)


def test_a_base_with_other_weights_is_refused(folder):
    (folder / "model.safetensors").unlink()
    save_file({"classifier.out_proj.bias": np.zeros(3, np.float32)}, folder / "model.safetensors")
    with pytest.raises(ModelUnavailable, match=f"it is not {PAIR_MODEL}.*PGRECALL_PAIR_MODEL"):
        PairModel(str(folder))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"The pair model .*absent.* there is no such folder"):
        PairModel(str(tmp_path / "absent"))
