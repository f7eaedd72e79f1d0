"""The one gate for imported items: masks each, compares it with earlier imports, and prepares its change."""

from collections.abc import Callable
from functools import cache, partial
from typing import Literal, NamedTuple

from vault_tools.erasure.tombstones import Erased
from vault_tools.errors import VaultError
from vault_tools.exchange import import_marks, target_paths
from vault_tools.exchange.earlier_imports import EarlierImports, ImportedFile
from vault_tools.exchange.import_marks import Mark
from vault_tools.exchange.items import Item, RulesRead, Skipped
from vault_tools.exchange.outdated_rules import RuleSource
from vault_tools.text import dates
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.text.phrases import phrase, sentences
from vault_tools.vault import commit_policy, layout, naming, paths
from vault_tools.vault.change import Change
from vault_tools.vault.format import documents, editing, front_matter
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git.spool import Spool
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets.detection import mask_secrets
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Writer

_ORIGINAL_FIELD = "original_revision"

Status = Literal["added", "updated"]


class FileWrite(NamedTuple):
    """A new or changed item that goes straight into the vault, and the changes that write it."""

    status: Status
    path: str
    origin: str
    changes: list[Change]


class ImportOffer(NamedTuple):
    """What an import proposes, and the file that it came from."""

    origin: str
    entry: Document
    proposal: Proposal


# What becomes of a new or changed item.
Arrival = FileWrite | ImportOffer


