"""Reads the claims of a file that the index has listed."""

from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.guards.relations import Claim
from vault_tools.search.results import IndexedFile
from vault_tools.services.conflicts import claim_of, claim_of_lesson
from vault_tools.text.decoding import decode, with_line_feeds
from vault_tools.vault import paths
from vault_tools.vault.format import documents, sections
from vault_tools.vault.revisions import revision_of


class SectionClaim(NamedTuple):
    """What a section claims. `section` is its name, which is None for a whole file."""

    section: str | None
    claim: Claim


def read_claims(session: Session, file: IndexedFile) -> list[SectionClaim] | None:
    """Return the claims of a file's sections, or None if it has changed since it was listed."""
    try:
        data = paths.read(session.root_of(file.path), file.path)
    except VaultError:
        return None
    if data is None or revision_of(data) != file.revision:
        return None
    if claim := _read_single_lesson(file, data):
        return [SectionClaim(section=None, claim=claim)]
    entry = documents.parse(file.path, data)
    claims = []
    for section in entry.sections:
        if claim := claim_of(entry, section):
            claims.append(SectionClaim(section=section.name, claim=claim))
    return claims


def _read_single_lesson(file: IndexedFile, data: bytes) -> Claim | None:
    """Return the claim of a file that is one lesson and nothing else, and None for any other.

    The index has said all that the fields would, so they are not parsed. That halves the work.
    """
    from vault_tools.vault.format import front_matter

    if file.kind != "lesson":
        return None
    text = with_line_feeds(decode(data, file.path))
    blocks = sections.blocks(text, front_matter.locate(text).body_start)
    if len(blocks) == 1 and blocks[0].is_lesson:
        return claim_of_lesson(blocks[0].parts)
    return None
