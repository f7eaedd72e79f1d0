"""Looks for what could be imported for one project on this machine. It only reads."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import formats, sources
from vault_tools.exchange.client_folders import ClientFolders, find_client_folders
from vault_tools.exchange.items import Item, Options
from vault_tools.exchange.readers import (
    decisions,
    instruction_files,
    markdown_notes,
    memory_core,
    transcripts,
)
from vault_tools.exchange.sources import Source
from vault_tools.local import bindings
from vault_tools.local.bindings import Checkout
from vault_tools.vault.format import front_matter

# Keeps the walk of a large repository short.
_MAX_DEPTH = 8
_BUILD_FOLDERS = ("node_modules", "vendor", "target", "build", "dist", "venv", "site-packages")
_HIDDEN_FOLDERS_WITH_RULES = (".claude", ".cursor", ".github", ".grok", ".clinerules")
_RULE_FOLDERS = ("*/.*/rules", "*/.clinerules", "*/.github/instructions", "*/.claude/memory")
# Where other tools have an agent keep its notes on a project.
_NOTE_FOLDERS = (".serena/memories", "memory-bank")


class Find(NamedTuple):
    """A path that holds so many `items` of one format, and how it has to be imported."""

    path: Path
    format: str
    items: int
    # Whether the format has to be named, since the files do not show it.
    is_forced: bool = False
    is_global: bool = False
    only_here: bool = False

    @property
    def flags(self) -> list[str]:
        """The options of `memory import` that say the same."""
        flags = []
        if self.is_global:
            flags.append("--global")
        if self.is_forced:
            flags += ["--format", self.format]
        if self.only_here:
            flags.append("--only-here")
        return flags


def discover(checkout: Checkout, slug: str) -> Iterator[Find]:
    """Yield each source once. A new kind of source is one more function in this list."""
    clients = find_client_folders()
    yield from _find_rules_and_decisions(clients, checkout)
    yield from _find_note_folders(checkout)
    yield from _find_memory_core_folders(slug)
    yield from _find_transcripts(clients, checkout)


def _find_rules_and_decisions(clients: ClientFolders, checkout: Checkout) -> Iterator[Find]:
    """Yield the project's, and then the person's own. A file that only repeats earlier ones is left out."""
    seen: set[str] = set()
    for path in (*_walk_project(checkout.root), *_list_memory_folders(clients, checkout)):
        yield from _find_markdown(path, seen)
    for path in _list_personal_rule_paths(clients):
        yield from (find._replace(is_global=True) for find in _find_markdown(path, seen))


def _find_note_folders(checkout: Checkout) -> Iterator[Find]:
    for name in _NOTE_FOLDERS:
        folder = checkout.root / name
        count = sum(map(markdown_notes.recognises, _list_files(folder)))
        if count:
            yield Find(path=folder, format="notes", items=count)


def _find_memory_core_folders(slug: str) -> Iterator[Find]:
    for folder in memory_core.find_folders():
        if folder.slug == slug:
            yield Find(path=folder.path, format="memory-core", items=len(folder.files))


def _find_transcripts(clients: ClientFolders, checkout: Checkout) -> Iterator[Find]:
    roots = bindings.work_trees(checkout)
    for client, folder in _list_transcript_folders(clients):
        count = _count_transcripts(client, folder, roots)
        if count:
            yield Find(path=folder, format=client, items=count, only_here=True)


def _walk_project(root: Path) -> Iterator[Path]:
    """Yield the instruction files, and the folders of rules or decision records, below `root`."""
    for walked, subfolders, file_names in os.walk(root):
        folder = Path(walked)
        for name in sorted(file_names):
            if instruction_files.is_instruction_name(name, is_at_root=folder == root):
                yield folder / name
        holds_decisions = folder != root and decisions.FOLDERS.fullmatch(folder.name)
        if _is_rules_folder(folder) or holds_decisions:
            yield folder
        if len(folder.relative_to(root).parts) < _MAX_DEPTH:
            subfolders[:] = [name for name in sorted(subfolders) if _is_worth_entering(folder / name)]
        else:
            subfolders.clear()


def _is_rules_folder(folder: Path) -> bool:
    return any(map(folder.match, _RULE_FOLDERS))


def _is_worth_entering(folder: Path) -> bool:
    if os.path.exists(folder / ".git"):
        # Another repository, or a worktree that repeats this one.
        return False
    if folder.name.startswith("."):
        return folder.name in _HIDDEN_FOLDERS_WITH_RULES
    return folder.name not in _BUILD_FOLDERS


def _list_memory_folders(clients: ClientFolders, checkout: Checkout) -> Iterator[Path]:
    """Yield the folders where Claude Code and Grok keep their own memory of this project."""
    for root in bindings.work_trees(checkout):
        yield clients.claude / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / "memory"
    name_and_hash = re.compile(re.escape(checkout.home.name) + "-[0-9a-f]+", re.IGNORECASE)
    for folder in sorted(clients.grok.glob("memory*/**/")):
        if name_and_hash.fullmatch(folder.name):
            yield folder


def _list_personal_rule_paths(clients: ClientFolders) -> list[Path]:
    return [
        clients.claude / "CLAUDE.md",
        clients.claude / "rules",
        clients.codex / "AGENTS.md",
        clients.codex / "AGENTS.override.md",
        clients.codex / "memories",
        clients.grok / "AGENTS.md",
        clients.grok / "rules",
        clients.grok / "memory/MEMORY.md",
        clients.grok / "memory-v2/global",
    ]


def _list_transcript_folders(clients: ClientFolders) -> list[tuple[str, Path]]:
    return [
        ("claude-code", clients.claude / "projects"),
        ("grok", clients.grok / "sessions"),
        ("codex", clients.codex / "sessions"),
        ("codex", clients.codex / "archived_sessions"),
    ]


def _find_markdown(path: Path, seen: set[str]) -> Iterator[Find]:
    """Yield one find for the new rules at `path`, and one for its decision records, if it has any."""
    is_forced = path.name == "rules"
    new_items: dict[str, list[Item]] = {"rules": [], "adr": []}
    for source in _list_files(path):
        with suppress(VaultError, OSError):
            if is_forced and markdown_notes.recognises(source):
                format_name = "rules"
            else:
                format_name = formats.recognise(source)
            if format_name in new_items:
                new_items[format_name] += _read_new_items(source, format_name, seen)
    for format_name, found in new_items.items():
        if found:
            count = sum(item.area != "imports" for item in found)
            yield Find(path=path, format=format_name, items=count, is_forced=is_forced)


def _read_new_items(source: Source, format_name: str, seen: set[str]) -> Iterator[Item]:
    """Yield the items whose words are not in `seen`, and add them to it."""
    for found in formats.FORMATS[format_name].read(source, Options()):
        if not isinstance(found, Item):
            continue
        words = _read_words(found)
        if words not in seen:
            seen.add(words)
            yield found


def _read_words(item: Item) -> str:
    """Return what an item says, in a form that is the same whichever file it came from."""
    if item.proposed:
        return item.identity
    return item.text[front_matter.read(item.text).body_start :]


def _count_transcripts(client: str, folder: Path, roots: tuple[Path, ...]) -> int:
    """Return how many of the client's sessions in `folder` ran below one of `roots`."""
    files = _list_files(folder)
    side_files = transcripts.find_side_files(files)
    reader = transcripts.READERS[client]
    count = 0
    for source in files:
        if source.suffix != ".jsonl" or source.parts in side_files:
            continue
        with suppress(OSError):
            start = reader.read_start(source)
            if start and start.ran_in(roots) and not start.is_subagent:
                count += 1
    return count


def _list_files(path: Path) -> list[Source]:
    """Return the readable files at or below `path`."""
    real = Path(os.path.realpath(path))
    if real.is_dir():
        return [source for source in sources.list_folder(real) if isinstance(source, Source)]
    source = sources.file_at(path, (path.name,))
    return [source] if isinstance(source, Source) else []
