"""The one gate for imported items: mask each, compare it with what came before, and prepare its change."""

from typing import Literal, NamedTuple

from vault_tools.erasure.tombstones import Erased
from vault_tools.errors import VaultError
from vault_tools.exchange import import_marks, target_paths
from vault_tools.exchange.earlier_imports import Earlier, Trace
from vault_tools.exchange.import_marks import Mark
from vault_tools.exchange.items import Item, Skipped
from vault_tools.text import dates
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault import commit_policy, layout, naming, paths
from vault_tools.vault.format import documents, editing, front_matter
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git.spool import Spool
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets.detection import mask_secrets
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Change, Writer

_ORIGINAL = "original_revision"


class Arrival(NamedTuple):
    """A new or changed item: either the changes that write it, or the candidate that it becomes."""

    status: Literal["added", "updated"]
    path: str
    origin: str
    mark: Mark
    changes: list[Change]
    proposed: tuple[Document, Proposal] | None = None


class Intake:
    """Writes nothing. Without a `spool` it is a dry run, and keeps no bytes."""

    def __init__(self, vault: Vault, slug: str, spool: Spool | None, again: bool = False) -> None:
        self._root, self._slug, self._spool, self._writer = vault.root, slug, spool, Writer(vault)
        self._personal, self._erased = vault.settings().mask, Erased(vault)
        self._earlier, self._places = Earlier(vault, slug, not again), target_paths.Places(vault.root)
        self._met: dict[str, Mark] = {}
        self.arrivals: dict[str, Arrival] = {}
        self.skipped: list[Skipped] = []
        self.unchanged = self.masked = 0

    def take(self, item: Item) -> None:
        try:
            self._take(item)
        except VaultError as error:
            self.skip(Skipped(item.origin, str(error)))

    def skip(self, skipped: Skipped) -> None:
        self.skipped.append(skipped._replace(item=self.mask(skipped.item), reason=self.mask(skipped.reason)))

    def mask(self, text: str) -> str:
        return mask_secrets(well_formed(text), self._personal)

    def _take(self, raw: Item) -> None:
        item = raw._replace(
            text=self.mask(raw.text),
            name=self.mask(raw.name),
            origin=self.mask(raw.origin),
            folders=tuple(map(self.mask, raw.folders)),
        )
        content = import_marks.digest(
            item.name, item.text, revision_of(item.original) if item.original else ""
        )
        mark = Mark(import_marks.key_of(self.mask(raw.identity)), content, int(item.revised))
        if (met := self._met.get(mark.key)) and met.revised >= mark.revised:
            self.skip(Skipped(item.origin, f"It repeats another item of this import: {one_line(item.name)}"))
            return
        self._met[mark.key] = mark
        if arrival := self._arrival(item, mark):
            self.arrivals[mark.key] = arrival
            self.masked += item.text != raw.text
        else:
            self.unchanged += 1

    def _arrival(self, item: Item, mark: Mark) -> Arrival | None:
        wanted = target_paths.wanted(item, self._slug)
        rewritten = self._earlier.rewritten(f"{wanted}.md", mark.key)
        traces = self._earlier.versions(mark.key) or ([rewritten] if rewritten else [])
        same = next(
            (t for t in traces if t.mark.content == mark.content or t.mark.revised > mark.revised), None
        )
        same = same or (None if traces else self._earlier.twin(mark.content))
        if known := same or max(traces, key=lambda trace: trace.path, default=None):
            _require_wanted(known)
        if same:
            return None
        if known and item.area != "logs":
            return self._update(item, mark, known.path)
        text = _stamped(item, mark, {"supersedes": known.path} if known else {})
        if item.proposed:
            return self._proposal(item, mark, text, f"{wanted}.md")
        older = self.arrivals.get(mark.key)
        path = older.path if older else self._places.claim(wanted, item.original is not None)
        changes = self._changes(item, text, path, NEW, NEW)
        return Arrival("updated" if known else "added", path, item.origin, mark, changes)

    def _update(self, item: Item, mark: Mark, path: str) -> Arrival:
        if layout.area_of(path) == layout.INBOX:
            raise _kept(f"An earlier version waits in {path}.", "Decide on that one, then import again.")
        if not item.proposed and layout.area_of(path) != item.area:
            raise _kept(f"It has changed, but its copy was moved to {path}.", "Edit that file yourself.")
        old = documents.load(self._root, path)
        if not import_marks.is_untouched(old.text) or not self._original_is_untouched(item, old):
            hint = "To take the new version, delete that file and import with --again."
            raise _kept(f"It has changed, but {path} was edited by hand and stays as it is.", hint)
        text = _stamped(item, mark, {key: old.field(key) for key in ("id", "created") if old.field(key)})
        if item.proposed:
            return self._proposal(item, mark, text, path, old.revision)
        changes = self._changes(item, text, path, old.revision, old.field(_ORIGINAL) or NEW)
        return Arrival("updated", path, item.origin, mark, changes)

    def _proposal(self, item: Item, mark: Mark, text: str, target: str, base: str = NEW) -> Arrival:
        self._require_not_erased(target, text.encode())
        commit_policy.require_fit(target, text.encode())
        if (entry := documents.parse(target, text.encode())).sealed:
            raise _kept("It is sealed.", "Open it with `memory restricted read` in the vault that sealed it.")
        if base == NEW and layout.preference_key(target):
            base = revision_of(paths.read(self._root, target))
        proposal = Proposal("add" if base == NEW else "replace", target, base)
        return Arrival(
            "added" if base == NEW else "updated", target, item.origin, mark, [], (entry, proposal)
        )

    def _changes(self, item: Item, text: str, path: str, base: str, original_base: str) -> list[Change]:
        changes = [self._stow(path, base, text.encode())]
        if item.original is not None:
            changes.append(self._stow(path[:-3], original_base, item.original))
        elif original_base != NEW:
            changes.append(Change(path[:-3], original_base, None))
        return changes

    def _stow(self, path: str, base: str, data: bytes) -> Change:
        paths.real(self._root, path)
        self._require_not_erased(path, data)
        try:
            if self._spool:
                return self._writer.stow(self._spool, path, base, data)
            commit_policy.require_fit(path, data)
        except VaultError as error:
            if error.code == "restricted":
                error.hint = "Correct the source, or have it sealed with `memory save --content-file`."
            raise
        return Change(path, base, None)

    def _require_not_erased(self, path: str, data: bytes) -> None:
        if self._erased.bars(path, data):
            raise _kept("It was erased with `memory forget`.", "An import never brings that back.")

    def _original_is_untouched(self, item: Item, note: Document) -> bool:
        if (recorded := note.field(_ORIGINAL)) is None and item.original is None:
            return True
        return revision_of(paths.read(self._root, note.path[:-3])) == (recorded or NEW)


