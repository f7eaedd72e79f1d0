"""Points this process at a HOME that is thrown away."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock


@contextmanager
def temporary_home() -> Iterator[Path]:
    """Yield an empty HOME, with none of our variables set and search on keywords."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "AGENT_MEMORY_"))
    }
    with tempfile.TemporaryDirectory() as folder:
        home = os.path.realpath(folder)
        variables = {**kept, "HOME": home, "USERPROFILE": home, "AGENT_MEMORY_MODEL": "none"}
        with mock.patch.dict(os.environ, variables, clear=True):
            yield Path(home)
