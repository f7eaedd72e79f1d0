import shutil

import pytest

from vault_tools.errors import VaultError
from vault_tools.models.store import ModelStore


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path / "models")


def test_with_nothing_fetched_there_is_no_model(store):
    assert store.embedder(None) is None
    assert store.embedder("none") is None
    assert store.reranker(None) is None
    assert store.describe(None).kind == "none"


@pytest.mark.parametrize("name", ["some/model", "onnx:some/model", "../..//nowhere", "x" * 5000])
def test_a_missing_model_names_the_command_that_gets_it(store, name):
    with pytest.raises(VaultError, match="memory model fetch"):
        store.embedder(name)
    assert "not on this machine" in store.describe(name).problem


def test_a_folder_is_used_where_it_is(store, model, monkeypatch):
    monkeypatch.chdir(model.parent)
    described = store.describe(store.fetch(model.name))
    assert described.name == str(model)
    assert described.kind == "model2vec"
    assert described.folder == str(model)


def test_a_folder_that_is_no_model_is_refused(store, tmp_path):
    with pytest.raises(VaultError, match="no ONNX file"):
        store.fetch(str(tmp_path))
    assert store.embedder(None) is None


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("size", [0, 1000])
def test_a_damaged_model_leaves_search_on_keywords(model, tmp_path, monkeypatch, cli, by_hand, file, size):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / file).write_bytes((copy / file).read_bytes()[:size])
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(copy))
    by_hand("global/note.md", "Use postgres")
    ran = cli("search", "postgres", "--json")
    assert ran.json["mode"] == "keyword"
    assert len(ran.json["hits"]) == 1
    assert "memory model fetch" in ran.out + ran.err
