"""Reviews a saved conversation for candidates: by the calling agent, by a model, or by rules."""

import json
import time
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from vault_tools.errors import VaultError
from vault_tools.learning import answers, procedures, progress
from vault_tools.learning.answers import Finding
from vault_tools.operations import checkpoints, consulting, lessons, proposing
from vault_tools.operations.checkpoints import Saved
from vault_tools.operations.consulting import Sent, Timeout
from vault_tools.operations.proposing import Proposed
from vault_tools.operations.requests import Arg, Budget, Request
from vault_tools.operations.results import Recalled, Result, Skipped, capped
from vault_tools.operations.session import Session
from vault_tools.vault import layout, paths
from vault_tools.vault.candidates import Proposal
from vault_tools.vault.documents import Document
from vault_tools.vault.text import one_line, revision_of
from vault_tools.vault.visibility import View

BUDGET = 12_000

_KNOWN_SHARE = 0.15
_CUT = "\n[... cut to fit the budget ...]\n"


@dataclass(frozen=True)
class Spoken:
    role: str
    text: str


@dataclass(frozen=True)
class Packet(Recalled):
    """`turns` are the oldest not yet reviewed, and `remaining` counts those after them."""

    conversation: str
    instructions: str
    schema: dict[str, Any]
    known: list[str]
    turns: list[Spoken]
    remaining: int


@dataclass(frozen=True)
class Reviewed(Result):
    """`sent` is null when no model was called."""

    candidates: list[Proposed]
    skipped: list[Skipped]
    remaining: int
    sent: Sent | None = None


@dataclass(frozen=True)
class Named:
    conversation: Annotated[
        str,
        Arg("its id in `checkpoint`, or a conversation file's path or id", "ID", ("--conversation",), 4096),
    ]


@dataclass(frozen=True)
class Prepare(Named, Request[Packet]):
    _: KW_ONLY
    again: Annotated[bool, Arg("start from the first turn, reviewed or not")] = False
    budget: Budget = BUDGET


@dataclass(frozen=True, kw_only=True)
class Apply(Named, Request[Reviewed]):
    answer: Annotated[str, Arg("the review, in the packet's schema; - reads standard input", "JSON")]


@dataclass(frozen=True, kw_only=True)
class RunReview(Prepare):
    timeout: Timeout = consulting.SECONDS


def prepare(session: Session, request: Prepare) -> Packet:
    view = session.view()
    return _packet(session, request, view, checkpoints.saved_as(session, request.conversation, view))


def apply(session: Session, request: Apply) -> Reviewed:
    return _apply(
        session, checkpoints.saved_as(session, request.conversation, session.view()), request.answer
    )


def run(session: Session, request: RunReview) -> Reviewed:
    backend = consulting.backend(session)
    view = consulting.view_for(backend, session.view())
    saved = checkpoints.saved_as(session, request.conversation, view)
    if backend is None:
        session.warn("No language model was used, so only stated preferences were looked for.")
        return Reviewed(_by_rules(session, saved), [], 0)
    packet = _packet(session, request, view, saved)
    if not packet.turns or proposing.is_held(session):
        return Reviewed([], [], packet.remaining)
    material = json.dumps({"known": packet.known, "turns": list(map(vars, packet.turns))}, ensure_ascii=False)
    system = f"{packet.instructions}\n{json.dumps(packet.schema)}"
    prompt = consulting.Prompt(system, material, packet.schema, request.timeout)
    titled = [
        card.path
        for card in session.library.cards(view, layout.GUIDANCE)
        if one_line(card.title) in packet.known
    ]
    reply, sent = consulting.consult(session, backend, prompt, [*saved.paths, *titled])
    return _apply(session, saved, reply.text, sent)


