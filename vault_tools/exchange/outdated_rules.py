"""Compares the rules that were imported from a file with those that it has now."""

import difflib
import os
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import import_marks
from vault_tools.exchange.items import INCLUDE_MARK
from vault_tools.vault import layout, scan
from vault_tools.vault.format import candidates, documents, imported_rules
from vault_tools.vault.format.documents import Document
from vault_tools.vault.vault import Vault

# A new rule is a rewording of an old one if this share of their characters match.
_REWORDED_SHARE = 0.6
# The comparison is quadratic, so a long rule is judged by its start.
_COMPARED_CHARS = 300


class RuleSource(NamedTuple):
    """An instruction file as it is shown to the person, and the area that its rules were imported to."""

    origin: str
    area: str

    @classmethod
    def of(cls, origin: str, area: str) -> "RuleSource":
        """Return the source of a rule. For one in a file that another imports, that is the other."""
        return cls(origin.partition(INCLUDE_MARK)[0], area)

    @property
    def path(self) -> Path:
        """Where the file is on this machine."""
        return Path(os.path.expanduser(self.origin))


class StoredRule(NamedTuple):
    """An imported rule, in force or waiting in the inbox."""

    file: Document
    source: RuleSource
    key: str

    @property
    def is_waiting(self) -> bool:
        """Whether it is still a candidate."""
        return layout.area_of(self.file.path) == layout.INBOX


def load_stored(vault: Vault, slug: str) -> list[StoredRule]:
    """Return the imported rules of a project and the global ones, with those that wait for review."""
    rules = []
    for folder in ("global", layout.guidance_folder(slug), layout.INBOX):
        for file in _load_folder(vault, folder):
            target = candidates.read(file).proposal.target if folder == layout.INBOX else file.path
            mark = import_marks.read(file.text)
            origin = file.field("imported_from")
            if mark and origin and file.kind == "fact" and layout.slug_of(target) in (None, slug):
                source = RuleSource.of(origin, layout.area_of(target))
                rules.append(StoredRule(file, source, mark.key))
    return rules


def list_answered(vault: Vault, slug: str) -> set[tuple[str, str]]:
    """Return the path and revision of each entry whose replacement or retirement a person has rejected."""
    answered = set()
    for folder in (candidates.rejections_folder(slug), candidates.rejections_folder(None)):
        for file in _load_folder(vault, folder):
            proposal = candidates.read(file).proposal
            if proposal.action in ("replace", "retire") and file.field("source") == "import":
                answered.add((proposal.target, proposal.base))
    return answered


def pair_reworded(old: list[Document], new: dict[str, Document]) -> dict[str, Document]:
    """Return the old rule that each new one rewords, by the new one's key. The closest pairs go first."""
    old_words = {earlier.path: _read_own_words(earlier) for earlier in old}
    scored = []
    for key, entry in new.items():
        matcher = difflib.SequenceMatcher(b=_read_own_words(entry), autojunk=False)
        for path, words in old_words.items():
            matcher.set_seq1(words)
            if matcher.quick_ratio() >= _REWORDED_SHARE and matcher.ratio() >= _REWORDED_SHARE:
                scored.append((matcher.ratio(), key, path))
    unpaired = {earlier.path: earlier for earlier in old}
    pairs = {}
    for _, key, path in sorted(scored, reverse=True):
        if key not in pairs and path in unpaired:
            pairs[key] = unpaired.pop(path)
    return pairs


def _read_own_words(entry: Document) -> str:
    return imported_rules.parse(entry.body).words[:_COMPARED_CHARS]


def _load_folder(vault: Vault, folder: str) -> list[Document]:
    """Return the files below a folder. One that cannot be read is left to `doctor`."""
    files = []
    for path, _ in scan.markdown(vault.root, folder):
        try:
            files.append(documents.load(vault.root, path))
        except VaultError:
            continue
    return files
