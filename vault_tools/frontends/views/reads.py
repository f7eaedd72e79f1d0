"""What was read: hits, files, versions and handoffs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line, Quote, Table, place

if TYPE_CHECKING:
    from vault_tools.operations.handoffs import Handoffs, Slot, Slots
    from vault_tools.operations.listing import Listing
    from vault_tools.operations.reading import File, Files
    from vault_tools.operations.recall import Hit, Hits
    from vault_tools.operations.versions import Difference, Versions


def hits(result: Hits) -> Iterator[Block]:
    for hit in result.hits:
        yield _entry(hit, hit.explanation or "")
    if not result.hits:
        yield Line("Nothing found.")


def files(result: Files) -> Iterator[Block]:
    yield from map(_entry, result.files)
    if not result.files:
        yield Line("No entries yet.")


def listing(result: Listing) -> Iterator[Block]:
    noted = any(file.note for file in result.files)
    columns = ("path", "title", "kind", "revision", "note")[: 4 + noted]
    rows = [(f.path, f.title, f.kind, f.revision, f.note or "")[: 4 + noted] for f in result.files]
    yield Table(columns, rows) if rows else Line("No such entries.")


def versions(result: Versions) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = [
        (str(v.version), v.commit[:12], v.time[:16].replace("T", " "), v.subject, v.reason)
        for v in result.versions
    ]
    yield (
        Table(("#", "commit", "when (UTC)", "what", "why"), rows) if rows else Line("It was never committed.")
    )


def difference(result: Difference) -> Iterator[Block]:
    yield Quote(result.path, (), result.diff, is_diff=True) if result.diff else Line("They are the same.")


def handoffs(result: Handoffs) -> Iterator[Block]:
    for file in result.files:
        facts = (
            f"written {file.age} by {'hand' if file.source in (None, '', 'manual') else file.source}",
            _movement(file),
            f"revision {file.revision}",
        )
        yield Quote(file.path, tuple(filter(None, facts)), file.text)
    if not result.files:
        yield Line("No handoff is waiting in this slot.")


def slots(result: Slots) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = [(s.path, s.title, s.age, s.source or "", s.revision) for s in result.files]
    yield (
        Table(("path", "title", "written", "by", "revision"), rows)
        if rows
        else Line("No handoff is waiting.")
    )


def _entry(entry: Hit | File, extra: str = "") -> Quote:
    fails = entry.check == "fails"
    premise = {"holds": "premise holds", "unchecked": f"premise unchecked ({entry.check_detail})"}
    facts = (entry.kind, f"revision {entry.revision}", premise.get(entry.check or "", ""), extra)
    alert = f"STALE: its premise fails ({entry.check_detail}). Do not follow it without asking." * fails
    return Quote(place(entry.path, entry.section), tuple(filter(None, facts)), entry.text, alert)


def _movement(slot: Slot) -> str:
    then = f"{slot.branch or 'detached HEAD'} at {(slot.commit or 'no commit')[:10]}"
    now = f"{slot.branch_now or 'detached HEAD'} at {(slot.commit_now or 'no commit')[:10]}"
    if slot.moved is None:
        return f"on {then}" if slot.branch or slot.commit else ""
    return (
        f"the repository has moved since: from {then} to {now}"
        if slot.moved
        else f"the repository is still on {then}"
    )
