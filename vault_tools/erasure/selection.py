"""An erasure while it is being worked out: the versions that it takes, and how each is shown."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vault_tools.erasure import tombstones
from vault_tools.erasure.contents import Content, envelope_of
from vault_tools.erasure.criteria import Criteria
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.erasure.plan import Plan
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git.rewriting import Rewrite
from vault_tools.vault.revisions import NEW, revision_of

_MOST_PARTS_NAMED = 8
# An import's digests of the text as it was would let what is cut out be guessed.
_DIGESTS = re.compile(r"(?m)(?<=^import_mark: k\w{16})-.*|(?<=^original_revision: ).*")


class Taken(NamedTuple):
    """`data` takes the version's place, if anything does. `mark` stands for it before it is sealed anew."""

    data: bytes | None
    parts: tuple[str, ...] = ()
    mark: str = NEW


class Selection:
    """`spared` says, by path, why a match is left alone. `settled` commits keep their messages."""

    def __init__(self, inventory: Inventory, sought: Criteria) -> None:
        self.inventory, self.sought = inventory, sought
        self.taken: dict[Version, Taken] = {}
        self.spared: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.messages: dict[str, str] = {}
        self.references: dict[str, str] = {}
        self.notes: dict[str, Path] = {}
        self.strays: list[str] = []
        self.unopened: list[str] = []
        self.settled: set[str] = set()

    def remove(self, version: Version) -> None:
        self.taken[version] = Taken(None)

    def replace(self, version: Version, content: Content, text: str, parts: tuple[str, ...]) -> None:
        data = content.with_text(_DIGESTS.sub(lambda found: re.sub("[0-9a-f]{16,}", _zeros, found[0]), text))
        stored = content.stored(data, "erased.md" if self.sought.is_in_name(content.name) else content.name)
        is_withheld = content.envelope or (content.document and content.document.restricted)
        self.taken[version] = Taken(stored, ("a part",) if is_withheld else parts, revision_of(data))

    def is_removed(self, version: Version) -> bool:
        return version in self.taken and self.taken[version].data is None

    @property
    def rewrite(self) -> Rewrite:
        edits = defaultdict[str, dict[str, str]](dict)
        for (path, revision), taken in self.taken.items():
            edits[path][revision] = revision_of(taken.data)
        return Rewrite(dict(edits), self.names, self.messages)

    def targets(self) -> dict[str, str]:
        """What happens to each path."""
        rewrite, versions = self.rewrite, defaultdict[str, list[Version]](list)
        for version in self.inventory.born:
            if version.path in rewrite.edits or (self.names and rewrite.path(version.path) != version.path):
                versions[version.path].append(version)
        return {path: self._described(versions[path], rewrite.path(path)) for path in sorted(versions)}

    def others(self) -> list[str]:
        """What else changes, in words."""
        files = list(self.notes.values())
        said = [f"{_counted(files.count(file), 'record')} in {file}" for file in dict.fromkeys(files)]
        said += [f"{old} is renamed {new}" for old, new in self.references.items()]
        said += [f"{_counted(len(self.messages), 'commit or tag message')}"] * bool(self.messages)
        return said + [f"{_counted(len(self.strays), 'Git object')} that nothing refers to"] * bool(
            self.strays
        )

    @property
    def digest(self) -> str:
        taken = sorted((*version, taken.mark) for version, taken in self.taken.items())
        rest = [self.names, self.messages, self.references, sorted(self.notes), self.strays]
        return hashlib.sha256(json.dumps([taken, rest], sort_keys=True).encode()).hexdigest()[:16]

    def plan(self) -> Plan:
        inventory, rewrite = self.inventory, self.rewrite
        head = inventory.repository.head_id()
        commits = inventory.objects.history([head] if head else [])
        kept = {
            d.after
            for c in commits
            for d in inventory.changes[c.id]
            if Version(d.path, d.after) not in self.taken
        }
        lost = [entry for version in self.taken if (entry := self._entry(version))]
        return Plan(
            self.sought,
            rewrite,
            {revision_of(taken.data): taken.data for taken in self.taken.values() if taken.data is not None},
            self.references,
            sorted(self.notes),
            list(self.targets()),
            sorted(kept - {NEW}),
            sorted(set(self._ids_that_end())),
            sorted({its_id for entry in lost if (its_id := tombstones.chat_id(entry))}),
            sorted({source for entry in lost if (source := tombstones.source_of(entry))}),
            len([*self.taken, *self.names, *self.messages, *self.references, *self.notes, *self.strays]),
        )

    def _ids_that_end(self) -> Iterator[str]:
        """The random ids that no surviving version has. A copy or a candidate may share an entry's id."""
        entries = (self._entry(version) for version in self.taken if self.is_removed(version))
        ids = {its_id for entry in entries if entry and (its_id := tombstones.random_id(entry))}
        if ids:
            ids -= {self.inventory.id_of(v) for v in self.inventory.born if not self.is_removed(v)}
        return (its_id for its_id in ids if not self.sought.has_topic(its_id))

    def _entry(self, version: Version) -> Document | None:
        content = self.inventory.opened(version)
        if content and not content.envelope:
            return content.document
        return envelope_of(version.path, self.inventory.data(version))

    def _described(self, versions: list[Version], new_path: str) -> str:
        taken = [self.taken[version] for version in versions if version in self.taken]
        parts = list(dict.fromkeys(part for one in taken for part in one.parts))
        more = len(parts) - _MOST_PARTS_NAMED
        named = ", ".join(parts[:_MOST_PARTS_NAMED]) + f" and {more} more" * (more > 0)
        whole = sum(one.data is None for one in taken)
        present = [version for version in versions if version in self.inventory.present]
        if whole == len(versions):
            said = [f"the whole file, {_counted(whole, 'version')}" + " (in history only)" * (not present)]
        else:
            said = [f"{whole} of its {len(versions)} versions"] * bool(whole)
            said += [f"from {_counted(len(taken) - whole, 'version')}: {named}"] * bool(parts)
            said += ["the current text stays"] * any(version not in self.taken for version in present)
            said += [f"it is renamed {new_path}"] * (new_path != versions[0].path)
        return "; ".join(said)


def _zeros(digest: re.Match[str]) -> str:
    return "0" * len(digest[0])


def _counted(count: int, what: str) -> str:
    return f"{count} {what}{'s' * (count != 1)}"
