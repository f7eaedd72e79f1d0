"""Rules that hold for every row, so that a new operation is covered as soon as it is added."""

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
from vault_tools.frontends.cli import arguments

DESIGNED = {
    "R": "search,read,index,list,context,log search,handoff read,handoff list,inbox,check,status,stats,"
    "doctor,conflicts,prefs,history,diff,loop suggest-policies",
    "A": "propose,log write,handoff write,handoff clear,scratch,observe,checkpoint,learn,reflect prepare,"
    "reflect apply,curate,create,loop reflect,loop generate-candidate,reflection record",
}
# These exist to show what recall may not: candidates, and withheld files by name.
NOT_RECALL = {"inbox", "doctor"}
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


def test_levels_are_the_designs():
    for spelling, operation in SPELLINGS.items():
        designed = next((level for level, names in DESIGNED.items() if spelling in names.split(",")), "P")
        assert operation.level == designed, spelling


def test_no_permission_prefix_covers_a_higher_level():
    for (one, first), (other, second) in itertools.permutations(SPELLINGS.items(), 2):
        if other.startswith(f"{one} "):
            assert (first.level == "P") == (second.level == "P"), (one, other)


def test_no_flag_raises_a_level():
    for operation in COMMANDS.values():
        names = {parameter.name for parameter in requests.parameters(operation.request_type())}
        if operation.level != "P":
            assert not names & {"allow_secret", "approve", "yes", "force", "vault"}, operation.name
            assert operation.strict == "runs"


def test_every_row_has_help_and_a_view():
    for operation in COMMANDS.values():
        if "cli" in operation.frontends:
            assert operation.summary in " ".join(arguments.parser_for(operation).format_help().split())
            assert operation.result_type().blocks is not results.Result.blocks
        assert operation.result_type().__dataclass_params__.frozen


def calls(operation, names):
    """Requests that between them use each switch of the operation, and name each of these entries."""
    parameters = requests.parameters(operation.request_type())
    required = {
        p.name: "1" if p.name in ("a", "version") else "walrus squash 备份" for p in parameters if p.required
    }
    required |= {"query": ["walrus", "squash", "备份"]} if any(p.name == "query" for p in parameters) else {}
    switches = [{p.name: True} for p in parameters if p.kind is bool and p.name not in MAINTENANCE_FLAGS]
    switches += [{"at": "1"}] * any(p.name == "at" for p in parameters)
    named = [{"path": name} for name in names if any(p.name == "path" for p in parameters)]
    return [required | switch | name for switch in [{}, *switches] for name in [{}, *named]]


def outcome(operation, values, shop):
    try:
        result = dataclasses.asdict(
            dispatch(operation.name, values, Scope(pwd=str(shop), slug="shop"), Caller("cli", "cli"))
        )
    except VaultError as error:
        return error.code, error.message, error.hint
    exempt = NOT_RECALLED_FIELDS.get(operation.name, ())
    return json.dumps({key: value for key, value in result.items() if key not in exempt})


def test_reads_and_additions_run_nothing_and_leave_guidance_alone(
    memory, shop, home, vault, git, lesson, monkeypatch
):
    written = memory.capture(**lesson, check="cmd:echo")
    ours = [vault, *(path for path in home.rglob("agent-memory") if path.is_dir())]
    before = {path for path in home.rglob("*") if path.is_file()}
    tree = git(vault, "ls-tree", "HEAD", "global", "projects", "vault.yaml")
    escapes, done = [], set()
    with monkeypatch.context() as patch:
        for owner, name in ((subprocess, "Popen"), (os, "system"), (socket.socket, "connect")):
            patch.setattr(owner, name, lambda *arguments, **keywords: escapes.append(arguments))
        for operation in (row for row in COMMANDS.values() if row.level != "P" and "cli" in row.frontends):
            extra = {"text": "An idea."} if operation.name == "propose" else {}
            for values in calls(operation, [written.path]):
                head = memory.status().commit
                if isinstance(outcome(operation, values | extra, shop), str):
                    done.add(operation.name)
                assert operation.level == "A" or memory.status().commit == head, operation.name
    assert done >= {
        "search",
        "read",
        "diff",
        "propose",
        "log write",
        "handoff write",
        "handoff clear",
        "doctor",
    }
    assert escapes == []
    assert (
        git(vault, "ls-tree", "HEAD", "global", "projects", "vault.yaml"),
        git(vault, "status", "-s"),
    ) == (tree, "")
    ours += [path for path in home.rglob("agent-memory") if path.is_dir()]
    assert all(
        any(map(path.is_relative_to, ours)) for path in set(home.rglob("*")) - before if path.is_file()
    )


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

        def plant(path, fields, words):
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
            plant(f"{place}/shown{number}.md", "tags: x", words)
        commit()
        planted = {
            kind: path.format(f"hidden{number}") for number, (kind, (path, _)) in enumerate(HIDING.items())
        }
        names = [*planted.values(), "hidden1", "hidden3", "hidden8", "style", f"{shown[0][0]}/shown0.md"]
        before, before_everywhere = recall(False), recall(True)
        assert any("shown0" in str(result) and name == "index" for name, _, result in before)
        for other_projects in (False, True):
            for kind, words in hidden.items():
                if kind.startswith("other project") == other_projects:
                    plant(planted[kind], HIDING[kind][1], words)
            commit()
            assert other_projects or recall(True) == before_everywhere
            assert recall(False) == before
