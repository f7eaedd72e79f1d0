"""`memory import`: bring in notes, chats, instruction files or an encrypted pack, as one commit."""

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
from vault_tools.services import queue
from vault_tools.services.passphrases import PassphraseOptions, get_passphrase
from vault_tools.text.display import counted
from vault_tools.text.phrases import CommandName, phrase, sentences
from vault_tools.vault import layout, naming
from vault_tools.vault.change import Change
from vault_tools.vault.git.spool import Spool

# How many rows of each table the text shows. The JSON has all. Candidates get most: they need a decision.
_SHOWN_FILES = 10
_SHOWN_CANDIDATES = 100
_SHOWN_SKIPPED = 30
# How many faults the error names, when nothing could be read.
_SHOWN_FAULTS = 10
_SLUG_CHARS = 64

# The areas that an import writes to directly. Guidance goes through the inbox.
_DIRECT_AREAS = ("conversations", "imports", "logs")
# What accepting a candidate of each status would do.
_ACTIONS = {"added": "add", "updated": "replace"}
# What `--discover` counts in each format. In the others it counts transcripts.
_COUNTED_UNITS = {"rules": "rule", "adr": "decision"}

Format = Literal["chatgpt", "claude-code", "codex", "grok", "rules", "adr", "notes", "file", "pack"]


@dataclass(frozen=True)
class Arrived:
    """One imported item. A candidate also has the `target` that it asks for, a `kind` and a `title`."""

    status: str
    path: str
    origin: str
    target: str | None = None
    kind: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class Importable:
    """Something on this machine that could be imported, and the command that would do it."""

    path: str
    format: str
    count: int
    command: str


@dataclass(frozen=True)
class Imported(Result):
    """What was imported. `batch` names its candidates for `review`. `found` is what `--discover` saw."""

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
            yield from _discovery_blocks(self.found)
            return
        files = [item for item in self.items if not item.target]
        waiting = [item for item in self.items if item.target]
        yield from _tables(files, waiting, self.skipped)
        summary = (
            f"{self.added} added, {self.updated} updated, {self.unchanged} unchanged, "
            f"{len(self.skipped)} skipped."
        )
        if self.dry_run:
            summary = f"Dry run, nothing was written: {summary}"
        yield Line(summary, "green")
        if self.commit:
            yield from _where_to_find(files)
        if self.batch:
            yield Line(f"In the inbox: {len(waiting)}. Read them with `memory inbox` or `memory review`.")
            yield Line(f"To accept all that you do not reject: memory review accept --batch {self.batch}")


@dataclass(frozen=True)
class Import(PassphraseOptions, Request[Imported]):
    """The arguments of `memory import`."""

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
    """Read a file or a folder and write what is new in it, or list what could be imported."""
    if request.discover == bool(request.path):
        message = phrase("{command} needs either a PATH or {--discover}.", command=CommandName("import"))
        raise UsageError(message, "`memory import --discover` finds paths.")
    if not request.path:
        return Imported(session.vault.workspace, found=_discover(session))
    slug = session.project()
    path = _resolve_source(session, request.path)
    session.require_ours(slug)
    with closing(Spool(session.vault.work_folder)) as spool:
        intake = Intake(session.vault, slug, None if request.dry_run else spool, request.again)
        _take_in(session, intake, _read(session, request, path))
        writes_nothing = request.dry_run or not intake.arrivals
        with nullcontext() if writes_nothing else session.writer.locked():
            return _write(session, intake, intake.mask(sources.display_path(path)), request.dry_run)


def _resolve_source(session: Session, typed: str) -> Path:
    """Return the path to read. A link to a file keeps its name, which may be all that tells its format."""
    path = Path(os.path.abspath(os.path.expanduser(typed)))
    if not os.path.exists(path):
        raise NotFoundError(f"There is no {path}.", "Check the path. `memory import --discover` finds some.")
    real = Path(os.path.realpath(path))
    if real.is_relative_to(os.path.realpath(session.vault.root)):
        raise UsageError(f"{path} is in the vault already.", "`memory commit` records what you put there.")
    if real.is_dir():
        return real
    return Path(os.path.realpath(path.parent), path.name)


