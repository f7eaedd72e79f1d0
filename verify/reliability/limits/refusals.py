"""For each stated limit, input far above it and the words that must answer it."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from vault_tools.exchange import encrypted_pack
from verify.reliability.limits import capped
from verify.reliability.limits.capped import SLUG, VAULT, Caps, Ran

CAPS = Caps(megabytes=512, cpu_seconds=20)
ENDLESS = "/dev/zero"

Prepare = Callable[[Path], None]


class Case(NamedTuple):
    """`code` is 0 where the command passes over the input and goes on."""

    arguments: tuple[str, ...]
    code: int
    said: str
    prepare: tuple[Prepare, ...] = ()
    stdin: str = os.devnull

    def run(self, home: Path) -> Ran:
        for prepare in self.prepare:
            prepare(home)
        return capped.run(home, self.arguments, CAPS, self.stdin)

    def fault(self, ran: Ran) -> str | None:
        if ran.code == self.code and self.said in ran.output and len(ran.output) < 120_000:
            return None
        return f"exit {ran.code} and {len(ran.output):,} characters: {ran.output[:400]}"


def text(path: str, unit: str, times: int = 1, before: str = "", after: str = "") -> Prepare:
    return lambda home: capped.write(home, path, before + unit * times + after)


def hollow(path: str, start: str = "", size: int = 10**10) -> Prepare:
    """A file that is mostly zeros, and so takes no room on the disk."""

    def prepare(home: Path) -> None:
        capped.write(home, path, start)
        os.truncate(home / path, size)

    return prepare


def many(folder: str, name: str, count: int, content: str = "") -> Prepare:
    def prepare(home: Path) -> None:
        for number in range(count):
            capped.write(home, f"{folder}/{name.format(number)}", content)

    return prepare


def zip_bomb(path: str, members: int, megabytes: int) -> Prepare:
    def prepare(home: Path) -> None:
        with zipfile.ZipFile(home / path, "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(members):
                with archive.open(f"{number}.xml", "w") as member:
                    for _ in range(megabytes):
                        member.write(bytes(10**6))

    return prepare


def pack_bomb(home: Path) -> None:
    """Two gigabytes: after a full flush, a block of deflate can be repeated as it is."""
    compressor, header = (
        zlib.compressobj(),
        encrypted_pack.MAGIC + bytes([encrypted_pack.VERSION]) + bytes(28),
    )
    first, block = (compressor.compress(b" " * 10**6) + compressor.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    cipher = AESGCM(Scrypt(bytes(16), length=32, n=1 << 17, r=8, p=1).derive(b"word"))
    (home / "team.pack").write_bytes(header + cipher.encrypt(bytes(12), first + block * 2_000, header))


def with_history(home: Path) -> None:
    capped.run(home, ("remember", "A fact."), CAPS)


def endless_hook(home: Path) -> None:
    """A hook says nothing to its host. `status` tells why it gave no answer."""
    capped.run(home, ("hook", "prompt"), CAPS, ENDLESS)


def field(task: str, key: str, limit: int, unit: str = "a", **others: object) -> Case:
    """Through a task, since a command line cannot hold so much."""

    def prepare(home: Path) -> None:
        capped.write(home, "in", json.dumps({"type": task, "input": {**others, key: unit * 5_000_000}}))

    return Case(_TASK, 1, f"limit is {limit:,}", (prepare,))


def entry(unit: str, times: int = 1, before: str = "", after: str = "") -> tuple[Prepare, ...]:
    return (_SETTINGS, text(f"{VAULT}/global/a.md", unit, times, before, after))


def checked(check: str, said: str, *project: Prepare) -> Case:
    return Case(("check",), 0, said, (*entry(f"---\ncheck: {check}\n---\nA fact.\n"), *project))


def imported(prepare: Callable[[str], Prepare], name: str, code: int, said: str) -> Case:
    return Case(("import", name), code, said, (prepare(name),))


_TASK = ("task", "--task-file", "in")
_SETTINGS = text(f"{VAULT}/vault.yaml", "format: 1\n")
_HANDOFF = ("handoff", "write", "--content-file")
_FILE = "limit of 8,388,608 bytes"
_GAVE_UP = "not every test file could be searched"
_LAUGHS = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
_CHAT = '[{"mapping": {"a": {"parent": "'
_TURN = '{"type": "user", "message": {"content": "Hello"}}\n'
_PACK = ("import", "team.pack", "--password", "word")

CASES = {
    "endless --content-file -": Case((*_HANDOFF, "-"), 1, _FILE, stdin=ENDLESS),
    "endless --task-file -": Case(("task", "--task-file", "-"), 1, _FILE, stdin=ENDLESS),
    "endless observe -": Case(("observe", "-"), 1, _FILE, stdin=ENDLESS),
    "endless --password-file": Case(
        ("import", "team.pack", "--password-file", ENDLESS), 1, "binary", (text("team.pack", "a"),)
    ),
    "endless key file": Case(("restricted", "key", "import", ENDLESS), 1, "binary"),
    "10 GB receipt": Case(("forget", "--verify", "in"), 1, "receipt", (with_history, hollow("in"))),
    "endless hook input": Case(("status",), 0, "not a JSON object", (_SETTINGS, endless_hook)),
    "endless import": Case(("import", ENDLESS), 1, "not a regular file"),
    "10 GB --content-file": Case((*_HANDOFF, "in"), 1, _FILE, (hollow("in"),)),
    "MCP request": Case(("mcp",), 0, "limit of 16,777,216", (hollow("in", size=10**9),), "in"),
    "lesson's part": field("memory.capture", "guidance", 100_000, premise="a", why="b"),
    "fact": field("memory.remember", "text", 100_000),
    "handoff": field("handoff.write", "content", 100_000),
    "title": field("memory.remember", "title", 4_000, text="a"),
    "evidence": field("memory.remember", "evidence", 16_000, text="a"),
    "source": field("memory.remember", "source", 200, text="a"),
    "query": field("memory.search", "query", 10_000),
    "path": field("memory.history", "path", 4_096),
    "scratch note": field("memory.scratch", "text", 2_000),
    "conversation's id": field("memory.scratch", "conversation", 500),
    "checkpoint": field("memory.checkpoint", "turns", 1_048_576, conversation="a", idempotency_key="b"),
    "slug": Case(_TASK, 2, "64", (text("in", "a", 10**6, '{"type": "memory.status", "slug": "', '"}'),)),
    "events in a list": Case(("observe", "-"), 1, "10,000", (text("in", "{},", 10**6, "[", "{}]"),), "in"),
    "events in lines": Case(("observe", "-"), 1, "10,000", (text("in", "{\n", 4 * 10**6),), "in"),
    "deep task": Case(_TASK, 2, "not JSON", (text("in", "[", 8 * 10**6),)),
    "deep event": Case(("observe", "-"), 1, "not a JSON", (text("in", '{"a":', 10**6),), "in"),
    "long number": Case(_TASK, 2, "not JSON", (text("in", "1", 8 * 10**6),)),
    "10 GB note": Case(("doctor",), 1, "limit is 8,388,608", (_SETTINGS, hollow(f"{VAULT}/global/a.md"))),
    "10 GB vault.yaml": Case(("status",), 1, "limit is 8,388,608", (hollow(f"{VAULT}/vault.yaml"),)),
    "sections": Case(("doctor",), 1, "20,000 sections", entry("guidance: a\nwhy: b\n", 100_000)),
    "long front matter": Case(("doctor",), 1, "65,536", entry("a: b\n", 10**6, "---\n", "---\nBody")),
    "deep front matter": Case(("doctor",), 1, "nest", entry("[", 60_000, "---\na: ", "\n---\nBody")),
    "YAML bomb in a note": Case(("doctor",), 1, "32 YAML aliases", entry(_LAUGHS, 1, "---\n", "---\nBody")),
    "YAML bomb in vault.yaml": Case(
        ("remember", "A fact."), 1, "32 YAML aliases", (text(f"{VAULT}/vault.yaml", _LAUGHS),)
    ),
    "blank vault.yaml": Case(
        ("remember", "A fact."), 1, "65,536", (text(f"{VAULT}/vault.yaml", "\n", 8 * 10**6),)
    ),
    "one read": Case(
        ("read",), 0, '"omitted": 99,', (_SETTINGS, many(f"{VAULT}/global", "{}.md", 100, "a " * 10_000))
    ),
    "runaway --regex": Case(("search", "--regex", "(a|aa)+$"), 1, "too long", entry("a", 200, after="!")),
    "runaway --regex, long note": Case(
        ("search", "--regex", "(a|aa)+$"), 1, "too long", entry("a" * 200 + "! ", 20_000)
    ),
    "unrolled --regex": Case(("search", "--regex", "((a{999}){999}){999}"), 2, "repeats", entry("a")),
    "deep --regex": Case(("search", "--regex", "(" * 4_000 + ")" * 4_000), 2, "expression", entry("a")),
    "checked file": checked("file:a#b", "too large", hollow(f"{SLUG}/a")),
    "checked tests, files": checked("test:test_a", _GAVE_UP, many(SLUG, "test_{}.py", 10_000)),
    "checked tests, names": checked("test:test_a", _GAVE_UP, many(SLUG, "{}", 110_000)),
    "checked tests, bytes": checked(
        "test:test_a", _GAVE_UP, *(hollow(f"{SLUG}/test_{n}.py", "", 8 * 10**6) for n in range(999))
    ),
    "endless cmd: check": Case(
        ("run-checks", "--approve", "yes", "--timeout", "1"),
        0,
        "after 1",
        entry("---\ncheck: cmd:yes\n---\nA fact.\n"),
    ),
    "10 GB original": imported(hollow, "a.bin", 1, "limit is 100,000,000"),
    "10 GB Markdown": imported(hollow, "a.md", 1, "limit is 100,000,000"),
    "10 GB chat": imported(lambda name: hollow(name, _CHAT), "conversations.json", 1, "32,000,000"),
    "deep chat": imported(lambda name: text(name, "[", 10**7), "conversations.json", 1, "damaged"),
    "long transcript line": imported(lambda name: hollow(name, _TURN, 3 * 10**8), "a.jsonl", 0, "line 2"),
    "instruction file": imported(lambda name: text(name, "- a\n", 10**6), "CLAUDE.md", 1, "20,000"),
    "ZIP bomb": imported(lambda name: zip_bomb(name, 1, 200), "a.zip", 1, "far more than its size"),
    "ZIP bomb in pieces": imported(lambda name: zip_bomb(name, 25, 4), "a.zip", 0, "far more than its size"),
    "ZIP bomb as DOCX": imported(lambda name: zip_bomb(name, 1, 200), "a.docx", 1, "far more than its size"),
    "10 GB pack": Case(_PACK, 1, "limit", (hollow("team.pack", encrypted_pack.MAGIC.decode() + "\1"),)),
    "pack bomb": Case(_PACK, 1, "limit", (pack_bomb,)),
}
