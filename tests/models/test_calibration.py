import numpy as np
import pytest

from vault_tools.models.calibration import load_calibration
from vault_tools.models.embedder import unit_rows
from vault_tools.models.static import StaticEmbedder
from vault_tools.models.store import ModelStore

TEXTS = ["retry the bank transfer", "retries of a payment", "centre the logo"]


class Shifted:
    """The real model with all its vectors pushed one way, so that unrelated texts have a cosine of 0.8."""

    identity = "shifted"

    def __init__(self, embedder):
        self._embedder = embedder

    def embed(self, texts):
        return unit_rows(np.pad(self._embedder.embed(texts), ((0, 0), (0, 1)), constant_values=2))


def similarities(embedder, folder):
    first, *others = embedder.embed(TEXTS)
    calibration = load_calibration(embedder, folder, len(first))
    centred = (others - calibration.centre) @ calibration.centred(first)
    return [*calibration.scale(others @ first), *centred]


def test_models_with_different_cosines_end_up_on_one_scale(model, tmp_path):
    plain = StaticEmbedder(model)
    assert similarities(Shifted(plain), tmp_path) == pytest.approx(similarities(plain, tmp_path), abs=0.01)


def test_a_fetched_model_is_not_measured_again(model, tmp_path, monkeypatch):
    store = ModelStore(tmp_path)
    embedder = store.embedder(store.fetch(str(model)))
    width = embedder.embed(TEXTS).shape[1]
    monkeypatch.setattr(embedder, "embed", lambda texts: pytest.fail("It was measured again."))
    assert len(load_calibration(embedder, tmp_path, width).centre) == width


@pytest.mark.parametrize("damage", ["", "[]", '{"centre": [1]}'])
def test_a_damaged_calibration_is_measured_again(model, tmp_path, damage):
    before = similarities(StaticEmbedder(model), tmp_path)
    (file,) = tmp_path.rglob("*.json")
    file.write_text(damage)
    assert similarities(StaticEmbedder(model), tmp_path) == before