def _require_wanted(trace: Trace) -> None:
    """What a person took out does not come back by itself."""
    if trace.is_removed:
        raise _kept(f"It was imported as {trace.path}, and removed since.", "--again brings it back.")
    if layout.area_of(trace.path) == layout.RECORDS:
        raise _kept("It was rejected in a review.", f"To be asked again, delete {trace.path}.")


def _stamped(item: Item, mark: Mark, kept: dict[str, str | None]) -> str:
    """The file's own id and dates stay."""
    text, front = item.text, front_matter.read(item.text)
    if front.end and not front.body_start and not documents.parse("note.md", text.encode()).restricted:
        # Front matter that is never closed cannot take fields, so it becomes part of the body.
        text = f"---\n---\n{text}"
    has = front_matter.read(text).fields
    created = None if has.get("date") else dates.iso(item.date)
    fresh = {
        "id": naming.new_id(),
        "kind": "decision" if item.area == "logs" else None,
        "created": created,
        "source": "import",
        **kept,
    }
    fields = {key: value for key, value in fresh.items() if value and not has.get(key)}
    fields["imported_from"] = item.origin
    if item.original is not None:
        fields[_ORIGINAL] = revision_of(item.original)
    return import_marks.signed(editing.with_fields(text, fields), mark)


def _kept(message: str, hint: str) -> VaultError:
    return VaultError("exists", message, hint)
