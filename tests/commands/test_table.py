"""Rules that hold for every row, so that a new command is covered as soon as it is added."""

import dataclasses
import itertools
import json
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vault_tools import Memory, VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.table import COMMANDS, SPELLINGS
from vault_tools.core import requests, results
from vault_tools.core.caller import Caller, Scope
from vault_tools.frontends.cli.parsers import parser_for

LEVELS = {
    "R": "search,read,index,list,context,log search,handoff read,handoff list,inbox,check,status,stats,"
    "activity,doctor,conflicts,triggers,prefs,history,diff,loop suggest-policies",
    "A": "propose,log write,handoff write,handoff clear,scratch,observe,checkpoint,learn,reflect prepare,"
    "reflect apply,curate,create,loop reflect,loop generate-candidate,reflection record",
}
# These exist to show what recall may not: candidates, and withheld files by name.
NOT_RECALL = {"inbox", "doctor"}
# What a command needs in order to succeed, where any text will not do.
FITTING_VALUES = {
    "diff": {"a": "1"},
    "propose": {"text": "An idea."},
    "observe": {"events": {"tool": "rg", "exit_code": 0, "user_action": "accept"}},
    "checkpoint": {"turns": [{"role": "user", "text": "Ship it."}]},
    "reflect apply": {"answer": {"candidates": []}},
    "loop reflect": {
        "task": "Build",
        "result": "Out of disk",
        "outcome": "fail",
        "root_cause": "No disk",
        "next_change": "Prune",
    },
}
MAINTENANCE_FLAGS = {"hidden", "rebuild"}
# `status` says how many candidates wait and where history stands; `prefs` shows the pending preferences.
NOT_RECALLED_FIELDS = {"status": {"candidates", "commit", "uncommitted"}, "prefs": {"pending"}}
WORDS = st.lists(
    st.sampled_from(["always", "never", "walrus", "squash", "commits", "备份"]), min_size=2, max_size=5
)
HIDING = {
    "candidate": ("inbox/{}.md", "candidate_target: global/x.md"),
    "restricted": ("global/{}.md", "confidentiality: restricted"),
    "doubtful": ("projects/shop/{}.md", "valid_until: 03/04/2999"),
    "expired": ("projects/shop/{}.md", "valid_until: 2020-01-01"),
    "future": ("global/{}.md", "valid_from: 2999-01-01"),
    "expired preference": ("projects/shop/preferences/style.md", "valid_until: 2020-01-01"),
    "expired decision": ("logs/shop/{}.md", "valid_until: 2020-01-01"),
    "restricted handoff": ("handoffs/shop/handoff.md", "confidentiality: restricted"),
    "other project": ("projects/blog/{}.md", "tags: x"),
    "other project's decision": ("logs/blog/{}.md", "tags: x"),
    "other workspace": ("../memory-work/global/{}.md", "tags: x"),
}


def test_every_command_has_its_expected_level():
    for spelling, command in SPELLINGS.items():
        expected = next((level for level, names in LEVELS.items() if spelling in names.split(",")), "P")
        assert command.level == expected, spelling


def test_no_permission_prefix_covers_a_higher_level():
    for (one, first), (other, second) in itertools.permutations(SPELLINGS.items(), 2):
        if other.startswith(f"{one} "):
            assert (first.level == "P") == (second.level == "P"), (one, other)


def test_no_flag_raises_a_level():
    for command in COMMANDS.values():
        names = {parameter.name for parameter in requests.parameters(command.request_type())}
        if command.level != "P":
            assert not names & {"allow_secret", "approve", "yes", "force", "vault"}, command.name
            assert command.strict == "runs"


def test_every_row_has_help_and_a_view():
    for command in COMMANDS.values():
        if "cli" in command.frontends:
            assert command.summary in " ".join(parser_for(command).format_help().split())
            assert command.result_type().blocks is not results.Result.blocks
        assert command.result_type().__dataclass_params__.frozen


def calls(command, names):
    """Return requests that between them use each switch of the command, and name each of these entries."""
    parameters = {parameter.name: parameter for parameter in requests.parameters(command.request_type())}
    required = {name: "walrus squash 备份" for name, parameter in parameters.items() if parameter.required}
    if "query" in parameters:
        required["query"] = ["walrus", "squash", "备份"]
    required |= FITTING_VALUES.get(command.name, {})

    switches = [{}]
    for name, parameter in parameters.items():
        if parameter.kind is bool and name not in MAINTENANCE_FLAGS:
            switches.append({name: True})

    entries = []
    if "path" not in required:
        entries.append({})
    if "path" in parameters:
        entries += [{"path": name} for name in names]
    if "at" in parameters:
        entries += [{"path": name, "at": "1"} for name in names]
    return [required | switch | entry for switch in switches for entry in entries]


