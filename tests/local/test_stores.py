"""The registry knows every file that a command keeps, and `forget` reaches those that it does not know."""

import contextlib
import json
import subprocess
import sys

import pytest

from vault_tools import Memory, VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.table import COMMANDS
from vault_tools.core import requests
from vault_tools.core.caller import Caller, Scope
from vault_tools.local import record_files, stores
from vault_tools.vault.vault import Vault


@pytest.fixture
def personal(vault):
    return Vault(vault, "personal")


def run_every_read_and_addition(shop):
    for command in COMMANDS.values():
        if command.level != "P" and "cli" in command.frontends:
            parameters = requests.parameters(command.request_type())
            values = {parameter.name: "pnpm" for parameter in parameters if parameter.required}
            with contextlib.suppress(VaultError):
                dispatch(command.name, values, Scope(pwd=str(shop), slug="shop"), Caller("cli", "cli"))


def test_no_command_leaves_a_file_that_the_registry_does_not_know(memory, personal, shop, home, git, lesson):
    memory.capture(**lesson, check="cmd:git --version")
    (personal.root / "global").mkdir(exist_ok=True)
    (personal.root / "global" / "npm.md").write_text("---\nwhen: run:npm\n---\nUse pnpm.\n")
    memory.run_checks(approve="git --version")
    memory.remember("A private fact.", confidentiality="restricted")
    memory.scratch("Port 5433 is the test database.")
    memory.observe('{"tool": "rg"}')
    memory.checkpoint(conversation="chat", idempotency_key="1", turns=[{"role": "user", "text": "Hello."}])
    memory.reflect_prepare("chat")
    memory.review_done()
    (home / "note.md").write_text("# Walruses\n\nThey have tusks.\n")
    memory.import_(home / "note.md")
    memory.forget("walruses", yes=True, plan=memory.forget("walruses").plan)
    memory.team_trust()
    payload = {"session_id": "s", "cwd": str(shop), "tool_name": "Bash", "tool_input": {"command": "npm i"}}
    for event in ("session-start", "before-tool"):
        hook = [sys.executable, "-m", "vault_tools", "hook", event]
        subprocess.run(hook, input=json.dumps(payload), text=True, check=True)
    run_every_read_and_addition(shop)
    git(home, "init", "-q", "--bare", "-b", "main", "remote.git")
    memory.sync(remote=home / "remote.git")
    memory.project_rename("shop", "store")
    git(personal.root, "checkout", "-q", "--detach")
    with pytest.raises(VaultError, match="Your text is kept"):
        Memory(pwd=shop, slug="store").remember("Not written.")

    assert [store.name for store in stores.unregistered(personal)] == []
    assert set(record_files.files_at(personal.config)) <= {store.path(personal) for store in stores.STORES}
    # Only a llama.cpp server fills the last one.
    unused = [store.name for store in stores.STORES if not store.path(personal).exists()]
    assert unused == [stores.LLAMA_CACHES.name]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("later.jsonl", '{"text": "A walrus."}\n{"text": "A seal."}\n', '{"text": "A seal."}\n'),
        ("learning/later.jsonl", '{"text": "A walrus."}\n{"text": "A seal."}\n', '{"text": "A seal."}\n'),
        ("later/kept.json", '{"a": "A walrus.", "b": "A seal."}', '{\n  "b": "A seal."\n}\n'),
        ("later/index", "A walrus.", None),
    ],
)
def test_a_file_that_no_row_knows_is_shown_and_erased(memory, personal, name, before, after):
    memory.remember("Backups run every night.")
    file = personal.state / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(before)
    assert [store.name for store in stores.unregistered(personal)] == [name]
    preview = memory.forget("walrus")
    assert preview.also == [f"1 record in {file}"]
    assert memory.forget("walrus", yes=True, plan=preview.plan).receipt
    assert (file.read_text() if file.exists() else None) == after


def test_a_rename_passes_over_a_line_that_a_crash_cut_short(memory, personal, shop):
    memory.scratch("Port 5433 is the test database.")
    with stores.SCRATCH_NOTES.path(personal).open("a") as stream:
        stream.write('{"id": "x", "slug": "shop", "te')
    memory.project_rename("shop", "store")
    renamed = Memory(pwd=shop, slug="store")
    renamed.scratch("Another note.")
    assert len(renamed.scratch().notes) == 2


def test_the_sealing_key_is_no_record_where_config_and_state_share_a_folder(memory, home, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(home / "Application Support"))
    memory.remember("A private fact.", confidentiality="restricted")
    assert memory.forget("agent memory key").also == []