def _read(session: Session, request: Import, path: Path) -> items.Found:
    """Return the items of a folder, an encrypted pack or any other file."""
    only_from: tuple[Path, ...] = ()
    if request.only_here and session.checkout:
        only_from = (session.checkout.root, session.checkout.home)
    options = items.Options(
        guidance="global" if request.global_ else "projects",
        only_from=only_from,
        personal=session.vault.settings().mask,
    )
    reader = formats.ImportReader(request.format, options, session.caller.progress)
    has_passphrase = request.password is not None or request.password_file is not None
    is_encrypted = request.format == "pack" or has_passphrase
    if path.is_dir() and not is_encrypted:
        return reader.read_folder(path, Path(os.path.realpath(session.vault.root)))
    source = sources.file_at(path, (path.name,))
    if isinstance(source, items.Skipped):
        return iter([source])
    if is_encrypted or (not request.format and encrypted_pack.recognises(source)):
        return encrypted_pack.read(source, get_passphrase(session, request), options)
    return reader.read_file(source)


def _take_in(session: Session, intake: Intake, found: items.Found) -> None:
    """Pass all that was read to the intake. Refuse an input that holds nothing but damage."""
    for item in found:
        if isinstance(item, items.Item):
            intake.take(item)
        elif isinstance(item, items.Skipped):
            intake.skip(item)
        else:
            session.warn(item.message)
    has_usable_items = intake.arrivals or intake.unchanged
    if not has_usable_items and intake.skipped and all(skipped.is_damage for skipped in intake.skipped):
        shown = intake.skipped[:_SHOWN_FAULTS]
        faults = sentences(*(phrase("{item}: {reason}", item=one.item, reason=one.reason) for one in shown))
        raise VaultError("bad_input", faults, "Nothing was imported. Mend that, and import it again.")
    if intake.masked:
        session.warn(f"Secrets or personal data were masked in {intake.masked} of the items.")


def _write(session: Session, intake: Intake, origin: str, dry_run: bool) -> Imported:
    """Commit the new files and candidates together, unless this is a dry run, and report on them."""
    batch = naming.new_id()
    proposed, changes = _plan_candidates(session, intake, batch)
    arrived = []
    for arrival in intake.arrivals.values():
        if not arrival.proposed:
            arrived.append(Arrived(status=arrival.status, path=arrival.path, origin=arrival.origin))
            changes += arrival.changes
    arrived += proposed
    updated = sum(item.status == "updated" for item in arrived)
    added = len(arrived) - updated

    commit = None
    if changes and not dry_run:
        session.caller.progress("Writing", 0, 0)
        subject = f"import: {origin.rpartition('/')[2]}"
        within = [layout.INBOX, *(f"{area}/{session.slug}" for area in _DIRECT_AREAS)]
        commit = session.write(changes, subject, within, f"From {origin}: {added} added, {updated} updated.")
    return Imported(
        workspace=session.vault.workspace,
        added=added,
        updated=updated,
        unchanged=intake.unchanged,
        skipped=[Skipped(skipped.item, skipped.reason) for skipped in intake.skipped],
        items=arrived,
        commit=commit,
        batch=batch if commit and proposed else None,
        dry_run=dry_run,
    )


