import os
from pathlib import Path

import pytest
from filelock import FileLock

MODEL_CACHE = Path(__file__).resolve().parents[1] / ".venv" / "test-models"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test runs in an empty HOME, on keywords alone unless it asks for the model."""
    folder = tmp_path_factory.mktemp("home")
    ours = ("XDG_", "GIT_", "AGENT_MEMORY_", "CLAUDE", "CODEX_", "GROK_")
    for name in [name for name in os.environ if name.startswith(ours)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder / "AppData"))
    return folder


@pytest.fixture(scope="session")
def model():
    """The folder of the real default model, fetched once for each checkout."""
    from vault_tools.models.store import ModelStore

    MODEL_CACHE.mkdir(parents=True, exist_ok=True)
    store = ModelStore(MODEL_CACHE)
    with FileLock(MODEL_CACHE / "tests.lock"):
        if store.embedder(None) is None:
            store.fetch(None, lambda label, done, total: None)
    return Path(store.describe(None).folder)
