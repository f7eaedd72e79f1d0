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

_DEPTH = 8
_BUILT = ("node_modules", "vendor", "target", "build", "dist", "venv", "site-packages")


class Find(NamedTuple):
    path: Path
    format: str
    items: int
    flags: tuple[str, ...] = ()


def discover(checkout: Checkout) -> Iterator[Find]:
    roots = tuple(dict.fromkeys((checkout.root, checkout.home)))
    claude, codex, grok = (
        Path(os.environ.get(variable) or Path.home() / name)
        for variable, name in (
            ("CLAUDE_CONFIG_DIR", ".claude"),
            ("CODEX_HOME", ".codex"),
            ("GROK_HOME", ".grok"),
        )
    )
    own = [claude / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) for root in roots]
    named = re.compile(re.escape(checkout.home.name) + "-[0-9a-f]+", re.IGNORECASE)
    grok_memory = [folder for folder in sorted(grok.glob("memory*/**/")) if named.fullmatch(folder.name)]
    personal = [
        *(claude / name for name in ("CLAUDE.md", "rules")),
        *(codex / name for name in ("AGENTS.md", "AGENTS.override.md", "memories")),
        *(grok / name for name in ("AGENTS.md", "rules", "memory/MEMORY.md", "memory-v2/global")),
    ]
    for path in (*_in_project(checkout.root), *(folder / "memory" for folder in own), *grok_memory):
        yield from _markdown(path, ())
    for path in personal:
        yield from _markdown(path, ("--global",))
    homes = [("claude-code", claude / "projects"), ("grok", grok / "sessions")]
    for name, folder in (*homes, ("codex", codex / "sessions"), ("codex", codex / "archived_sessions")):
        files = _files(folder)
        noise = transcripts.accessories(files)
        if count := sum(_ran_here(name, file, roots) for file in files if file.parts not in noise):
            yield Find(folder, name, count, ("--only-here",))


def _in_project(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        here = Path(folder)
        yield from (here / name for name in sorted(names) if instruction_files.NAMES.fullmatch(name))
        is_rules = here.name == "rules" and here.parent.name.startswith(".")
        if is_rules or (decisions.FOLDERS.fullmatch(here.name) and here != root):
            yield here
        kept = (
            n for n in inner if n not in _BUILT and (n[0] != "." or n in (".claude", ".cursor", ".github"))
        )
        inner[:] = sorted(kept) if len(here.relative_to(root).parts) < _DEPTH else []


def _markdown(path: Path, flags: tuple[str, ...]) -> Iterator[Find]:
    flags += ("--format", "rules") * (path.name == "rules")
    counts = dict.fromkeys(("rules", "adr"), 0)
    for source in _files(path):
        with suppress(VaultError, OSError):
            name = (
                "rules"
                if path.name == "rules" and markdown_notes.recognises(source)
                else formats.recognise(source)
            )
            if name in counts:
                counts[name] += sum(
                    isinstance(f, Item) for f in formats.FORMATS[name].read(source, Options())
                )
    yield from (Find(path, name, count, flags) for name, count in counts.items() if count)


def _files(path: Path) -> list[Source]:
    real = Path(os.path.realpath(path))
    listed = sources.in_folder(real, Path()) if real.is_dir() else [sources.file_at(path, (path.name,))]
    return [source for source in listed if isinstance(source, Source)]


def _ran_here(client: str, source: Source, roots: tuple[Path, ...]) -> bool:
    with suppress(OSError):
        return source.suffix == ".jsonl" and transcripts.ran_in(
            transcripts.CLIENTS[client].opening(source), roots
        )
    return False