def _plan_candidates(session: Session, intake: Intake, batch: str) -> tuple[list[Arrived], list[Change]]:
    """Return the import's new candidates, and the changes that queue them. The others count as skipped."""
    arrivals = []
    offers = []
    for arrival in intake.arrivals.values():
        if arrival.proposed:
            entry, proposal = arrival.proposed
            arrivals.append(arrival)
            offers.append((entry, proposal._replace(batch=batch, note=f"Imported in the batch {batch}.")))
    if not offers:
        return [], []

    proposed = []
    changes = []
    for arrival, queued in zip(arrivals, queue.plan(session, offers), strict=True):
        if queued.change:
            proposed.append(_describe_candidate(arrival, queued))
            changes.append(queued.change)
        else:
            state = "was rejected before" if queued.was_rejected else "already waits"
            reason = f"The same {state}: {queued.candidate.file.path}"
            intake.skip(items.Skipped(f"{arrival.origin} ({queued.entry.title})", reason))
    return proposed, changes


def _describe_candidate(arrival: Arrival, queued: queue.Queued) -> Arrived:
    return Arrived(
        status=arrival.status,
        path=queued.candidate.file.path,
        origin=arrival.origin,
        target=queued.candidate.proposal.target,
        kind=queued.entry.kind,
        title=queued.entry.title,
    )


def _discover(session: Session) -> list[Importable]:
    """Return what this machine has for the project. It changes nothing, so the current folder will do."""
    checkout = session.checkout or bindings.checkout_of(Path.cwd())
    slug = session.slug or bindings.bound_slug(session.vault, checkout) or _suggest_slug(checkout.home)
    scope = ("--pwd", str(checkout.root), "--slug", slug)
    found = []
    for path, format_name, count, flags in discovery.discover(checkout):
        command = shlex.join(("memory", "import", str(path), *flags, *scope))
        found.append(Importable(path=str(path), format=format_name, count=count, command=command))
    return found


def _suggest_slug(folder: Path) -> str:
    slug = re.sub("[^a-z0-9._-]+", "-", folder.name.lower()).strip("._-")
    return slug[:_SLUG_CHARS] or "NAME"


def _tables(files: list[Arrived], waiting: list[Arrived], skipped: list[Skipped]) -> Iterator[Block]:
    """Yield the tables of the files, the candidates and the skipped items."""
    file_rows = [(item.status, item.path, item.origin) for item in files]
    yield from _capped_table(("", "file", "from"), file_rows, _SHOWN_FILES)
    candidate_rows = [
        (item.kind or "", item.title or "", f"{_ACTIONS[item.status]} {item.target}") for item in waiting
    ]
    yield from _capped_table(("candidate", "title", "would"), candidate_rows, _SHOWN_CANDIDATES)
    skipped_rows = [(item.item, item.reason) for item in skipped]
    yield from _capped_table(("skipped", "why"), skipped_rows, _SHOWN_SKIPPED)


def _capped_table(columns: tuple[str, ...], rows: Sequence[tuple[str, ...]], limit: int) -> Iterator[Block]:
    if rows:
        yield Table(columns, list(rows[:limit]))
    if len(rows) > limit:
        yield Line(f"And {len(rows) - limit} more; --json lists all.", "dim")


def _where_to_find(files: list[Arrived]) -> Iterator[Block]:
    """Yield a line for each area that got files, with the command that reaches them."""
    counts = Counter(layout.area_of(item.path) for item in files)
    advice = {
        "conversations": "Find them with `memory search WORDS --kind conversation`.",
        "logs": "Find them with `memory log search WORDS`.",
        "imports": "Searched, but not guidance until `memory move`.",
    }
    for area, sentence in advice.items():
        if counts[area]:
            yield Line(f"In {area}/: {counts[area]}. {sentence}", "dim")


def _discovery_blocks(found: list[Importable]) -> Iterator[Block]:
    for importable in found:
        unit = _COUNTED_UNITS.get(importable.format, f"{importable.format} transcript")
        yield Line(f"{counted(importable.count, unit)}:", "bold")
        yield Line(f"  {importable.command}")
    yield Line("Nothing was imported." if found else "Nothing was found for this project.")
    yield Line("`memory import PATH` also takes a ChatGPT export, a folder of notes, or any file.", "dim")