def call(command, values, shop):
    frontend = "cli" if "cli" in command.frontends else "task"
    return dispatch(command.name, values, Scope(pwd=str(shop), slug="shop"), Caller(frontend, frontend))


def outcome(command, values, shop):
    """Return the result as JSON, or the parts of the error."""
    try:
        result = dataclasses.asdict(call(command, values, shop))
    except VaultError as error:
        return error.code, error.message, error.hint
    exempt = NOT_RECALLED_FIELDS.get(command.name, ())
    return json.dumps({key: value for key, value in result.items() if key not in exempt})


def test_reads_and_additions_run_nothing_and_leave_guidance_alone(
    memory, shop, home, vault, git, lesson, monkeypatch
):
    written = memory.capture(**lesson, check="cmd:echo")
    before = {path for path in home.rglob("*") if path.is_file()}
    tree = git(vault, "ls-tree", "HEAD", "global", "projects", "vault.yaml")
    commands = [row for row in COMMANDS.values() if row.level != "P"]
    escapes = []
    refused = {}
    with monkeypatch.context() as patch:
        for owner, name in ((subprocess, "Popen"), (os, "system"), (socket.socket, "connect")):
            patch.setattr(owner, name, lambda *arguments, **keywords: escapes.append(arguments))
        for command in commands:
            for values in calls(command, [written.path]):
                head = memory.status().commit
                try:
                    call(command, values, shop)
                except VaultError as error:
                    refused[command.name] = error.message
                if command.level != "A":
                    assert memory.status().commit == head, command.name
    assert refused == {}
    assert escapes == []
    assert git(vault, "ls-tree", "HEAD", "global", "projects", "vault.yaml") == tree
    assert git(vault, "status", "-s") == ""
    ours = [vault, *(path for path in home.rglob("agent-memory") if path.is_dir())]
    new_files = [path for path in set(home.rglob("*")) - before if path.is_file()]
    assert all(any(map(path.is_relative_to, ours)) for path in new_files)


@pytest.mark.parametrize("with_model", [False, True], ids=["keywords", "hybrid"])
@settings(
    max_examples=4, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(
    shown=st.lists(
        st.tuples(st.sampled_from(["global", "projects/shop", "logs/shop"]), WORDS), min_size=1, max_size=4
    ),
    hidden=st.fixed_dictionaries(dict.fromkeys(HIDING, WORDS)),
)
def test_recall_is_the_same_with_and_without_hidden_entries(shop, git, model, with_model, shown, hidden):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", folder)
        patch.setenv("AGENT_MEMORY_MODEL", str(model) if with_model else "none")
        vault = Path(folder, ".agents", "memory")
        Memory(pwd=shop, slug="shop").remember("A walrus.", key="style", global_=True)
        Memory().workspace_add("work", under=Path(folder, "work"))

        def write_entry(path, fields, words):
            (vault / path).parent.mkdir(parents=True, exist_ok=True)
            head = f"id: {Path(path).stem}\ncreated: 2025-01-01\npinned: true\ncheck: file:gone\n{fields}"
            (vault / path).write_text(f"---\n{head}\n---\n{' '.join(words)}", encoding="utf-8")

        def recall(everywhere):
            rows = [row for row in COMMANDS.values() if row.level == "R" and row.name not in NOT_RECALL]
            asked = [
                (row, values)
                for row in rows
                for values in calls(row, names)
                if values.get("all", False) == everywhere
            ]
            return [(row.name, values, outcome(row, values, shop)) for row, values in asked]

        def commit():
            git(vault, "add", "-A")
            git(vault, "commit", "-qm", "By hand")

        for number, (place, words) in enumerate(shown):
            write_entry(f"{place}/shown{number}.md", "tags: x", words)
        commit()
        hidden_paths = {
            kind: path.format(f"hidden{number}") for number, (kind, (path, _)) in enumerate(HIDING.items())
        }
        names = [*hidden_paths.values(), "hidden1", "hidden3", "hidden8", "style", f"{shown[0][0]}/shown0.md"]
        before = recall(everywhere=False)
        before_everywhere = recall(everywhere=True)
        answered = {name for name, _, result in before if isinstance(result, str)}
        assert answered == {name for name, _, _ in before}
        assert any("shown0" in str(result) and name == "index" for name, _, result in before)
        for other_projects in (False, True):
            for kind, words in hidden.items():
                if kind.startswith("other project") == other_projects:
                    write_entry(hidden_paths[kind], HIDING[kind][1], words)
            commit()
            if not other_projects:
                assert recall(everywhere=True) == before_everywhere
            assert recall(everywhere=False) == before
