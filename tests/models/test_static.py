import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model2vec import StaticModel
from model2vec_rs import Tokenizer
from safetensors.numpy import load_file, save_file

from tests.properties.drawing import seeded
from vault_tools.models.piece_index import open_vocabulary
from vault_tools.models.static import StaticEmbedder
from vault_tools.models.tokenizer_file import Vocabulary

AWKWARD = [
    "İstanbul",
    "ΟΔΟΣ",
    "café\u0301",
    "co\u00adop",
    "a\x0bb",
    "[SEP]",
    "数据库x",
    "한국어",
    "ǅ",
    " ",
    "un\0do",
]


@pytest.fixture(scope="module", params=["parsed", "indexed"])
def vocabulary(model, request, tmp_path_factory):
    if request.param == "indexed":
        return open_vocabulary(model / "tokenizer.json", tmp_path_factory.mktemp("index"))
    return Vocabulary((model / "tokenizer.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def whole(vocabulary):
    return Tokenizer.from_str(vocabulary.read_source())


@seeded(300)
@given(
    st.lists(st.text(max_size=8) | st.from_regex("[a-zA-Z]{1,12}", fullmatch=True) | st.sampled_from(AWKWARD))
)
def test_the_narrowed_tokenizer_splits_any_text_as_the_whole_one_does(vocabulary, whole, pieces):
    text = "".join(pieces)
    narrowed, ids = vocabulary.narrow([text])
    pieces_found = Tokenizer.from_str(narrowed).tokenize(text)[0]
    assert [ids[number] for number in pieces_found] == whole.tokenize(text)[0].tolist()


def test_a_word_is_known_as_one_piece_or_as_a_stem_and_an_ending(vocabulary):
    assert vocabulary.has_whole("Database") is True
    assert vocabulary.has_whole("deploys") is True
    assert vocabulary.has_whole("kubectl") is False
    assert vocabulary.has_whole("x" * 500) is False


def test_a_short_text_is_embedded_without_reading_the_tokenizer_again(model, tmp_path, monkeypatch):
    texts = ["Back up the café's 数据库"]
    expected = StaticEmbedder(model).embed(texts)
    StaticEmbedder(model, tmp_path)
    assert StaticEmbedder(model, tmp_path).embed(texts * 1000)[:1] == pytest.approx(expected, abs=1e-5)
    monkeypatch.delattr("pathlib.Path.read_text")
    assert StaticEmbedder(model, tmp_path).embed(texts) == pytest.approx(expected)


def test_vectors_are_those_of_model2vec_itself(model):
    texts = ["install packages with pnpm", "Back up the café's database"]
    theirs = StaticModel.from_pretrained(model).encode(texts, normalize=True)
    embedder = StaticEmbedder(model)
    assert embedder.embed(texts) == pytest.approx(theirs, abs=1e-5)
    assert embedder.embed_query(texts[0], lambda word: 1) == pytest.approx(theirs[0], abs=1e-5)
    assert embedder.embed(texts * 1000)[:2] == pytest.approx(theirs, abs=1e-5)


def test_a_quantized_model_with_weights_and_a_mapping_is_read(model, tmp_path):
    table = load_file(model / "model.safetensors")["embeddings"]
    lengths = np.linalg.norm(table, axis=1)
    rows = (table / lengths[:, None])[::-1].astype(np.float16)
    mapping = np.arange(len(table))[::-1].copy()
    save_file({"embeddings": rows, "weights": lengths, "mapping": mapping}, tmp_path / "model.safetensors")
    shutil.copy(model / "tokenizer.json", tmp_path)
    texts = ["the rare xylophone"]
    assert StaticEmbedder(tmp_path).embed(texts) == pytest.approx(
        StaticEmbedder(model).embed(texts), abs=1e-3
    )
    assert StaticEmbedder(tmp_path).identity != StaticEmbedder(model).identity


def test_a_script_that_the_model_does_not_know_is_left_out(model):
    embedder = StaticEmbedder(model)
    mixed, english, chinese = embedder.embed(["大学 database 日本", "database", "日本大学"])
    assert mixed == pytest.approx(english)
    assert not chinese.any()
    coverage = {"café": 1, "日本": 0, "копия": 0, "api 库": 0.5}
    assert {text: embedder.coverage(text) for text in coverage} == coverage


def unigram_vocabulary(pieces):
    scored = [[piece, -1.0] for piece in pieces]
    return Vocabulary(json.dumps({"model": {"type": "Unigram", "vocab": scored}}))


def test_a_multilingual_vocabulary_covers_chinese():
    pieces = [chr(0x4E00 + number) for number in range(2000)]
    assert unigram_vocabulary(pieces).coverage("数据库") == 1


def test_a_script_with_few_pieces_is_known_by_its_longer_ones():
    letters = [chr(code) for code in range(ord("ァ"), ord("ヶ"))]
    words = [f"デ{letter}" for letter in letters]
    letters_only = unigram_vocabulary(letters)
    trained = unigram_vocabulary(letters + words)
    assert letters_only.readable("データベース").isspace()
    assert trained.readable("データベース") == "データベース"
