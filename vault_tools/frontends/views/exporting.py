"""What went into a pack."""

from collections.abc import Iterator

from vault_tools.frontends.blocks import Block, Line, Table
from vault_tools.operations.exporting import Exported


def exported(result: Exported) -> Iterator[Block]:
    yield Table(
        ("kind", "title", "path"), [(entry.kind, entry.title, entry.path) for entry in result.entries]
    )
    yield Line(f"Wrote {result.file}. Entries: {len(result.entries)}.", "green")
    yield Line("Pass the passphrase on separately. `memory import FILE` opens the pack.", "dim")
