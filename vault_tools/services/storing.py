"""The common end of every write of one entry: seal it if need be, look for conflicts, commit."""

import time
from collections.abc import Collection, Sequence

from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import check_advice, trigger_advice
from vault_tools.services.conflicts import judge_neighbours
from vault_tools.vault import commit_policy, layout
from vault_tools.vault.change import Change
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document


def store(
    session: Session,
    path: str,
    base: str,
    data: bytes,
    within: Collection[str],
    *,
    verb: str | None = None,
    title: str | None = None,
    reason: str = "",
    allow_secret: bool = False,
    also: Sequence[Change] = (),
) -> Written:
    """Write one entry, and the changes in `also`, as one commit. A restricted entry is sealed.

    The commit's subject is `verb: title`; by default the command's name and the entry's title.
    """
    document = documents.parse(path, data)
    verb = verb or session.command.name
    if document.restricted and not document.sealed:
        if document.doubt:
            raise commit_policy.unsealed_error(document)
        from vault_tools.services import sealed_entries

        return sealed_entries.store_sealed(session, document, data, base, within, verb, also)
    for problem in document.problems:
        session.warn(f"{path}, line {problem.line}: {problem.message}")
    warn_if_expired(session, document)
    trigger_advice.warn_of_faults(session, document)
    check_advice.warn_if_failing(session, document)
    neighbours = judge_neighbours(session, document, ignoring=[change.path for change in also])
    subject = f"{verb}: {title or document.title}"
    commit = session.write([Change(path, base, data), *also], subject, within, reason, allow_secret)
    return Written(
        workspace=session.vault.workspace,
        path=path,
        revision=document.revision,
        commit=commit,
        id=document.id,
        status="active",
        conflicts=neighbours.conflicts,
        related=neighbours.related,
    )


def warn_if_expired(session: Session, entry: Document) -> None:
    """Tell the caller if the guidance that they write is already too old to be recalled."""
    end = entry.access.valid_until
    if layout.is_guidance(entry.path) and end is not None and end < time.time():
        session.warn(f"{entry.path} is past its valid_until, so it is not recalled.")
