"""`import`: reads a file or a folder through the one gate, and writes what is new as one commit."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result, Skipped
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.exchange import discovery, encrypted_pack, formats, items, sources
from vault_tools.exchange.intake import Arrival, Intake
from vault_tools.local import bindings
from vault_tools.services import queue, review_changes
from vault_tools.services.passphrases import Passphrase, passphrase
from vault_tools.text.display import counted
from vault_tools.vault import layout, naming
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.git.spool import Spool

_FILES, _CANDIDATES, _SKIPPED = 10, 100, 30
_PLANS = {"added": "add", "updated": "replace"}
_UNITS = {"rules": "rule", "adr": "decision"}

Format = Literal["chatgpt", "claude-code", "codex", "grok", "rules", "adr", "notes", "file", "pack"]


@dataclass(frozen=True)
class Arrived:
    """A candidate also has the `target` that it asks for, a `kind` and a `title`."""

    status: str
    path: str
    origin: str
    target: str | None = None
    kind: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class Importable:
    path: str
    format: str
    count: int
    command: str


@dataclass(frozen=True)
class Imported(Result):
    """`batch` names this import's candidates for `review`. `found` is what `--discover` saw."""

    workspace: str
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    items: list[Arrived] = field(default_factory=list)
    commit: str | None = None
    batch: str | None = None
    dry_run: bool = False
    found: list[Importable] | None = None

    def blocks(self) -> Iterator[Block]:
        if self.found is not None:
            yield from _found(self.found)
            return
        files = [(item.status, item.path, item.origin) for item in self.items if not item.target]
        waiting = [
            (i.kind or "", i.title or "", f"{_PLANS[i.status]} {i.target}") for i in self.items if i.target
        ]
        yield from _capped(("", "file", "from"), files, _FILES)
        yield from _capped(("candidate", "title", "would"), waiting, _CANDIDATES)
        yield from _capped(("skipped", "why"), [(s.item, s.reason) for s in self.skipped], _SKIPPED)
        counts = f"{self.added} added, {self.updated} updated, {self.unchanged} unchanged"
        dry = "Dry run, nothing was written: " * self.dry_run
        yield Line(f"{dry}{counts}, {len(self.skipped)} skipped.", "green")
        if not self.commit:
            return
        areas = Counter(path.partition("/")[0] for _, path, _ in files)
        for area, command in (
            ("conversations", "search WORDS --kind conversation"),
            ("logs", "log search WORDS"),
        ):
            if areas[area]:
                yield Line(f"In {area}/: {areas[area]}. Find them with `memory {command}`.", "dim")
        if areas["imports"]:
            yield Line(
                f"In imports/: {areas['imports']}. Searched, but not guidance until `memory move`.", "dim"
            )
        if self.batch:
            yield Line(f"In the inbox: {len(waiting)}. Read them with `memory inbox` or `memory review`.")
            yield Line(f"To accept all that you do not reject: memory review accept --batch {self.batch}")


@dataclass(frozen=True)
class Import(Passphrase, Request[Imported]):
    path: Annotated[str | None, Arg("a file, a folder, a ZIP archive or a pack", "PATH", limit=4096)] = None
    _: KW_ONLY
    format: Annotated[
        Format | None,
        Arg("read it as chatgpt, claude-code, codex, grok, rules, adr, notes, file or pack", "NAME"),
    ] = None
    dry_run: Annotated[bool, Arg("say what would happen, and write nothing")] = False
    discover: Annotated[bool, Arg("list what this machine has for the project, and import nothing")] = False
    global_: Annotated[bool, Arg("propose the rules for every project, not only this one")] = False
    only_here: Annotated[bool, Arg("only the transcripts of sessions in the project's folder")] = False
    again: Annotated[bool, Arg("also bring back what you removed after an earlier import")] = False


def import_path(session: Session, request: Import) -> Imported:
    if request.discover == bool(request.path):
        raise UsageError(
            "`import` needs either a PATH or --discover.", "`memory import --discover` finds paths."
        )
    if request.discover:
        return Imported(session.vault.workspace, found=_discovered(session))
    slug, path = session.project(), _located(session, request.path or "")
    session.require_ours(slug)
    with closing(Spool(session.vault.work_folder)) as spool:
        intake = Intake(session.vault, slug, None if request.dry_run else spool, request.again)
        for found in _read(session, request, path):
            if isinstance(found, items.Item):
                intake.take(found)
            elif isinstance(found, items.Skipped):
                intake.skip(found)
            else:
                session.warn(found.message)
        skipped = intake.skipped
        if skipped and not (intake.arrivals or intake.unchanged) and all(s.is_damage for s in skipped):
            faults = " ".join(f"{item}: {reason}" for item, reason, _ in skipped[:10])
            raise VaultError("bad_input", faults, "Nothing was imported. Mend that, and import it again.")
        if intake.masked:
            session.warn(f"Secrets or personal data were masked in {intake.masked} of the items.")
        is_read_only = request.dry_run or not intake.arrivals
        with nullcontext() if is_read_only else session.writer.locked():
            return _written(session, intake, intake.mask(sources.shown(path)), request.dry_run)


