"""Looks for what could be imported for one project on this machine. It only reads."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import formats, sources
from vault_tools.exchange.items import Item, Options
from vault_tools.exchange.readers import decisions, instruction_files, markdown_notes, transcripts
from vault_tools.exchange.sources import Source
from vault_tools.local.bindings import Checkout

# Keeps the walk of a large repository short.
_MAX_DEPTH = 8
_BUILD_FOLDERS = ("node_modules", "vendor", "target", "build", "dist", "venv", "site-packages")
_HIDDEN_FOLDERS_WITH_RULES = (".claude", ".cursor", ".github")


class Find(NamedTuple):
    """A path that holds so many `items` of one format, and the flags to import it with."""

    path: Path
    format: str
    items: int
    flags: tuple[str, ...] = ()


class _ClientFolders(NamedTuple):
    claude: Path
    codex: Path
    grok: Path


def discover(checkout: Checkout) -> Iterator[Find]:
    """Yield the project's rules and decisions, then the person's own rules, then the transcripts."""
    clients = _ClientFolders(
        claude=_client_folder("CLAUDE_CONFIG_DIR", ".claude"),
        codex=_client_folder("CODEX_HOME", ".codex"),
        grok=_client_folder("GROK_HOME", ".grok"),
    )
    for path in (*_paths_in_project(checkout.root), *_project_memory_folders(clients, checkout)):
        yield from _find_markdown(path, flags=())
    for path in _personal_rule_paths(clients):
        yield from _find_markdown(path, flags=("--global",))
    for client, folder in _transcript_folders(clients):
        count = _count_transcripts(client, folder, _project_roots(checkout))
        if count:
            yield Find(path=folder, format=client, items=count, flags=("--only-here",))


def _client_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def _project_roots(checkout: Checkout) -> tuple[Path, ...]:
    if checkout.root == checkout.home:
        return (checkout.root,)
    return (checkout.root, checkout.home)


def _paths_in_project(root: Path) -> Iterator[Path]:
    """Yield the instruction files, and the folders of rules or decision records, below `root`."""
    for walked, subfolders, file_names in os.walk(root):
        folder = Path(walked)
        for name in sorted(file_names):
            if instruction_files.NAMES.fullmatch(name):
                yield folder / name
        holds_rules = folder.name == "rules" and folder.parent.name.startswith(".")
        holds_decisions = folder != root and decisions.FOLDERS.fullmatch(folder.name)
        if holds_rules or holds_decisions:
            yield folder
        if len(folder.relative_to(root).parts) < _MAX_DEPTH:
            subfolders[:] = sorted(filter(_is_worth_entering, subfolders))
        else:
            subfolders.clear()


def _is_worth_entering(name: str) -> bool:
    if name.startswith("."):
        return name in _HIDDEN_FOLDERS_WITH_RULES
    return name not in _BUILD_FOLDERS


def _project_memory_folders(clients: _ClientFolders, checkout: Checkout) -> Iterator[Path]:
    """Yield the folders where Claude Code and Grok keep their own memory of this project."""
    for root in _project_roots(checkout):
        yield clients.claude / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / "memory"
    name_and_hash = re.compile(re.escape(checkout.home.name) + "-[0-9a-f]+", re.IGNORECASE)
    for folder in sorted(clients.grok.glob("memory*/**/")):
        if name_and_hash.fullmatch(folder.name):
            yield folder


def _personal_rule_paths(clients: _ClientFolders) -> list[Path]:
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


def _transcript_folders(clients: _ClientFolders) -> list[tuple[str, Path]]:
    return [
        ("claude-code", clients.claude / "projects"),
        ("grok", clients.grok / "sessions"),
        ("codex", clients.codex / "sessions"),
        ("codex", clients.codex / "archived_sessions"),
    ]


def _find_markdown(path: Path, flags: tuple[str, ...]) -> Iterator[Find]:
    """Yield one find for the rules at `path`, and one for its decision records, if it has any."""
    is_rules_folder = path.name == "rules"
    if is_rules_folder:
        flags += ("--format", "rules")
    counts = {"rules": 0, "adr": 0}
    for source in _list_files(path):
        with suppress(VaultError, OSError):
            if is_rules_folder and markdown_notes.recognises(source):
                format_name = "rules"
            else:
                format_name = formats.recognise(source)
            if format_name in counts:
                counts[format_name] += _count_items(source, format_name)
    for format_name, count in counts.items():
        if count:
            yield Find(path=path, format=format_name, items=count, flags=flags)


def _count_items(source: Source, format_name: str) -> int:
    return sum(isinstance(found, Item) for found in formats.FORMATS[format_name].read(source, Options()))


def _count_transcripts(client: str, folder: Path, roots: tuple[Path, ...]) -> int:
    """Return how many of the client's sessions in `folder` ran below one of `roots`."""
    files = _list_files(folder)
    side_files = transcripts.side_files(files)
    count = 0
    for source in files:
        if source.suffix != ".jsonl" or source.parts in side_files:
            continue
        with suppress(OSError):
            if transcripts.READERS[client].ran_in(source, roots):
                count += 1
    return count


def _list_files(path: Path) -> list[Source]:
    """Return the readable files at or below `path`."""
    real = Path(os.path.realpath(path))
    if real.is_dir():
        return [source for source in sources.list_folder(real) if isinstance(source, Source)]
    source = sources.file_at(path, (path.name,))
    return [source] if isinstance(source, Source) else []