def _packet(session: Session, request: Prepare, view: View, saved: Saved) -> Packet:
    slug, allowance = session.project(), int(request.budget * _KNOWN_SHARE)
    start = 0 if request.again else progress.of(session.vault, slug, saved.name).reviewed
    cards = sorted(session.library.cards(view, layout.GUIDANCE), key=lambda card: -(card.created or 0))
    known = capped((one_line(card.title) for card in cards), len, allowance)
    room = max(request.budget - sum(map(len, known)), 2 * len(_CUT))
    half = (room - len(_CUT)) // 2
    spoken = (
        Spoken(speaker, text if len(text) <= room else text[:half] + _CUT + text[-half:])
        for speaker, text in saved.turns[start:]
    )
    turns = capped(spoken, lambda turn: len(turn.role) + len(turn.text), room)
    end = min(start + len(turns), len(saved.turns))
    progress.update(session.vault, slug, saved.name, lambda p: p._replace(reviewed=start, offered=end))
    return Packet(
        request.conversation, answers.INSTRUCTIONS, answers.SCHEMA, known, turns, len(saved.turns) - end
    )


def _apply(session: Session, saved: Saved, answer: str, sent: Sent | None = None) -> Reviewed:
    items, offers, skipped = answers.items_of(answer), [], []
    if len(items) > answers.MOST:
        skipped.append(Skipped(f"candidates after {answers.MOST}", f"a review gives at most {answers.MOST}"))
    for number, item in enumerate(items[: answers.MOST], 1):
        try:
            offers.append(_offer(session, saved, answers.finding_of(item, saved.turns)))
        except ValueError as error:
            skipped.append(Skipped(f"candidate {number}", str(error)))
    # An agent can mend its answer and send it again. A model would only repeat it, so that review moves on.
    if skipped and not offers and not sent:
        reasons = "; ".join(f"{its.item}: {its.reason}" for its in skipped)
        raise VaultError(
            "bad_input", f"Nothing was proposed ({reasons}).", "Mend the answer, or send no candidates."
        )
    proposed = proposing.offer(
        session, [offer for offer in offers if not proposing.is_known(session, offer[0])]
    )
    if len(proposed) < len(offers) and not proposing.is_held(session):
        session.warn(f"{len(offers) - len(proposed)} are in force or in the inbox, or were rejected.")
    now = progress.update(
        session.vault, session.project(), saved.name, lambda p: p._replace(reviewed=p.offered, counted=0)
    )
    return Reviewed(proposed, skipped, max(0, len(saved.turns) - now.reviewed), sent)


def _offer(session: Session, saved: Saved, found: Finding) -> tuple[Document, Proposal]:
    """The project, the path and the audience come from the call and the conversation, never the answer."""
    parts = {
        "text": procedures.body(found.premise, found.steps, found.why)
        if found.kind == "procedure"
        else found.text
    }
    if found.kind == "lesson":
        parts = {"premise": found.premise, "guidance": found.text, "why": found.why}
    words = found.quote.split()
    place = next(
        (
            p
            for turn, p in zip(saved.turns, saved.paths, strict=True)
            if " ".join(words) in " ".join(turn.text.split())
        ),
        saved.name,
    )
    fields = lessons.NewEntry(
        title=None if found.key else found.title,
        source="reflection",
        evidence=[found.quote, place],
        confidentiality="internal" if saved.is_internal else None,
    )
    entry = lessons.draft(session, fields, parts, found.key or None, found.kind)
    existing = paths.read(session.vault.root, entry.path) if found.key else None
    note = f"From the words: {one_line(found.quote, 200)}"
    return entry, Proposal(
        "add" if existing is None else "replace", entry.path, revision_of(existing), note=note
    )


def _by_rules(session: Session, saved: Saved) -> list[Proposed]:
    """The turns stay unreviewed, since rules find no lessons in them."""
    from vault_tools.learning.events import Event
    from vault_tools.learning.preferences import statements, verdicts
    from vault_tools.operations import preferences

    said = [
        Event(
            path,
            session.slug,
            time.time(),
            "behaviour",
            signal.text or one_line(text, 300),
            [signal._replace(everywhere=False)],
        )
        for (speaker, text), path in zip(saved.turns, saved.paths, strict=True)
        if speaker.lower() in answers.PERSON
        for signal in statements.signals_in(text)
    ]
    settled = {
        place: found for place, items in verdicts.by_key(said).items() if (found := verdicts.verdict(items))
    }
    return preferences.propose(session, settled, saved.is_internal)