def _located(session: Session, typed: str) -> Path:
    """A link to a file keeps its own name, which may be all that tells its format."""
    path = Path(os.path.abspath(os.path.expanduser(typed)))
    if not os.path.exists(path):
        raise NotFoundError(f"There is no {path}.", "Check the path. `memory import --discover` finds some.")
    real = Path(os.path.realpath(path))
    if real.is_relative_to(os.path.realpath(session.vault.root)):
        raise UsageError(f"{path} is in the vault already.", "`memory commit` records what you put there.")
    return real if real.is_dir() else Path(os.path.realpath(path.parent), path.name)


def _read(session: Session, request: Import, path: Path) -> items.Found:
    only_from = tuple(session.checkout or ()) if request.only_here else ()
    options = items.Options(
        "global" if request.global_ else "projects", only_from, session.vault.settings().mask
    )
    reading = formats.ImportReader(request.format, options, session.caller.progress)
    is_pack = request.format == "pack" or request.password is not None or request.password_file is not None
    if path.is_dir() and not is_pack:
        return reading.of_folder(path, Path(os.path.realpath(session.vault.root)))
    source = sources.file_at(path, (path.name,))
    if isinstance(source, items.Skipped):
        return iter([source])
    if is_pack or (not request.format and encrypted_pack.recognises(source)):
        return encrypted_pack.read(source, passphrase(session, request), options)
    return reading.of_file(source)


def _written(session: Session, intake: Intake, origin: str, dry_run: bool) -> Imported:
    batch, direct = naming.new_id(), [a for a in intake.arrivals.values() if not a.proposed]
    offers = [(arrival, *arrival.proposed) for arrival in intake.arrivals.values() if arrival.proposed]
    proposed = [(entry, plan._replace(note=review_changes.batch_note(batch))) for _, entry, plan in offers]
    queued, changes = queue.prepare(session, proposed) if proposed else ([], [])
    targets = {
        c.path: candidates.read(documents.parse(c.path, c.data or b"")).proposal.target for c in changes
    }
    arrived = [Arrived(arrival.status, arrival.path, arrival.origin) for arrival in direct]
    for (arrival, entry, _), place in zip(offers, queued, strict=True):
        if place.is_new:
            arrived.append(
                Arrived(
                    arrival.status, place.path, arrival.origin, targets[place.path], entry.kind, entry.title
                )
            )
        else:
            intake.skip(_in_the_way(arrival, entry.title, place.path))
    changes += [change for arrival in direct for change in arrival.changes]
    updated, commit = sum(item.status == "updated" for item in arrived), None
    if changes and not dry_run:
        session.caller.progress("Writing", 0, 0)
        within = [layout.INBOX, *(f"{area}/{session.slug}" for area in ("conversations", "imports", "logs"))]
        reason = f"From {origin}: {len(arrived) - updated} added, {updated} updated."
        commit = session.write(changes, f"import: {origin.rpartition('/')[2]}", within, reason)
    return Imported(
        session.vault.workspace,
        added=len(arrived) - updated,
        updated=updated,
        unchanged=intake.unchanged,
        skipped=[Skipped(item, reason) for item, reason, _ in intake.skipped],
        items=arrived,
        commit=commit,
        batch=batch if commit and len(arrived) > len(direct) else None,
        dry_run=dry_run,
    )


def _in_the_way(arrival: Arrival, title: str, path: str) -> items.Skipped:
    state = "was rejected before" if layout.area_of(path) == layout.RECORDS else "already waits"
    return items.Skipped(f"{arrival.origin} ({title})", f"The same {state}: {path}")


def _discovered(session: Session) -> list[Importable]:
    """Changes nothing, so it may look at the current folder if none is named."""
    checkout = session.checkout or bindings.checkout_of(Path.cwd())
    slug = session.slug or bindings.bound_slug(session.vault, checkout)
    slug = slug or re.sub("[^a-z0-9._-]+", "-", checkout.home.name.lower()).strip("._-")[:64] or "NAME"
    scope = ("--pwd", str(checkout.root), "--slug", slug)
    return [
        Importable(str(path), name, count, shlex.join(("memory", "import", str(path), *flags, *scope)))
        for path, name, count, flags in discovery.discover(checkout)
    ]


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
