"""What an import brought in, or could."""

from collections import Counter
from collections.abc import Iterator, Sequence

from vault_tools.frontends.blocks import Block, Line, Table
from vault_tools.operations.importing import Importable, Imported
from vault_tools.vault.text import counted

_FILES, _CANDIDATES, _SKIPPED = 10, 100, 30
_PLANS = {"added": "add", "updated": "replace"}
_UNITS = {"rules": "rule", "adr": "decision"}


def imported(result: Imported) -> Iterator[Block]:
    if result.found is not None:
        yield from _found(result.found)
        return
    files = [(item.status, item.path, item.origin) for item in result.items if not item.target]
    waiting = [
        (i.kind or "", i.title or "", f"{_PLANS[i.status]} {i.target}") for i in result.items if i.target
    ]
    yield from _capped(("", "file", "from"), files, _FILES)
    yield from _capped(("candidate", "title", "would"), waiting, _CANDIDATES)
    yield from _capped(("skipped", "why"), [(s.item, s.reason) for s in result.skipped], _SKIPPED)
    counts = f"{result.added} added, {result.updated} updated, {result.unchanged} unchanged"
    dry = "Dry run, nothing was written: " * result.dry_run
    yield Line(f"{dry}{counts}, {len(result.skipped)} skipped.", "green")
    if not result.commit:
        return
    areas = Counter(path.partition("/")[0] for _, path, _ in files)
    for area, command in (
        ("conversations", "search WORDS --kind conversation"),
        ("logs", "log search WORDS"),
    ):
        if areas[area]:
            yield Line(f"In {area}/: {areas[area]}. Find them with `memory {command}`.", "dim")
    if areas["imports"]:
        yield Line(f"In imports/: {areas['imports']}. Searched, but not guidance until `memory move`.", "dim")
    if result.batch:
        yield Line(f"In the inbox: {len(waiting)}. Read them with `memory inbox` or `memory review`.")
        yield Line(f"To accept all that you do not reject: memory review accept --batch {result.batch}")


def _capped(columns: tuple[str, ...], rows: Sequence[tuple[str, ...]], limit: int) -> Iterator[Block]:
    if rows:
        yield Table(columns, list(rows[:limit]))
    if len(rows) > limit:
        yield Line(f"And {len(rows) - limit} more; --json lists all.", "dim")


def _found(found: list[Importable]) -> Iterator[Block]:
    for find in found:
        yield Line(counted(find.count, _UNITS.get(find.format, f"{find.format} transcript")) + ":", "bold")
        yield Line(f"  {find.command}")
    yield Line("Nothing was imported." if found else "Nothing was found for this project.")
    yield Line("`memory import PATH` also takes a ChatGPT export, a folder of notes, or any file.", "dim")
