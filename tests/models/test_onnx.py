import os

import numpy as np
import pytest
from filelock import FileLock

from tests.fresh_python import run_python
from vault_tools.errors import VaultError
from vault_tools.models.store import DISTILLED, ONNX, ModelStore


@pytest.fixture(scope="module")
def store(model):
    """The tests' store of models, with the encoder that the default one may be distilled from."""
    store = ModelStore(model.parent)
    with FileLock(model.parent / "tests.lock"):
        if store.describe(ONNX + DISTILLED).problem:
            store.fetch(ONNX + DISTILLED)
    return store


def test_the_encoder_gives_unit_vectors_by_meaning_whatever_else_is_in_the_batch(store):
    encoder = store.embedder(ONNX + DISTILLED)
    texts = ["A long and rambling note about gardening. " * 80, "The build is broken", "CI fails", "数据库"]
    rows = encoder.embed(texts)
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 1, 1, 0], abs=1e-5)
    assert rows[1] @ rows[2] > rows[1] @ rows[0] + 0.1
    assert encoder.embed_query(texts[1], len) == pytest.approx(rows[1], abs=1e-4)


def test_an_encoder_is_refused_as_a_reranker(store, cli):
    ran = cli("model", "fetch", "--reranker", store.location(ONNX + DISTILLED), scoped=False)
    assert ran.code == 1
    assert "cross-encoder" in ran.err
    assert cli("model", "status", "--json", scoped=False).json["reranker"] is None


def test_a_damaged_graph_is_reported(tmp_path):
    (tmp_path / "model.onnx").write_text("not a graph")
    with pytest.raises(VaultError, match="cannot be loaded"):
        ModelStore(tmp_path / "models").fetch(f"onnx:{tmp_path}")


def environment_that_allows_telemetry():
    kept = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    # Libraries turn their telemetry off by themselves when they see these.
    for name in ("CI", "GITHUB_ACTIONS", "DO_NOT_TRACK"):
        kept.pop(name, None)
    return kept | {"HF_HUB_DISABLE_TELEMETRY": "0"}


def test_running_an_encoder_leaves_no_device_id_or_event(store, home):
    script = "import sys, pathlib; from vault_tools.models.onnx import OnnxEmbedder as Embedder; "
    script += "Embedder(pathlib.Path(sys.argv[1])).embed(['text'])"
    before = set(home.rglob("*"))
    run_python(script, store.location(ONNX + DISTILLED), env=environment_that_allows_telemetry())
    assert set(home.rglob("*")) == before


def test_the_hubs_client_has_its_telemetry_off(home):
    script = "from vault_tools.frontends.cli.entry_point import main; main(['model', 'fetch', 'a/b']); "
    script += "from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    environment = environment_that_allows_telemetry() | {"HF_HUB_OFFLINE": "1"}
    assert run_python(script, env=environment).stdout.split()[-1] == "True"
