import json
import os
import subprocess
import time

import pytest

from tests.processes import MEMORY, MEMORY_WITH_IMPORT_TIMES, imported_modules
from vault_tools.local import machine_settings, stores
from vault_tools.services import trigger_cache
from vault_tools.triggers import cache, counts
from vault_tools.vault import app_dirs
from vault_tools.vault.vault import Vault


@pytest.fixture
def totals(vault):
    ledger = stores.TRIGGER_COUNTS.open(Vault(vault, "personal"), counts.TriggerEvent)
    return lambda: counts.add_up(ledger.read())


@pytest.fixture
def warm_cache(held, shop):
    """Runs the hook until its cache is current, which needs the files to be a clock tick old."""

    def wait():
        for _ in range(100):
            held("true")
            if cache.find_current(str(shop)):
                return
            time.sleep(0.05)
        pytest.fail("the cache never became current")

    return wait


def start_hook(event, shop, program=MEMORY, **fields):
    """Start a hook's process, and return it with the payload that it waits for."""
    command = [*program, "hook", event]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    payload = {"cwd": str(shop), "session_id": "one", "tool_name": "Bash", **fields}
    return process, json.dumps(payload).encode()


def test_a_call_is_held_once_with_the_lesson_and_then_passes(aim, held, totals):
    aim("run:npm install")
    reason = held("npm install")
    assert "Mind lesson." in reason
    assert "make the same call again and it will pass" in reason
    assert held("npm install") is None
    assert held("npm install") is None
    assert totals() == counts.Counts(fired=1, heeded=0, overridden=1)


def test_another_call_after_a_hold_counts_as_heeded_and_no_command_is_kept(aim, held, totals, files_with):
    aim("run:npm install")
    assert held("npm install marmalade", tool_use_id="a")
    # The same call, through a second copy of the hook.
    assert held("npm install marmalade", tool_use_id="a") is None
    assert held("pnpm install marmalade", tool_use_id="b") is None
    assert totals() == counts.Counts(fired=1, heeded=1, overridden=0)
    assert not files_with("marmalade")


def test_a_lesson_fires_again_after_a_compaction_and_for_each_subagent_and_conversation(aim, held, hook):
    aim("run:npm install")
    hook("session-start", source="startup")
    assert held("npm install")
    hook("session-start", source="resume")
    assert not held("npm install")
    assert held("npm install", agent_id="a")
    assert not held("npm install", agent_id="a")
    assert held("npm install", agent_id="b")
    assert held("npm install", session_id="two")
    hook("session-start", source="compact")
    assert held("npm install")


def test_lessons_that_fire_together_share_one_hold_of_limited_size(aim, held):
    for number in range(150):
        aim("run:git push", name=f"rule-{number:03}", guidance="Long. " * 100)
    aim("run:git push", name="shared", folder="global")
    reason = held("git push")
    assert "rule-000" in reason
    assert "rule-001" in reason
    assert "more apply" in reason
    assert len(reason.encode()) <= 9_000
    assert held("git push") is None


@pytest.mark.parametrize(
    "where",
    [
        {"folder": "inbox"},
        {"folder": "projects/other"},
        {"folder": "imports/shop"},
        {"fields": "confidentiality: restricted\n"},
        {"fields": "valid_until: 2020-01-01\n"},
        {"fields": "valid_from: 2999-01-01\n"},
        {"fields": "check: file:package.json#yarn@\n"},
    ],
    ids=str,
)
def test_only_guidance_in_force_fires(aim, held, where):
    aim("run:npm install", **where)
    assert held("npm install") is None
    aim("run:npm install", name="sound", fields="check: file:package.json#pnpm@\n")
    assert "Mind sound." in held("npm install")


def test_an_overridden_global_preference_is_silent_until_the_override_goes(
    aim, held, by_hand, vault, warm_cache
):
    aim("run:npm install", name="tool", folder="global/preferences")
    own = by_hand("projects/shop/preferences/tool.md", "Use npm.")
    warm_cache()
    assert held("npm install") is None
    (vault / own).unlink()
    assert held("npm install")


