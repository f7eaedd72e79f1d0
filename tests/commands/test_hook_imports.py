import json
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("event", "answers", "unwanted"),
    [
        ("session-start", True, {"whoosh", "model2vec_rs", "pygit2", "vault_tools.search.ranking"}),
        (
            "prompt",
            False,
            {"yaml", "pygit2", "vault_tools.core.entry_results", "vault_tools.core.hit_results"},
        ),
    ],
)
def test_a_hook_imports_only_what_it_uses(memory, shop, model, lesson, monkeypatch, event, answers, unwanted):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    memory.capture(**lesson)
    memory.search("pnpm")
    payload = json.dumps({"cwd": str(shop), "session_id": "1", "prompt": "Describe the weather in Lisbon"})
    command = [sys.executable, "-X", "importtime", "-m", "vault_tools", "hook", event]
    done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "vault_tools.search.shard" in imported
    assert not imported & unwanted
    assert ("pnpm install" in done.stdout) is answers
