"""Points this process, or one that it starts, at a HOME that is thrown away."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from vault_tools.models.store import ModelStore

# These would lead to the person's own files, or say that a coding client is the caller.
_NOT_INHERITED = ("XDG_", "GIT_", "AGENT_MEMORY_", "CLAUDE", "CODEX_", "GROK_")
_HOME_VARIABLES = ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
# A `--model` that is a server needs it.
_MODEL_KEY = "AGENT_MEMORY_EMBEDDINGS_KEY"


def environment_for(home: Path, model: str | None = "none") -> dict[str, str]:
    """Return an environment in which a command sees only this HOME. With no `model`, its setting counts."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if name == _MODEL_KEY or not name.startswith(_NOT_INHERITED)
    }
    environment.update(dict.fromkeys(_HOME_VARIABLES, str(home)))
    if model:
        environment["AGENT_MEMORY_MODEL"] = model
    return environment


@contextmanager
def temporary_home(model: str | None = "none") -> Iterator[Path]:
    """Yield an empty HOME, by default with search on keywords. The environment is put back afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        with mock.patch.dict(os.environ, environment_for(home, model), clear=True):
            yield home


def keep_bytecode_in(folder: Path) -> None:
    """Let the commands that this process starts run compiled, as installed ones do."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder)


def fetch_test_model() -> str:
    """Return the folder of the model that the tests use. It is fetched once for each checkout."""
    store = ModelStore(Path(sys.prefix, "test-models"))
    if store.embedder(None) is None:
        store.fetch(None)
    return str(store.describe(None).folder)
