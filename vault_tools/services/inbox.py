"""Finds and describes the candidates that wait."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from vault_tools.core.blocks import Block, Line, Quote, Revision, place
from vault_tools.core.results import capped
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError, UsageError, VaultError
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault.format import candidates
from vault_tools.vault.format.candidates import Candidate

# How each relation between a candidate and an entry is put into words.
RELATIONS = {
    "target": "it would change",
    "similar": "it resembles",
    "duplicate": "it repeats",
    "contradicts": "it contradicts",
    "refines": "it refines",
}


@dataclass(frozen=True)
class Related:
    """An entry to hold against a candidate. Besides a conflict, `relation` may be `target` or `similar`."""

    path: str
    section: str | None
    revision: str
    relation: str
    text: str


@dataclass(frozen=True)
class Waiting:
    """A candidate, as a caller is shown it."""

    id: str
    path: str
    revision: str
    kind: str
    title: str
    text: str
    action: str
    target: str
    source: str | None
    evidence: list[str]
    note: str | None
    related: list[Related] = field(default_factory=list)
    # What each of its triggers would do, in plain words.
    triggers: list[str] = field(default_factory=list)
    # The file that an import took it from.
    imported_from: str | None = None
    # What accepting it would do to an existing target. Only a candidate that is shown alone has it.
    diff: str | None = None


def waiting_candidates(session: Session, everywhere: bool = False) -> list[Candidate]:
    """Return the project's candidates and the global ones. With no project named, return all."""
    waiting = _drop_withheld(session, candidates.waiting(session.vault.root))
    return [candidate for candidate in waiting if everywhere or _is_in_scope(session, candidate)]


def named_candidates(session: Session, names: Sequence[str], everywhere: bool = False) -> list[Candidate]:
    """Return the candidates with these ids or paths. Refuse one of another project, unless `everywhere`."""
    waiting = waiting_candidates(session, everywhere=True)
    found = []
    for name in names:
        candidate = _find_by_name(session, waiting, name)
        if not everywhere and not _is_in_scope(session, candidate):
            message = f"The candidate {name} belongs to another project than {session.slug}."
            hint = "Decide on it from its own project, or in `memory review`."
            raise VaultError("wrong_scope", message, hint)
        found.append(candidate)
    return found


def describe_candidate(candidate: Candidate, related: Sequence[Related] = ()) -> Waiting:
    """Return a candidate as a caller is shown it, without any words of a restricted one."""
    file = candidate.file
    if file.restricted:
        title = "A restricted entry"
        text = f"Restricted. `memory restricted read {file.path}` shows it."
        evidence = []
    else:
        title = file.title
        text = candidate.text
        evidence = list(file.evidence)
    return Waiting(
        id=candidate.id,
        path=file.path,
        revision=file.revision,
        kind=file.kind,
        title=title,
        text=text,
        action=candidate.proposal.action,
        target=candidate.proposal.target,
        source=file.field("source"),
        evidence=evidence,
        note=candidate.proposal.note,
        related=list(related),
        triggers=describe_triggers(candidate),
        imported_from=None if file.restricted else file.field("imported_from"),
    )


def describe_triggers(candidate: Candidate) -> list[str]:
    """Return, in plain words, the triggers that accepting a candidate would put in force."""
    file = candidate.file
    if not file.when or file.restricted or candidate.proposal.action == "retire":
        return []
    from vault_tools.triggers import explaining

    return [explaining.describe(trigger) for trigger in file.when]


def describe_within_budget(waiting: Sequence[Candidate], budget: int) -> list[Waiting]:
    """Describe the first candidates whose texts fit in `budget` characters."""
    return capped(map(describe_candidate, waiting), lambda described: len(described.text), budget)


def candidate_blocks(listed: list[Waiting]) -> Iterator[Block]:
    """Yield each candidate, followed by the entries that it touches."""
    for waiting in listed:
        plan = f"candidate to {waiting.action} {waiting.target or 'an entry'}"
        facts = (plan, f"id {waiting.id}", Revision(waiting.revision))
        yield Quote(waiting.path, facts, waiting.text, alert=waiting.note or "")
        for sentence in waiting.triggers:
            yield Line(f"Trigger: {sentence}")
        yield from map(_quote_related, waiting.related)
    if not listed:
        yield Line("The inbox is empty.")


def _quote_related(entry: Related) -> Quote:
    facts = (f"{RELATIONS[entry.relation]} this entry", Revision(entry.revision))
    return Quote(place(entry.path, entry.section), facts, entry.text)


def _is_in_scope(session: Session, candidate: Candidate) -> bool:
    return not session.slug or candidate.proposal.slug in (None, session.slug)


def _find_by_name(session: Session, waiting: Sequence[Candidate], name: str) -> Candidate:
    wanted = name.removeprefix("./")
    matches = [candidate for candidate in waiting if wanted in (candidate.id, candidate.file.path)]
    if not matches:
        message = f"No candidate {name[:ECHOED_CHARS]!r} waits in the workspace {session.vault.workspace}."
        raise NotFoundError(message, "`memory inbox` lists those that do.")
    if len(matches) > 1:
        raise UsageError(f"Several candidates have the id {name}.", "Name one by its path.")
    return matches[0]


def _drop_withheld(session: Session, waiting: Sequence[Candidate]) -> list[Candidate]:
    """Leave out each candidate that repeats, in plain text, an entry that is now marked restricted."""
    quoted = {
        candidate.file.path: candidate.proposal.target
        for candidate in waiting
        if candidate.proposal.action != "add" and not candidate.file.restricted
    }
    restricted = {entry.path for entry in load_unfiltered(session, set(quoted.values())) if entry.restricted}
    return [candidate for candidate in waiting if quoted.get(candidate.file.path) not in restricted]
