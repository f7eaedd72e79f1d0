"""Reviews a saved conversation for candidates: by the calling agent, by a model, or by rules."""

import json
import time
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import Arg, Budget, Request
from vault_tools.core.results import Recalled, Result, Skipped, capped, skipped_lines
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning import procedures, reflection_progress, reflection_schema
from vault_tools.learning.reflection_schema import Finding
from vault_tools.models.llm.backend import Prompt
from vault_tools.services import llm, new_entries, queue
from vault_tools.services.llm import Sent, Timeout
from vault_tools.services.new_entries import compose_entry
from vault_tools.services.queue import Proposed, proposed_lines
from vault_tools.services.saved_conversations import SavedConversation, load_conversation
from vault_tools.text.display import counted, one_line
from vault_tools.vault import layout, paths
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import revision_of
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

    def blocks(self) -> Iterator[Block]:
        import json

        if not self.turns:
            yield Line("Every saved turn has been reviewed. --again starts from the first.")
            return
        yield Line(self.instructions)
        yield from (Quote(turn.role, (), turn.text) for turn in self.turns)
        if self.known:
            yield Quote("Known already", (), "\n".join(self.known))
        yield Quote("Schema", (), json.dumps(self.schema))
        yield Line("Send the answer with `memory reflect apply ID --answer JSON`.", "dim")


@dataclass(frozen=True)
class Reviewed(Result):
    """`sent` is null when no model was called."""

    candidates: list[Proposed]
    skipped: list[Skipped]
    remaining: int
    sent: Sent | None = None

    def blocks(self) -> Iterator[Block]:
        yield from proposed_lines(self.candidates) if self.candidates else [Line("Nothing was proposed.")]
        yield from skipped_lines(self.skipped)
        if self.remaining:
            yield Line(f"Left for the next review: {counted(self.remaining, 'turn')}.")
        if self.sent:
            yield Line(str(self.sent), "dim")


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
    timeout: Timeout = llm.SECONDS


def prepare(session: Session, request: Prepare) -> Packet:
    view = session.view()
    return _packet(session, request, view, load_conversation(session, request.conversation, view))


def apply(session: Session, request: Apply) -> Reviewed:
    return _apply(session, load_conversation(session, request.conversation, session.view()), request.answer)


def run(session: Session, request: RunReview) -> Reviewed:
    backend = llm.backend(session)
    view = llm.view_for(backend, session.view())
    saved = load_conversation(session, request.conversation, view)
    if backend is None:
        session.warn("No language model was used, so only stated preferences were looked for.")
        return Reviewed(_by_rules(session, saved), [], 0)
    packet = _packet(session, request, view, saved)
    if not packet.turns or queue.is_held(session):
        return Reviewed([], [], packet.remaining)
    material = json.dumps({"known": packet.known, "turns": list(map(vars, packet.turns))}, ensure_ascii=False)
    system = f"{packet.instructions}\n{json.dumps(packet.schema)}"
    prompt = Prompt(system, material, packet.schema, request.timeout)
    titled = [
        card.path
        for card in session.index.files(view, layout.GUIDANCE)
        if one_line(card.title) in packet.known
    ]
    reply, sent = llm.consult(session, backend, prompt, [*saved.paths, *titled])
    return _apply(session, saved, reply.text, sent)


def _packet(session: Session, request: Prepare, view: View, saved: SavedConversation) -> Packet:
    slug, allowance = session.project(), int(request.budget * _KNOWN_SHARE)
    start = 0 if request.again else reflection_progress.load(session.vault, slug, saved.name).reviewed
    cards = sorted(session.index.files(view, layout.GUIDANCE), key=lambda card: -(card.created or 0))
    known = capped((one_line(card.title) for card in cards), len, allowance)
    room = max(request.budget - sum(map(len, known)), 2 * len(_CUT))
    half = (room - len(_CUT)) // 2
    spoken = (
        Spoken(speaker, text if len(text) <= room else text[:half] + _CUT + text[-half:])
        for speaker, text in saved.turns[start:]
    )
    turns = capped(spoken, lambda turn: len(turn.role) + len(turn.text), room)
    end = min(start + len(turns), len(saved.turns))
    reflection_progress.update(
        session.vault, slug, saved.name, lambda p: p._replace(reviewed=start, offered=end)
    )
    return Packet(
        request.conversation,
        reflection_schema.INSTRUCTIONS,
        reflection_schema.SCHEMA,
        known,
        turns,
        len(saved.turns) - end,
    )


def _apply(session: Session, saved: SavedConversation, answer: str, sent: Sent | None = None) -> Reviewed:
    items, offers, skipped = reflection_schema.items_of(answer), [], []
    if len(items) > reflection_schema.MOST:
        skipped.append(
            Skipped(
                f"candidates after {reflection_schema.MOST}",
                f"a review gives at most {reflection_schema.MOST}",
            )
        )
    for number, item in enumerate(items[: reflection_schema.MOST], 1):
        try:
            offers.append(_offer(session, saved, reflection_schema.finding_of(item, saved.turns)))
        except ValueError as error:
            skipped.append(Skipped(f"candidate {number}", str(error)))
    # An agent can mend its answer and send it again. A model would only repeat it, so that review moves on.
    if skipped and not offers and not sent:
        reasons = "; ".join(f"{its.item}: {its.reason}" for its in skipped)
        raise VaultError(
            "bad_input", f"Nothing was proposed ({reasons}).", "Mend the answer, or send no candidates."
        )
    proposed = queue.offer(session, [offer for offer in offers if not queue.is_known(session, offer[0])])
    if len(proposed) < len(offers) and not queue.is_held(session):
        session.warn(f"{len(offers) - len(proposed)} are in force or in the inbox, or were rejected.")
    now = reflection_progress.update(
        session.vault, session.project(), saved.name, lambda p: p._replace(reviewed=p.offered, counted=0)
    )
    return Reviewed(proposed, skipped, max(0, len(saved.turns) - now.reviewed), sent)


def _offer(session: Session, saved: SavedConversation, found: Finding) -> tuple[Document, Proposal]:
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
    fields = new_entries.NewEntry(
        title=None if found.key else found.title,
        source="reflection",
        evidence=[found.quote, place],
        confidentiality="internal" if saved.is_internal else None,
    )
    entry = compose_entry(session, fields, parts, found.key or None, found.kind)
    existing = paths.read(session.vault.root, entry.path) if found.key else None
    note = f"From the words: {one_line(found.quote, 200)}"
    return entry, Proposal(
        "add" if existing is None else "replace", entry.path, revision_of(existing), note=note
    )


def _by_rules(session: Session, saved: SavedConversation) -> list[Proposed]:
    """The turns stay unreviewed, since rules find no lessons in them."""
    from vault_tools.learning.events import Event
    from vault_tools.learning.preferences import statements, weighing
    from vault_tools.services.preferences import propose_preferences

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
        if speaker.lower() in reflection_schema.PERSON
        for signal in statements.signals_in(text)
    ]
    settled = {
        place: found for place, items in weighing.by_key(said).items() if (found := weighing.settle(items))
    }
    return propose_preferences(session, settled, saved.is_internal)