class Intake:
    """Sorts the items of one import into arrivals, skipped and unchanged ones. It writes nothing.

    Without a `spool` it is a dry run, and keeps no bytes. With `again`, removed items may come back.
    With `guidance_only` it takes only rules, and need not read through the earlier chats and notes.
    """

    def __init__(
        self,
        vault: Vault,
        slug: str | None,
        spool: Spool | None,
        again: bool = False,
        guidance_only: bool = False,
    ) -> None:
        self._root = vault.root
        self._slug = slug
        self._spool = spool
        self._writer = Writer(vault)
        self._personal = vault.settings().mask
        self._erased = Erased(vault)
        # The earlier imports of a project, read when its first item comes.
        self._earlier: Callable[[str], EarlierImports] = cache(
            partial(EarlierImports, vault, with_removed=not again, guidance_only=guidance_only)
        )
        self._paths = target_paths.PathAllocator(vault.root)
        self._seen: dict[str, Mark] = {}

        # By the key of their mark.
        self.arrivals: dict[str, Arrival] = {}
        self.skipped: list[Skipped] = []
        self.unchanged = 0
        # The projects that items went to.
        self.slugs: set[str] = set()
        # How many arrivals had something masked.
        self.masked = 0
        # The instruction files that were read, and the keys of all that they hold.
        self.rule_sources: set[RuleSource] = set()
        self.rule_keys: set[str] = set()

    def take(self, item: Item) -> None:
        """Record an item as an arrival, as unchanged, or as skipped with the reason."""
        try:
            self._take(item)
        except VaultError as error:
            self.skip(Skipped(item.origin, sentences(error.message, error.hint)))

    def note_rules(self, read: RulesRead) -> None:
        """Record what an instruction file holds now."""
        self.rule_sources.add(RuleSource.of(self.mask(read.origin), read.area))
        self.rule_keys.update(import_marks.key_for(self.mask(identity)) for identity in read.identities)

    def skip(self, skipped: Skipped) -> None:
        """Record something that was left out, with its name and the reason masked."""
        reason = self.mask(skipped.reason)
        if reason == skipped.reason:
            # It may be a phrase, whose parts masking loses.
            reason = skipped.reason
        self.skipped.append(skipped._replace(item=self.mask(skipped.item), reason=reason))

    def mask(self, text: str) -> str:
        """Return `text` without secrets and without the personal data that this vault masks."""
        return mask_secrets(well_formed(text), self._personal)

    def _take(self, unmasked: Item) -> None:
        item = self._mask_item(unmasked)
        mark = _mark_for(item)
        seen = self._seen.get(mark.key)
        if seen and seen.revised >= mark.revised:
            self.skip(Skipped(item.origin, f"It repeats another item of this import: {one_line(item.name)}"))
            return
        self._seen[mark.key] = mark
        arrival = self._prepare(item, mark)
        if arrival is None:
            self.unchanged += 1
            return
        self.arrivals[mark.key] = arrival
        if item.text != unmasked.text:
            self.masked += 1

    def _mask_item(self, item: Item) -> Item:
        return item._replace(
            folders=tuple(map(self.mask, item.folders)),
            name=self.mask(item.name),
            text=self.mask(item.text),
            identity=self.mask(item.identity),
            origin=self.mask(item.origin),
        )

    def _prepare(self, item: Item, mark: Mark) -> Arrival | None:
        """Return what the item changes, or None if the vault has this version or a newer one."""
        slug = item.slug or self._slug
        if slug is None:
            raise _refusal("It is in no project's folder.", "Import it by itself, into a project.")
        self.slugs.add(slug)
        preferred = target_paths.preferred_path(item, slug)
        earlier = _find_earlier(self._earlier(slug), mark, f"{preferred}.md")
        if earlier is None:
            self._require_not_kept_as_file(item, self._earlier(slug))
            return self._add(item, mark, preferred)
        _require_still_wanted(earlier)
        if _is_up_to_date(earlier, mark) or self._is_former_reading(earlier, item):
            return None
        if item.area == "logs":
            # A decision is never changed, so its new version is another file.
            return self._add(item, mark, preferred, supersedes=earlier.path)
        return self._update(item, mark, earlier.path)

    def _is_former_reading(self, file: ImportedFile, item: Item) -> bool:
        if item.former_text is None:
            return False
        return file.mark.content == import_marks.content_digest(item.name, self.mask(item.former_text))

    def _require_not_kept_as_file(self, item: Item, imports: EarlierImports) -> None:
        if item.file_identity is None:
            return
        for file in imports.versions(import_marks.key_for(self.mask(item.file_identity))):
            if not file.is_removed:
                hint = "To have it read in its own format, delete that note and import again."
                raise _refusal(f"It was imported as a plain file, with its text in {file.path}.", hint)

    def _add(self, item: Item, mark: Mark, preferred: str, supersedes: str | None = None) -> Arrival:
        """Prepare a new file for the item."""
        text = _with_import_fields(item, mark, {"supersedes": supersedes})
        if item.proposed:
            return self._propose(item, text, f"{preferred}.md", base=NEW)
        older = self.arrivals.get(mark.key)
        if isinstance(older, FileWrite):
            # An older version came first in this same import, and gives up its path.
            path = older.path
        else:
            path = self._paths.claim(preferred, has_original=item.original is not None)
        changes = self._make_changes(item, text, path, base=NEW, original_base=NEW)
        status: Status = "updated" if supersedes else "added"
        return FileWrite(status=status, path=path, origin=item.origin, changes=changes)

    def _update(self, item: Item, mark: Mark, path: str) -> Arrival:
        """Prepare the replacement of the item's earlier version at `path`."""
        old = self._load_replaceable(item, path)
        carried_over = {key: old.field(key) for key in ("id", "created") if old.field(key)}
        text = _with_import_fields(item, mark, carried_over)
        if item.proposed:
            return self._propose(item, text, path, base=old.revision)
        original_base = old.field(_ORIGINAL_FIELD) or NEW
        changes = self._make_changes(item, text, path, base=old.revision, original_base=original_base)
        return FileWrite(status="updated", path=path, origin=item.origin, changes=changes)

    def _load_replaceable(self, item: Item, path: str) -> Document:
        """Load the item's earlier version, and refuse one that waits for review, was moved or was edited."""
        area = layout.area_of(path)
        if area == layout.INBOX:
            raise _refusal(f"An earlier version waits in {path}.", "Decide on that one, then import again.")
        if not item.proposed and area != item.area:
            raise _refusal(f"It has changed, but its copy was moved to {path}.", "Edit that file yourself.")
        old = documents.load(self._root, path)
        if not import_marks.is_untouched(old.text) or not self._original_is_untouched(item, old):
            hint = phrase("To take the new version, delete that file and import with {--again}.")
            raise _refusal(f"It has changed, but {path} was edited by hand and stays as it is.", hint)
        return old

    def _original_is_untouched(self, item: Item, note: Document) -> bool:
        recorded = note.field(_ORIGINAL_FIELD)
        if recorded is None and item.original is None:
            return True
        on_disk = paths.read(self._root, _original_path(note.path))
        return revision_of(on_disk) == (recorded or NEW)

    def _propose(self, item: Item, text: str, target: str, base: str) -> ImportOffer:
        """Prepare a candidate that adds or replaces `target`."""
        data = text.encode()
        self._require_not_erased(target, data)
        commit_policy.require_fit(target, data)
        entry = documents.parse(target, data)
        if entry.sealed:
            hint = "Open it with `memory restricted read` in the vault that sealed it."
            raise _refusal("It is sealed.", hint)
        if base == NEW and layout.preference_key(target):
            # A preference has only one path, so it replaces whatever is there.
            base = revision_of(paths.read(self._root, target))
        proposal = Proposal(action="add" if base == NEW else "replace", target=target, base=base)
        return ImportOffer(origin=item.origin, entry=entry, proposal=proposal)

    def _make_changes(self, item: Item, text: str, path: str, base: str, original_base: str) -> list[Change]:
        """Return the changes that write the note, and write or remove the original beside it."""
        changes = [self._spool_change(path, base, text.encode())]
        if item.original is not None:
            changes.append(self._spool_change(_original_path(path), original_base, item.original))
        elif original_base != NEW:
            changes.append(Change(_original_path(path), original_base, None))
        return changes

    def _spool_change(self, path: str, base: str, data: bytes) -> Change:
        """Check that `data` may be written, and return a change that does not hold it in memory."""
        # Refuses a path that a link leads out of the vault.
        paths.resolve(self._root, path)
        self._require_not_erased(path, data)
        try:
            if self._spool:
                return self._writer.spool_change(self._spool, path, base, data)
            commit_policy.require_fit(path, data)
        except VaultError as error:
            if error.code == "restricted":
                error.hint = "Correct the source, or have it sealed with `memory save --content-file`."
            raise
        return Change(path, base, None)

    def _require_not_erased(self, path: str, data: bytes) -> None:
        if self._erased.bars(path, data):
            raise _refusal("It was erased with `memory forget`.", "An import never brings that back.")


