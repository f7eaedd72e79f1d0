"""The registry of everything that one machine keeps for a vault, which `forget` and `project rename` walk.

To keep something new, add one row below and get its path from that row. `forget` then searches and erases
it, unless the row says otherwise. Hooks import this module, so what only a walk needs is imported late.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from vault_tools.local import ledger
from vault_tools.local.ledger import Ledger
from vault_tools.vault import layout, private_files
from vault_tools.vault.vault import Vault

if TYPE_CHECKING:
    from vault_tools.local.record_files import Record

# The property of `Vault` that gives the folder.
Folder = Literal["state", "config", "cache"]
# What `forget` does with a store's matching records:
#   shown       they are in the preview, and those that were shown are erased
#   unshown     they are erased, and are no part of what the person confirms
#   own step    erasure/layers.py clears the whole store
#   no text     nothing, since the store cannot hold a person's text
Forget = Literal["shown", "unshown", "own step", "no text"]
# Changes one JSON object in place, given the old slug and the new.
Rename = Callable[[dict[str, Any], str, str], None]
# Takes a file and one of its records. Returns what is to stand in the record's place; None for nothing.
Erase = Callable[[Path, Any], Any]


class Store:
    """A file, or a folder of files. With `rename` it is one JSON object that names projects."""

    def __init__(
        self, name: str, *, folder: Folder = "state", forget: Forget = "shown", rename: Rename | None = None
    ) -> None:
        self.name = name
        self.folder = folder
        self.forget = forget
        self._rename = rename

    def path(self, vault: Vault) -> Path:
        """Return where this machine keeps the store for `vault`. It need not exist."""
        folder: Path = getattr(vault, self.folder)
        return folder / self.name

    def scan(self, vault: Vault) -> Iterator["Record"]:
        """Yield the records that a preview of `forget` has to search."""
        from vault_tools.local import record_files

        if self.forget == "shown":
            for file in record_files.files_at(self.path(vault)):
                yield from record_files.read(file)

    def erase(self, vault: Vault, erase_shown: Erase, erase_any: Erase) -> None:
        """Put each record through the function that suits this store. The caller holds the ledgers' lock."""
        from vault_tools.local import record_files

        erase = {"shown": erase_shown, "unshown": erase_any}.get(self.forget)
        if erase:
            for file in record_files.files_at(self.path(vault)):
                record_files.rewrite(file, partial(erase, file))

    def rename_project(self, vault: Vault, old: str, new: str) -> None:
        """Give the project `new` what the store has for `old`. The caller holds the ledgers' lock."""
        if self._rename:
            with private_files.editing_json(self.path(vault)) as stored:
                self._rename(stored, old, new)


class LedgerStore(Store):
    """A ledger. Its `rename` is given each record of the old project."""

    def path(self, vault: Vault) -> Path:
        """Return the ledger's file."""
        return ledger.file_of(vault, self.name)

    def open(self, vault: Vault, record_type: type[ledger.T]) -> Ledger[ledger.T]:
        """Return the ledger, for reading and changing its records."""
        return Ledger(vault, self.name, record_type)

    def rename_project(self, vault: Vault, old: str, new: str) -> None:
        """Rename the project in each of its records. The caller holds the ledgers' lock."""
        from vault_tools.local import record_files

        def renamed(record: Any) -> Any:
            if self._rename and isinstance(record, dict) and _project_of(record) == old:
                record = dict(record)
                self._rename(record, old, new)
            return record

        if self._rename:
            record_files.rewrite(self.path(vault), renamed)


def _project_of(record: dict[str, Any]) -> str | None:
    """Return the project that a record names, by its `slug` or else by its `path`."""
    if "slug" in record:
        slug: str | None = record["slug"]
        return slug
    return layout.slug_of(str(record.get("path", "")))


def _rename_use(record: dict[str, Any], old: str, new: str) -> None:
    record["path"] = f"{layout.guidance_folder(new)}/{layout.below_folder(record['path'])}"


def _rename_record(record: dict[str, Any], old: str, new: str) -> None:
    record["slug"] = new


def _rename_progress(record: dict[str, Any], old: str, new: str) -> None:
    record["slug"] = new
    if path := record.get("conversation"):
        record["conversation"] = f"{layout.area_of(path)}/{new}/{layout.below_folder(path)}"


def _rename_trigger_event(record: dict[str, Any], old: str, new: str) -> None:
    _rename_record(record, old, new)
    _rename_use(record, old, new)


def _rename_approvals(approvals: dict[str, Any], old: str, new: str) -> None:
    if commands := approvals.pop(old, None):
        approvals[new] = sorted({*approvals.get(new, ()), *commands})


