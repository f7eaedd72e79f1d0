"""An erasure while it is being worked out: the versions, names, messages and records that it takes."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from vault_tools.erasure.contents import Content
from vault_tools.erasure.criteria import ERASED_NAME, Criteria
from vault_tools.erasure.cuts import Cut
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.vault.git.rewriting import Rewrite
from vault_tools.vault.revisions import NEW, revision_of

# Short enough to type after --plan.
_DIGEST_CHARS = 16
# An import's digests of the text as it was would let what is cut out be guessed.
_IMPORT_DIGESTS = re.compile(r"(?m)(?<=^import_mark: k\w{16})-.*|(?<=^original_revision: ).*")


class Taken(NamedTuple):
    """What becomes of a version. `data` takes its place, if anything does, and `parts` names what it loses.

    `fingerprint` stands for `data` in the selection's digest, since sealing gives other bytes each time.
    """

    data: bytes | None
    parts: tuple[str, ...] = ()
    fingerprint: str = NEW


class Selection:
    """All that an erasure is going to change, and what it leaves alone."""

    def __init__(self, inventory: Inventory, criteria: Criteria) -> None:
        self.inventory = inventory
        self.criteria = criteria
        self.taken: dict[Version, Taken] = {}
        # By path, why a match is left alone.
        self.spared: dict[str, str] = {}
        # By path, why it is taken, where a person did not ask for it here.
        self.reasons: dict[str, str] = {}
        # By the path of a file or folder, the new last part of that path.
        self.names: dict[str, str] = {}
        # By the id of a commit or tag, its new message.
        self.messages: dict[str, str] = {}
        # By the name of a branch or tag, its new name.
        self.references: dict[str, str] = {}
        # By the digest of a record beside the vault, its file.
        self.records: dict[str, Path] = {}
        self.stray_objects: list[str] = []
        # The paths of sealed files that could not be searched.
        self.unopened: list[str] = []
        # The commits whose messages are not searched, since an earlier erasure has decided them.
        self.settled_commits: set[str] = set()

    def remove(self, version: Version) -> None:
        """Take all of a version."""
        self.taken[version] = Taken(None)

    def replace(self, version: Version, content: Content, text: str, parts: tuple[str, ...]) -> None:
        """Take the named parts of a version, and leave `text`."""
        data = content.encode(_IMPORT_DIGESTS.sub(_zero_digests, text))
        name = f"{ERASED_NAME}.md" if self.criteria.is_in_name(content.name) else content.name
        if content.envelope or (content.document and content.document.restricted):
            # The preview must not show a restricted entry's headings.
            parts = ("a part",)
        stored = content.seal_again(data, name)
        self.taken[version] = Taken(data=stored, parts=parts, fingerprint=revision_of(data))

    def apply_cut(self, version: Version, cut: Cut) -> None:
        """Take as much of a version as `cut` says."""
        if cut.text is None:
            self.remove(version)
        else:
            self.replace(version, self.inventory.content(version), cut.text, cut.parts)

    def is_removed(self, version: Version) -> bool:
        """Return whether all of a version is taken."""
        return version in self.taken and self.taken[version].data is None

    def removed_versions(self) -> list[Version]:
        """Return the versions of which all is taken."""
        return [version for version in self.taken if self.is_removed(version)]

    def surviving_versions(self) -> list[Version]:
        """Return the versions of which all or a part stays."""
        return [version for version in self.inventory.versions if not self.is_removed(version)]

    def text_left(self, version: Version) -> str:
        """Return the text that remains of a version that is taken."""
        return Content(version.path, self.taken[version].data or b"", self.inventory.keys).text or ""

    def rewrite(self) -> Rewrite:
        """Return what this changes in Git's history."""
        edits: dict[str, dict[str, str]] = {}
        for version, taken in self.taken.items():
            edits.setdefault(version.path, {})[version.revision] = revision_of(taken.data)
        return Rewrite(edits=edits, names=self.names, messages=self.messages)

    def changed_versions(self) -> dict[str, list[Version]]:
        """Return all the versions of each path that is edited or renamed, sorted by path."""
        rewrite = self.rewrite()
        by_path: dict[str, list[Version]] = {}
        for version in self.inventory.versions:
            if version.path in rewrite.edits or (self.names and rewrite.path(version.path) != version.path):
                by_path.setdefault(version.path, []).append(version)
        return dict(sorted(by_path.items()))

    def digest(self) -> str:
        """Return the name by which a person confirms exactly this selection."""
        taken = sorted((*version, taken.fingerprint) for version, taken in self.taken.items())
        rest = [self.names, self.messages, self.references, sorted(self.records), self.stray_objects]
        return hashlib.sha256(json.dumps([taken, rest], sort_keys=True).encode()).hexdigest()[:_DIGEST_CHARS]


def _zero_digests(field: re.Match[str]) -> str:
    return re.sub("[0-9a-f]{16,}", lambda digest: "0" * len(digest[0]), field[0])
