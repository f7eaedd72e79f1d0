"""Follows the `@path` imports of an instruction file, inside its repository."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import sources
from vault_tools.exchange.items import Skipped
from vault_tools.exchange.readers import markdown_notes
from vault_tools.exchange.sources import Source
from vault_tools.local import bindings

# Claude Code stops here too.
_MAX_DEPTH = 5

_NOT_PROSE = re.compile(r"(?ms)^\s*(```|~~~).*?(?:^\s*\1|\Z)|`[^`\n]*`")
_MENTION = re.compile(r"(?<![^\s(])@([^\s\0]+?)[.,;:)]*(?!\S)")


class Included(NamedTuple):
    """A file that another brings in, and its path from the repository's root."""

    source: Source
    path: str


def follow(source: Source) -> Iterator[Included | Skipped]:
    """Yield each file that `source` imports, directly or not, once. Yield why for each that is left out."""
    if source.on_disk is None:
        for name in filter(_is_markdown, _find_mentions(source)):
            yield Skipped(
                f"{source.origin}: @{name}", "It is in an archive. Unpack that to have it followed."
            )
        return
    root = bindings.checkout_of(source.on_disk.parent).root
    file = Path(os.path.realpath(source.on_disk))
    yield from _follow(source, root, chain=[file], seen={file})


def _follow(source: Source, root: Path, chain: list[Path], seen: set[Path]) -> Iterator[Included | Skipped]:
    for name in _find_mentions(source):
        target = Path(os.path.realpath(chain[-1].parent / os.path.expanduser(name)))
        if not (_is_markdown(name) or os.path.isfile(target)):
            # A person, a package or a decorator.
            continue
        problem = _why_not_followed(target, root, chain)
        if problem:
            yield Skipped(f"{source.origin}: @{name}", problem)
        elif target not in seen:
            seen.add(target)
            found = sources.file_at(target, (target.name,))
            if isinstance(found, Skipped):
                yield found._replace(is_damage=False)
            else:
                yield Included(found, target.relative_to(root).as_posix())
                yield from _follow(found, root, [*chain, target], seen)


def _why_not_followed(target: Path, root: Path, chain: list[Path]) -> str | None:
    if target in chain:
        return "This import is a loop, so it was not followed."
    if not target.is_relative_to(root):
        return "This import leaves the repository, so it was not followed. Import that file itself."
    if not _is_markdown(target.name):
        return "It is not Markdown, so it was not followed. To keep it, import it by itself."
    if len(chain) > _MAX_DEPTH:
        return f"It is more than {_MAX_DEPTH} imports deep, so it was not followed. Import that file itself."
    return None


def _find_mentions(source: Source) -> list[str]:
    """Return what follows each `@` outside code. A file's own reader reports one that cannot be read."""
    try:
        text = markdown_notes.read_text(source)
    except (OSError, VaultError):
        return []
    return list(dict.fromkeys(_MENTION.findall(_NOT_PROSE.sub("``", text))))


def _is_markdown(name: str) -> bool:
    return name.lower().endswith(markdown_notes.SUFFIXES)