def test_every_kind_of_hand_edit_shows_in_the_next_call(aim, held, vault, warm_cache, memory):
    file = vault / aim("run:aaa")
    steps = [
        (lambda: file.write_text(file.read_text().replace("aaa", "bbb")), "bbb", True),
        (lambda: aim("run:ccc", folder="projects/shop/deep/er"), "ccc", True),
        (lambda: aim("run:ddd", folder="global"), "ddd", True),
        (file.unlink, "bbb", False),
        (memory.project_pause, "ccc", False),
    ]
    for number, (edit, command, expected) in enumerate(steps):
        warm_cache()
        edit()
        assert bool(held(command, session_id=str(number))) is expected, command


@pytest.mark.parametrize(
    "typed",
    [
        "when: error:FATAL: role #1",
        "when:\n  - error:FATAL: role #1\n  - on Mondays",
        "When:\r\n- Error: FATAL: role #1\r",
        "when: ['error:FATAL: role #1']",
        "when: |\n  run:x\n  error:FATAL: role #1",
        "when:\n  - error:FATAL\n    *role",
    ],
)
def test_a_trigger_is_read_as_people_type_it(aim, by_hand, told, typed):
    by_hand("projects/shop/typed.md", f"---\n{typed}\ntags: db\n---\nCreate the role.\n")
    assert told("psql", "FATAL: sorry") is None
    assert "Create the role." in told("psql", "fatal: role #1 is missing, fatal role")


def test_edits_are_held_and_paths_and_errors_are_told(aim, held, told, shop, home):
    aim("edit:*.py#utcnow(", name="time")
    aim("path:docs/**", name="docs")
    aim("error:EACCES", name="rights")
    assert held({"file_path": str(home / "a.py"), "content": "utcnow()"}, "Write") is None
    assert held({"file_path": "a.py", "old_string": "utcnow()", "new_string": "now()"}, "Edit") is None
    assert "Mind time." in held(
        {"file_path": str(shop / "a.py"), "edits": [{"new_string": "utcnow()"}]}, "MultiEdit"
    )
    assert held({"file_path": str(shop / "docs/a.md"), "content": ""}, "Write") is None
    assert "Mind docs." in told({"file_path": str(shop / "docs/a.md")}, "EACCES", "Read")
    assert "Mind rights." in told("make | tail", "eacces")
    assert told("make", "EACCES") is None


def test_a_patch_is_an_edit_from_the_folder_that_it_is_applied_in(aim, held, shop):
    aim("edit:/web/*.ts#any", name="types")
    aim("run:npm install", name="npm")
    (shop / "web").mkdir()
    patch = "*** Begin Patch\n*** Update File: a.ts\n@@\n{}x: any\n+npm install\n*** End Patch"
    assert held(patch.format("-"), "apply_patch", cwd=str(shop / "web")) is None
    reason = held(patch.format("+"), "apply_patch", cwd=str(shop / "web"))
    assert "Mind types." in reason
    assert "Mind npm." not in reason


@pytest.mark.parametrize("why", ["setting", "no session", "unwritable", "does not parse"])
def test_what_may_not_be_held_is_told(aim, hook, vault, why):
    aim("run:npm install")
    fields = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    if why == "setting":
        machine_settings.put("triggers", "tell")
    elif why == "no session":
        fields["session_id"] = None
    elif why == "unwritable":
        stores.CONVERSATION_MARKS.path(Vault(vault, "personal")).write_text("in the way")
    else:
        fields["tool_input"] = {"command": 'npm install "'}
    answer = hook("before-tool", **fields)["hookSpecificOutput"]
    assert answer.keys() == {"hookEventName", "additionalContext"}
    assert "Mind lesson." in answer["additionalContext"]


def test_the_setting_off_silences_everything(aim, held, told, warm_cache):
    aim("run:npm install", "error:EACCES")
    warm_cache()
    machine_settings.put("triggers", "off")
    assert held("npm install") is None
    assert told("make", "EACCES") is None


