import json

import pytest

from tests.clients.conftest import machine, put, run, snapshot  # noqa: F401


@pytest.fixture
def claude_settings(home):
    """Reads Claude Code's settings as they are now."""
    return lambda: json.loads((home / ".claude/settings.json").read_text())