def _rename_bindings(stored: dict[str, Any], old: str, new: str) -> None:
    folders = stored.setdefault("folders", {})
    for folder, slug in folders.items():
        if slug == old:
            folders[folder] = new
    stored["paused"] = sorted({new if slug == old else slug for slug in stored.get("paused", ())})
    stored["named"] = sorted({*stored.get("named", ()), new} - {old})


STORES: list[Store] = []

_S = TypeVar("_S", bound=Store)


def _row(store: _S) -> _S:
    STORES.append(store)
    return store


# The names are stored: a vault's next version must find the same files.
SCRATCH_NOTES = _row(LedgerStore("scratch", rename=_rename_record))
OBSERVATIONS = _row(LedgerStore("observations", rename=_rename_record))
REFLECTION_PROGRESS = _row(LedgerStore("reviews", rename=_rename_progress))
# It only names entries. Any read adds to it, so showing it would make every preview stale.
USAGE = _row(LedgerStore("uses", forget="unshown", rename=_rename_use))
# Those of the uses that were asked for, and did not merely come in a pack.
LOOKUPS = _row(LedgerStore("lookups", forget="unshown", rename=_rename_use))
# A slot is erased on its server first, and this list is what says where.
LLAMA_CACHES = _row(LedgerStore("slots", forget="own step"))
# Hooks add to these two at any moment, and they only name entries.
TRIGGER_COUNTS = _row(LedgerStore("triggers", forget="unshown", rename=_rename_trigger_event))
CONVERSATION_MARKS = _row(Store("fired", forget="unshown"))
UNSAVED_TEXT = _row(Store("unsaved"))
GIVEN_ENTRIES = _row(Store("given"))
LAST_INJECTION = _row(Store("last-injection.json"))
REVIEW_MARKER = _row(Store("reviewed.json"))
MACHINE_ID = _row(Store("machine.json"))
SEARCH_INDEX = _row(Store(".", folder="cache", forget="own step"))
TRIGGER_CACHE = _row(Store("triggers", folder="cache", forget="own step"))
CONFLICT_CACHE = _row(Store("conflicts", folder="cache", forget="own step"))
TEAM_COPIES = _row(Store("team", folder="cache", forget="own step"))
# It names files of a project's repository, which `forget` cannot reach. Erasing a name would undo a mute.
TEAM_CHOICES = _row(Store("team.json", forget="no text"))
PACK_CONTRADICTIONS = _row(Store("contradictions.json", folder="cache", forget="no text"))
SEALING_KEYS = _row(Store("sealing.key", folder="config", forget="no text"))
ERASED_SOURCES = _row(Store("erased-sources.json", folder="config", forget="no text"))
APPROVED_COMMANDS = _row(Store("approved-commands.json", rename=_rename_approvals))
# Keep it last: while the bindings name the old slug, a rename that was cut short can be run again.
BINDINGS = _row(Store("projects.json", rename=_rename_bindings))


def scan(vault: Vault) -> Iterator["Record"]:
    """Yield every record that a preview of `forget` has to search, in the order of the stores' paths."""
    for store in sorted([*STORES, *unregistered(vault)], key=lambda store: store.path(vault)):
        yield from store.scan(vault)


def erase(vault: Vault, erase_shown: Erase, erase_any: Erase) -> None:
    """Erase from every store: by `erase_shown` where a preview shows the records, else by `erase_any`."""
    with ledger.locked(vault):
        for store in [*STORES, *unregistered(vault)]:
            store.erase(vault, erase_shown, erase_any)


def rename_project(vault: Vault, old: str, new: str) -> None:
    """Give the project `new` all that this machine keeps for `old`."""
    with ledger.locked(vault):
        for store in STORES:
            store.rename_project(vault, old, new)


def unregistered(vault: Vault) -> list[Store]:
    """Return a store for each file in the state folder that no row knows.

    Another version may have written it, or a crash left it, and it may hold text all the same. So may the
    state of a vault that was in this one's place.
    """
    from vault_tools.local import record_files

    # The config folder's rows count too: on macOS and Windows that is the state folder.
    known = {store.path(vault) for store in STORES}
    found = []
    if vault.state.is_dir():
        for file in record_files.files_at(vault.state):
            if known.isdisjoint([file, *file.parents]):
                found.append(Store(file.relative_to(vault.state).as_posix()))
    textless = {store.name for store in STORES if store.forget == "no text"}
    for folders in vault.predecessors():
        files = record_files.files_at(folders.state)
        found += [Store(str(file)) for file in files if file.name not in textless]
    return found
