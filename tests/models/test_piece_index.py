import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model2vec_rs import Tokenizer as FastTokenizer
from safetensors.numpy import save_file
from tokenizers import SentencePieceUnigramTokenizer

from tests.properties.drawing import seeded
from vault_tools.models.piece_index import open_vocabulary
from vault_tools.models.static import StaticEmbedder
from vault_tools.models.store import ModelStore

WORDS = ["deploy", "redeploy", "database", "data", "Größe", "миграции", "データベース", "数据库", "ﬁle"]


def write_model(folder, words):
    tokenizer = SentencePieceUnigramTokenizer()
    texts = [f"{first} {first}{second}" for first in words for second in words]
    tokenizer.train_from_iterator(
        texts, special_tokens=["<s>", "<unk>"], unk_token="<unk>", show_progress=False
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    table = np.random.default_rng(1).standard_normal((tokenizer.get_vocab_size(), 8), np.float32)
    save_file({"embeddings": table}, folder / "model.safetensors")
    return folder


@pytest.fixture(scope="module")
def unigram(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("unigram"), WORDS)


@seeded(150)
@given(st.lists(st.text(max_size=4) | st.sampled_from([*WORDS, " ", "<s>", "\0", "\u2581"])))
def test_the_narrowed_tokenizer_splits_any_text_as_the_whole_one_does(unigram, parts):
    text = "".join(parts)
    source, ids = open_vocabulary(unigram / "tokenizer.json", unigram / "index").narrow([text])
    expected = FastTokenizer.from_file(str(unigram / "tokenizer.json")).tokenize(text)[0]
    assert [ids[number] for number in FastTokenizer.from_str(source).tokenize(text)[0]] == expected.tolist()


@pytest.mark.parametrize("repeats", [1, 2000])
def test_an_indexed_model_gives_the_same_vectors_without_reading_its_tokenizer(
    unigram, tmp_path, monkeypatch, repeats
):
    texts = ["redeploy the database", "Größe", ""] * repeats
    expected = StaticEmbedder(unigram).embed(texts)
    store = ModelStore(tmp_path)
    store.fetch(str(unigram))
    monkeypatch.delattr("pathlib.Path.read_text")
    assert np.allclose(store.embedder(str(unigram)).embed(texts), expected, atol=1e-6)


def test_a_stale_or_damaged_index_is_made_again(tmp_path):
    store = ModelStore(tmp_path / "store")
    store.fetch(str(write_model(tmp_path, WORDS[:3])))
    expected = StaticEmbedder(write_model(tmp_path, WORDS)).embed(["database"])
    assert store.embedder(str(tmp_path)).embed(["database"]) == pytest.approx(expected)
    [index] = (tmp_path / "store").rglob("*.safetensors")
    index.write_bytes(index.read_bytes()[:500])
    assert store.embedder(str(tmp_path)).embed(["database"]) == pytest.approx(expected)