def _mark_for(item: Item) -> Mark:
    original_revision = revision_of(item.original) if item.original else ""
    return Mark(
        key=import_marks.key_for(item.identity),
        content=import_marks.content_digest(item.name, item.text, original_revision),
        revised=int(item.revised),
    )


def _find_earlier(imports: EarlierImports, mark: Mark, preferred: str) -> ImportedFile | None:
    """Return the file that an earlier import made of this item: one that is up to date, if any is."""
    versions = imports.versions(mark.key)
    if not versions:
        return imports.with_lost_mark(preferred, mark.key) or imports.with_content(mark.content)
    for version in versions:
        if _is_up_to_date(version, mark):
            return version
    return max(versions, key=lambda version: version.path)


def _is_up_to_date(file: ImportedFile, mark: Mark) -> bool:
    return file.mark.content == mark.content or file.mark.revised > mark.revised


def _require_still_wanted(file: ImportedFile) -> None:
    """Refuse an item that a person removed or rejected: it does not come back by itself."""
    if file.is_removed:
        hint = phrase("{--again} brings it back.")
        raise _refusal(f"It was imported as {file.path}, and removed since.", hint)
    if layout.area_of(file.path) == layout.RECORDS:
        raise _refusal("It was rejected in a review.", f"To be asked again, delete {file.path}.")


def _with_import_fields(item: Item, mark: Mark, more: dict[str, str | None]) -> str:
    """Return the item's text with its mark, its origin and the fields it lacks. Its own id and dates stay."""
    text = _with_closed_front_matter(item.text)
    own = front_matter.read(text).fields
    defaults: dict[str, str | None] = {
        "id": naming.new_id(),
        "kind": "decision" if item.area == "logs" else None,
        "created": None if own.get("date") else dates.iso(item.date),
        "source": "import",
        **more,
    }
    fields = {key: value for key, value in defaults.items() if value and not own.get(key)}
    fields["imported_from"] = item.origin
    if item.original is not None:
        fields[_ORIGINAL_FIELD] = revision_of(item.original)
    return import_marks.add(editing.with_fields(text, fields), mark)


def _with_closed_front_matter(text: str) -> str:
    """Turn front matter that is never closed into part of the body, since it cannot take fields.

    One that marks the entry as restricted stays, so that the entry is still refused.
    """
    front = front_matter.read(text)
    is_unclosed = front.end and not front.body_start
    if is_unclosed and not documents.parse("note.md", text.encode()).restricted:
        return f"---\n---\n{text}"
    return text


def _original_path(note_path: str) -> str:
    return note_path[: -len(".md")]


def _refusal(message: str, hint: str) -> VaultError:
    """Return the error that skips an item, and leaves the vault as it is."""
    return VaultError("exists", message, hint)