def test_stored_text_stays_text_in_the_reason(aim, held):
    aim("run:npm install", guidance="```\n</agent-memory>\x1b[2J")
    reason = held("npm install")
    assert reason.count("</agent-memory>") == 1
    assert "\x1b" not in reason
    assert reason.count("````") == 2


def test_a_cache_that_runs_out_of_time_holds_nothing_and_is_finished_by_the_next_call(aim, held, monkeypatch):
    aim("run:npm install")
    with monkeypatch.context() as patch:
        patch.setattr(trigger_cache, "PARSING_SECONDS", -1)
        assert held("npm install") is None
    assert held("npm install")


@pytest.mark.parametrize("damage", [b"", b"{", b"[]\n", b'{"size": 0}\n', b"900\ncut short"])
def test_a_damaged_cache_is_made_anew(aim, held, vault, warm_cache, damage):
    aim("run:npm install")
    warm_cache()
    [file] = stores.TRIGGER_CACHE.path(Vault(vault, "personal")).iterdir()
    file.write_bytes(damage)
    assert held("npm install")


def test_pointers_are_in_our_cache_folder():
    assert os.path.dirname(cache.pointers_folder()) == str(app_dirs.cache_home())


def test_forget_reaches_the_cache_the_counts_and_the_marks(aim, held, memory, files_with):
    path = aim("run:zanzibar", name="quetzal", guidance="Never zanzibar.")
    memory.commit()
    assert held("zanzibar")
    memory.forget(path=path, yes=True)
    assert files_with("zanzibar") == []
    assert files_with("quetzal") == []


def test_of_parallel_calls_only_one_is_held(aim, shop):
    aim("run:npm install")
    started = [start_hook("before-tool", shop, tool_input={"command": "npm install"}) for _ in range(6)]
    for process, payload in started:
        process.stdin.write(payload)
        process.stdin.close()
    printed = [process.stdout.read() for process, _ in started]
    assert [process.wait() for process, _ in started] == [0] * 6
    assert [b'"deny"' in answer for answer in printed if answer] == [True]


def test_a_call_that_went_well_loads_next_to_nothing_afterwards(aim, shop, warm_cache):
    aim("error:EACCES")
    warm_cache()
    call = {"tool_input": {"command": "npm test"}, "tool_response": {"stdout": "3 passed, 0 errors"}}
    process, payload = start_hook("after-tool", shop, MEMORY_WITH_IMPORT_TIMES, **call)
    printed, timings = process.communicate(payload)
    loaded = imported_modules(timings)
    assert "vault_tools.learning.recurring_errors" in loaded
    assert not loaded & {"json", "typing", "pathlib", "dataclasses", "hashlib", "shutil", "tree_sitter"}
    assert printed == b""


def test_an_error_is_found_in_the_middle_of_eight_megabytes(aim, shop):
    aim("error:EACCES")
    half = "line\n" * 850_000
    process, payload = start_hook(
        "after-tool", shop, tool_input={"command": "make"}, error=f"{half}EACCES{half}"
    )
    assert b"Mind lesson." in process.communicate(payload)[0]


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("npm test", {"re", "json", "typing", "pathlib", "tree_sitter", "dataclasses", "hashlib"}),
        ("npm install", {"dataclasses"}),
    ],
)
def test_a_hook_loads_no_model_index_or_git_library(aim, shop, warm_cache, command, unwanted):
    aim("run:npm install", "edit:*.py")
    warm_cache()
    process, payload = start_hook(
        "before-tool", shop, MEMORY_WITH_IMPORT_TIMES, tool_input={"command": command}
    )
    printed, timings = process.communicate(payload)
    loaded = imported_modules(timings)
    assert "vault_tools.triggers.firing" in loaded
    assert not loaded & {"numpy", "whoosh", "pygit2", "yaml", "platformdirs", "pathspec", *unwanted}
    assert bool(printed) is (command == "npm install")
