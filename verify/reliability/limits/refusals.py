"""For each stated limit, input far above it and the words that must answer it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vault_tools.exchange import encrypted_pack
from verify.reliability.limits import capped
from verify.reliability.limits.capped import SLUG, VAULT, Caps, Ran
from verify.reliability.limits.inputs import (
    GIGABYTE,
    MEGABYTE,
    Prepare,
    many,
    pack_bomb,
    sparse,
    text,
    zip_bomb,
)

CAPS = Caps(megabytes=512, cpu_seconds=20)

_MOST_OUTPUT_CHARS = 120_000
_FIELD_CHARS = 5_000_000
_ENDLESS = "/dev/zero"
_NOTE = f"{VAULT}/global/a.md"
_SETTINGS = f"{VAULT}/vault.yaml"
_TASK = ("task", "--task-file", "in")
_WRITE_SETTINGS = text(_SETTINGS, "format: 1\n")


class Case(NamedTuple):
    """A command, and how it must end. `code` is 0 where it passes over the input and goes on."""

    arguments: Sequence[str]
    said: str
    code: int = 1
    prepare: Sequence[Prepare] = ()
    stdin: str = os.devnull

    def run(self, home: Path) -> Ran:
        """Prepare an empty HOME, and run the command there."""
        for prepare in self.prepare:
            prepare(home)
        return capped.run(home, self.arguments, CAPS, self.stdin)

    def fault(self, ran: Ran) -> str | None:
        """Return how the command ended, if that is not as it must."""
        if ran.code == self.code and self.said in ran.output and len(ran.output) < _MOST_OUTPUT_CHARS:
            return None
        return f"exit {ran.code} and {len(ran.output):,} characters: {ran.output[: capped.SHOWN_CHARS]}"


def _remember_a_fact(home: Path) -> None:
    capped.run(home, ("remember", "A fact."), CAPS)


def _run_endless_hook(home: Path) -> None:
    """Give a hook endless input. It says nothing to its host, and `status` tells why it gave no answer."""
    capped.run(home, ("hook", "prompt"), CAPS, _ENDLESS)


def _field_case(task: str, field: str, limit: int, **others: str) -> Case:
    """Return the case of a field that is too long. It is a task, since a command line cannot hold so much."""

    def prepare(home: Path) -> None:
        capped.write(home, "in", json.dumps({"type": task, "input": {**others, field: "a" * _FIELD_CHARS}}))

    return Case(_TASK, f"limit is {limit:,}", prepare=[prepare])


def _task_case(task_file: Prepare, said: str) -> Case:
    return Case(_TASK, said, code=2, prepare=[task_file])


def _observe_case(events: Prepare, said: str) -> Case:
    return Case(("observe", "-"), said, prepare=[events], stdin="in")


def _note_case(note: Prepare, said: str) -> Case:
    return Case(("doctor",), said, prepare=[_WRITE_SETTINGS, note])


def _regex_case(pattern: str, note: Prepare, said: str, code: int = 1) -> Case:
    return Case(("search", "--regex", pattern), said, code, prepare=[_WRITE_SETTINGS, note])


def _check_case(check: str, said: str, *project_files: Prepare) -> Case:
    """Return the case of a note whose premise is checked against these files."""
    note = text(_NOTE, f"---\ncheck: {check}\n---\nA fact.\n")
    return Case(("check",), said, code=0, prepare=[_WRITE_SETTINGS, note, *project_files])


def _import_case(name: str, file: Prepare, said: str, code: int = 1) -> Case:
    return Case(("import", name), said, code, prepare=[file])


def _make_yaml_bomb() -> str:
    """Return YAML in which each of 12 lists holds the one before it 9 times."""
    lines = ["a0: &a0 x\n"]
    for level in range(1, 13):
        aliases = f"*a{level - 1}, " * 9
        lines.append(f"a{level}: &a{level} [{aliases}]\n")
    return "".join(lines)


_HANDOFF = ("handoff", "write", "--content-file")
_REMEMBER = ("remember", "A fact.")
_IMPORT_PACK = ("import", "team.pack", "--password", "word")
_FILE_LIMIT = "limit of 8,388,608 bytes"
_GAVE_UP = "not every test file could be searched"
_EXPANDS = "far more than its size"
_YAML_BOMB = _make_yaml_bomb()
_RUNAWAY = "(a|aa)+$"
_CHATS = "conversations.json"
_CHAT_START = '[{"mapping": {"a": {"parent": "'
_TURN = '{"type": "user", "message": {"content": "Hello"}}\n'
_PACK_START = encrypted_pack.MAGIC.decode() + "\1"

CASES = {
    # Files and streams that a command is given.
    "endless --content-file -": Case((*_HANDOFF, "-"), _FILE_LIMIT, stdin=_ENDLESS),
    "endless --task-file -": Case(("task", "--task-file", "-"), _FILE_LIMIT, stdin=_ENDLESS),
    "endless observe -": Case(("observe", "-"), _FILE_LIMIT, stdin=_ENDLESS),
    "endless --password-file": Case(
        ("import", "team.pack", "--password-file", _ENDLESS), "binary", prepare=[text("team.pack", "a")]
    ),
    "endless key file": Case(("restricted", "key", "import", _ENDLESS), "binary"),
    "10 GB receipt": Case(("forget", "--verify", "in"), "receipt", prepare=[_remember_a_fact, sparse("in")]),
    "endless hook input": Case(
        ("status",), "not a JSON object", code=0, prepare=[_WRITE_SETTINGS, _run_endless_hook]
    ),
    "endless import": Case(("import", _ENDLESS), "not a regular file"),
    "10 GB --content-file": Case((*_HANDOFF, "in"), _FILE_LIMIT, prepare=[sparse("in")]),
    "MCP request": Case(
        ("mcp",), "limit of 16,777,216", code=0, prepare=[sparse("in", size=GIGABYTE)], stdin="in"
    ),
    # Fields of a request, and its JSON.
    "lesson's part": _field_case("memory.capture", "guidance", 100_000, premise="a", why="b"),
    "fact": _field_case("memory.remember", "text", 100_000),
    "handoff": _field_case("handoff.write", "content", 100_000),
    "title": _field_case("memory.remember", "title", 4_000, text="a"),
    "evidence": _field_case("memory.remember", "evidence", 16_000, text="a"),
    "source": _field_case("memory.remember", "source", 200, text="a"),
    "query": _field_case("memory.search", "query", 10_000),
    "path": _field_case("memory.history", "path", 4_096),
    "scratch note": _field_case("memory.scratch", "text", 2_000),
    "conversation's id": _field_case("memory.scratch", "conversation", 500),
    "checkpoint": _field_case("memory.checkpoint", "turns", 1_048_576, conversation="a", idempotency_key="b"),
    "slug": _task_case(
        text("in", "a", 10**6, before='{"type": "memory.status", "slug": "', after='"}'), "64"
    ),
    "events in a list": _observe_case(text("in", "{},", 10**6, before="[", after="{}]"), "10,000"),
    "events in lines": _observe_case(text("in", "{\n", 4 * 10**6), "10,000"),
    "deep task": _task_case(text("in", "[", 8 * 10**6), "not JSON"),
    "deep event": _observe_case(text("in", '{"a":', 10**6), "not a JSON"),
    "long number": _task_case(text("in", "1", 8 * 10**6), "not JSON"),
    # Files in the vault.
    "10 GB note": _note_case(sparse(_NOTE), "limit is 8,388,608"),
    "10 GB vault.yaml": Case(("status",), "limit is 8,388,608", prepare=[sparse(_SETTINGS)]),
    "sections": _note_case(text(_NOTE, "guidance: a\nwhy: b\n", 100_000), "20,000 sections"),
    "long front matter": _note_case(
        text(_NOTE, "a: b\n", 10**6, before="---\n", after="---\nBody"), "65,536"
    ),
    "deep front matter": _note_case(text(_NOTE, "[", 60_000, before="---\na: ", after="\n---\nBody"), "nest"),
    "YAML bomb in a note": _note_case(text(_NOTE, f"---\n{_YAML_BOMB}---\nBody"), "32 YAML aliases"),
    "YAML bomb in vault.yaml": Case(_REMEMBER, "32 YAML aliases", prepare=[text(_SETTINGS, _YAML_BOMB)]),
    "blank vault.yaml": Case(_REMEMBER, "65,536", prepare=[text(_SETTINGS, "\n", 8 * 10**6)]),
    "one read": Case(
        ("read",),
        '"omitted": 99,',
        code=0,
        prepare=[_WRITE_SETTINGS, many(VAULT + "/global/{}.md", 100, "a " * 10_000)],
    ),
    # Patterns, and checks of a premise.
    "runaway --regex": _regex_case(_RUNAWAY, text(_NOTE, "a", 200, after="!"), "too long"),
    "runaway --regex, long note": _regex_case(_RUNAWAY, text(_NOTE, "a" * 200 + "! ", 20_000), "too long"),
    "unrolled --regex": _regex_case("((a{999}){999}){999}", text(_NOTE, "a"), "repeats", code=2),
    "deep --regex": _regex_case("(" * 4_000 + ")" * 4_000, text(_NOTE, "a"), "expression", code=2),
    "checked file": _check_case("file:a#b", "too large", sparse(f"{SLUG}/a")),
    "checked tests, files": _check_case("test:test_a", _GAVE_UP, many(SLUG + "/test_{}.py", 10_000)),
    "checked tests, names": _check_case("test:test_a", _GAVE_UP, many(SLUG + "/{}", 110_000)),
    "checked tests, bytes": _check_case(
        "test:test_a",
        _GAVE_UP,
        *(sparse(f"{SLUG}/test_{number}.py", size=8 * MEGABYTE) for number in range(999)),
    ),
    "endless cmd: check": Case(
        ("run-checks", "--approve", "yes", "--timeout", "1"),
        "after 1",
        code=0,
        prepare=[_WRITE_SETTINGS, text(_NOTE, "---\ncheck: cmd:yes\n---\nA fact.\n")],
    ),
    # Imports.
    "10 GB original": _import_case("a.bin", sparse("a.bin"), "limit is 100,000,000"),
    "10 GB Markdown": _import_case("a.md", sparse("a.md"), "limit is 100,000,000"),
    "10 GB chat": _import_case(_CHATS, sparse(_CHATS, _CHAT_START), "32,000,000"),
    "deep chat": _import_case(_CHATS, text(_CHATS, "[", 10**7), "damaged"),
    "long transcript line": _import_case(
        "a.jsonl", sparse("a.jsonl", _TURN, size=300 * MEGABYTE), "line 2", code=0
    ),
    "instruction file": _import_case("CLAUDE.md", text("CLAUDE.md", "- a\n", 10**6), "20,000"),
    "ZIP bomb": _import_case("a.zip", zip_bomb("a.zip", members=1, megabytes=200), _EXPANDS),
    "ZIP bomb in pieces": _import_case("a.zip", zip_bomb("a.zip", members=25, megabytes=4), _EXPANDS, code=0),
    "ZIP bomb as DOCX": _import_case("a.docx", zip_bomb("a.docx", members=1, megabytes=200), _EXPANDS),
    "10 GB pack": Case(_IMPORT_PACK, "limit", prepare=[sparse("team.pack", _PACK_START)]),
    "pack bomb": Case(_IMPORT_PACK, "limit", prepare=[pack_bomb("team.pack", "word", megabytes=2_000)]),
}
