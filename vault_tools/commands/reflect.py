"""The `reflect` commands: find candidates in a saved conversation, by the calling agent, a model or rules."""

import json
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import PATH_CHARS, Arg, Budget, Request
from vault_tools.core.results import Recalled, Result, Skipped, capped, skipped_lines
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning import procedures, reflection_progress, reflection_schema
from vault_tools.learning.reflection_schema import MAX_CANDIDATES, Finding
from vault_tools.models.llm.backend import Prompt
from vault_tools.services import llm, new_entries, queue
from vault_tools.services.llm import Sent, Timeout
from vault_tools.services.queue import Proposed, proposed_lines
from vault_tools.services.saved_conversations import SavedConversation, load_conversation
from vault_tools.text.display import counted, one_line
from vault_tools.text.phrases import phrase, sentences
from vault_tools.vault import layout
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View

# Characters. With the instructions and the schema, this fits the context of a small local model.
_BUDGET = 12_000
# The share of the budget for the titles of what is known already. The turns get the rest.
_KNOWN_SHARE = 0.15
_CUT_MARK = "\n[... cut to fit the budget ...]\n"
# However small the budget, some of a turn is shown around the mark.
_MIN_ROOM = 2 * len(_CUT_MARK)
# How much of its quote a candidate's note repeats.
_NOTE_QUOTE_CHARS = 200


@dataclass(frozen=True)
class PacketTurn:
    """One turn of the conversation, perhaps cut in the middle."""

    role: str
    text: str


@dataclass(frozen=True)
class Packet(Recalled):
    """All that a reflection needs.

    `turns` are the oldest not yet reviewed, and `remaining` counts those after them.
    """

    conversation: str
    instructions: str
    schema: dict[str, Any]
    known: list[str]
    turns: list[PacketTurn]
    remaining: int

    def blocks(self) -> Iterator[Block]:
        if not self.turns:
            yield Line(
                sentences("Every saved turn has been reviewed.", phrase("{--again} starts from the first."))
            )
            return
        yield Line(self.instructions)
        yield from (Quote(turn.role, (), turn.text) for turn in self.turns)
        if self.known:
            yield Quote("Known already", (), "\n".join(self.known))
        yield Quote("Schema", (), json.dumps(self.schema))
        yield Line("Send the answer with `memory reflect apply ID --answer JSON`.", "dim")


@dataclass(frozen=True)
class Reflected(Result):
    """What a reflection proposed. `sent` is null when no model was called."""

    candidates: list[Proposed]
    skipped: list[Skipped]
    remaining: int
    sent: Sent | None = None

    def blocks(self) -> Iterator[Block]:
        yield from proposed_lines(self.candidates)
        if not self.candidates:
            yield Line("Nothing was proposed.")
        yield from skipped_lines(self.skipped)
        if self.remaining:
            yield Line(f"Left for the next review: {counted(self.remaining, 'turn')}.")
        if self.sent:
            yield Line(str(self.sent), "dim")


@dataclass(frozen=True)
class OnConversation:
    """The saved conversation that every `reflect` command names."""

    conversation: Annotated[
        str,
        Arg(
            "its id in `checkpoint`, or a conversation file's path or id",
            "ID",
            flags=("--conversation",),
            limit=PATH_CHARS,
        ),
    ]


@dataclass(frozen=True)
class Prepare(OnConversation, Request[Packet]):
    """Which of a conversation's turns go into the packet."""

    _: KW_ONLY
    again: Annotated[bool, Arg("start from the first turn, reviewed or not")] = False
    budget: Budget = _BUDGET


@dataclass(frozen=True, kw_only=True)
class Apply(OnConversation, Request[Reflected]):
    """An agent's answer to a packet."""

    answer: Annotated[
        str, Arg("the review, in the packet's schema; - reads standard input", "JSON", is_json=True)
    ]


@dataclass(frozen=True, kw_only=True)
class RunReflection(Prepare):
    """A packet for the configured model to answer."""

    timeout: Timeout = llm.TIMEOUT_SECONDS


def prepare(session: Session, request: Prepare) -> Packet:
    """Return the next unreviewed turns, with the instructions and the schema for an answer."""
    view = session.view()
    saved = load_conversation(session, request.conversation, view)
    return _prepare_packet(session, request, view, saved)


def apply(session: Session, request: Apply) -> Reflected:
    """Propose the findings in an agent's answer, and count the packet's turns as reviewed."""
    saved = load_conversation(session, request.conversation, session.view())
    return _apply_answer(session, saved, request.answer, sent=None)


def run(session: Session, request: RunReflection) -> Reflected:
    """Have the configured model answer the next packet. With no model, look only for stated preferences."""
    model = llm.configured_backend(session)
    view = llm.view_for(model, session.view())
    saved = load_conversation(session, request.conversation, view)
    if model is None:
        session.warn("No language model was used, so only stated preferences were looked for.")
        return Reflected(candidates=_propose_stated_preferences(session, saved), skipped=[], remaining=0)
    packet = _prepare_packet(session, request, view, saved)
    if not packet.turns or queue.is_held(session):
        return Reflected(candidates=[], skipped=[], remaining=packet.remaining)
    guidance = session.index.files(view, layout.GUIDANCE)
    known_paths = [file.path for file in guidance if one_line(file.title) in packet.known]
    prompt = _to_prompt(packet, request.timeout)
    reply, sent = llm.consult(session, model, prompt, [*saved.paths, *known_paths])
    return _apply_answer(session, saved, reply.text, sent)


def _prepare_packet(session: Session, request: Prepare, view: View, saved: SavedConversation) -> Packet:
    """Return the next packet, and record which turns it offers."""
    slug = session.project()
    start = 0
    if not request.again:
        start = reflection_progress.load(session.vault, slug, saved.name).reviewed
    known = _list_known_titles(session, view, int(request.budget * _KNOWN_SHARE))
    room = max(request.budget - sum(len(title) for title in known), _MIN_ROOM)
    unreviewed = (
        PacketTurn(role=turn.speaker, text=_cut_middle(turn.text, room)) for turn in saved.turns[start:]
    )
    turns = capped(unreviewed, lambda turn: len(turn.role) + len(turn.text), room)
    end = min(start + len(turns), len(saved.turns))
    reflection_progress.update(
        session.vault, slug, saved.name, lambda progress: progress._replace(reviewed=start, offered=end)
    )
    return Packet(
        conversation=request.conversation,
        instructions=reflection_schema.INSTRUCTIONS,
        schema=reflection_schema.SCHEMA,
        known=known,
        turns=turns,
        remaining=len(saved.turns) - end,
    )


def _list_known_titles(session: Session, view: View, budget: int) -> list[str]:
    """Return the titles of the newest guidance that fit `budget`."""
    newest_first = sorted(session.index.files(view, layout.GUIDANCE), key=lambda file: -(file.created or 0))
    return capped((one_line(file.title) for file in newest_first), len, budget)


def _cut_middle(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    half = (room - len(_CUT_MARK)) // 2
    return text[:half] + _CUT_MARK + text[-half:]


def _to_prompt(packet: Packet, seconds: int) -> Prompt:
    material = {"known": packet.known, "turns": [vars(turn) for turn in packet.turns]}
    return Prompt(
        system=f"{packet.instructions}\n{json.dumps(packet.schema)}",
        user=json.dumps(material, ensure_ascii=False),
        schema=packet.schema,
        seconds=seconds,
    )


def _apply_answer(session: Session, saved: SavedConversation, answer: str, sent: Sent | None) -> Reflected:
    """Queue an answer's findings, and move the progress past the offered turns. An agent's has no `sent`."""
    offers, skipped = _read_answer(session, saved, answer)
    # An agent can mend its answer and send it again. A model would only repeat it, so its turns are passed.
    if skipped and not offers and not sent:
        reasons = "; ".join(f"{skip.item}: {skip.reason}" for skip in skipped)
        raise VaultError(
            "bad_input", f"Nothing was proposed ({reasons}).", "Mend the answer, or send no candidates."
        )
    new_offers = [(entry, proposal) for entry, proposal in offers if not queue.is_known(session, entry)]
    proposed = queue.offer(session, new_offers)
    if len(proposed) < len(offers) and not queue.is_held(session):
        session.warn(f"{len(offers) - len(proposed)} are in force or in the inbox, or were rejected.")
    progress = reflection_progress.update(
        session.vault,
        session.project(),
        saved.name,
        lambda before: before._replace(reviewed=before.offered, counted=0),
    )
    remaining = max(0, len(saved.turns) - progress.reviewed)
    return Reflected(candidates=proposed, skipped=skipped, remaining=remaining, sent=sent)


def _read_answer(
    session: Session, saved: SavedConversation, answer: str
) -> tuple[list[tuple[Document, Proposal]], list[Skipped]]:
    """Return the candidates that an answer makes, and why its other items make none."""
    items = reflection_schema.parse_answer(answer)
    offers = []
    skipped = []
    if len(items) > MAX_CANDIDATES:
        reason = f"a review gives at most {MAX_CANDIDATES}"
        skipped.append(Skipped(item=f"candidates after {MAX_CANDIDATES}", reason=reason))
    for number, item in enumerate(items[:MAX_CANDIDATES], 1):
        try:
            finding = reflection_schema.parse_finding(item, saved.turns)
            offers.append(_to_candidate(session, saved, finding))
        except ValueError as error:
            skipped.append(Skipped(item=f"candidate {number}", reason=str(error)))
    return offers, skipped


def _to_candidate(session: Session, saved: SavedConversation, finding: Finding) -> tuple[Document, Proposal]:
    """Return a finding as an entry, and the proposal to save it.

    The project, the path and the audience come from the call and the conversation, never from the answer.
    """
    fields = new_entries.NewEntry(
        title=None if finding.key else finding.title,
        source="reflection",
        evidence=[finding.quote, _find_quoted_file(saved, finding.quote)],
        confidentiality="internal" if saved.is_internal else None,
    )
    entry = new_entries.compose_entry(
        session, fields, _to_parts(finding), key=finding.key or None, kind=finding.kind
    )
    note = f"From the words: {one_line(finding.quote, _NOTE_QUOTE_CHARS)}"
    if finding.key:
        from vault_tools.services.preferences import add_or_replace

        return entry, add_or_replace(session, entry.path, note)
    return entry, Proposal(action="add", target=entry.path, note=note)


def _to_parts(finding: Finding) -> dict[str, str]:
    if finding.kind == "lesson":
        return {"premise": finding.premise, "guidance": finding.text, "why": finding.why}
    if finding.kind == "procedure":
        return {"text": procedures.render_body(finding.premise, finding.steps, finding.why)}
    return {"text": finding.text}


def _find_quoted_file(saved: SavedConversation, quote: str) -> str:
    """Return the path of the first turn that holds a finding's quote. A checked finding has such a turn."""
    turns_and_paths = zip(saved.turns, saved.paths, strict=True)
    return next(path for turn, path in turns_and_paths if reflection_schema.holds_quote(turn, quote))


def _propose_stated_preferences(session: Session, saved: SavedConversation) -> list[Proposed]:
    """Propose, for this project, the preferences that the person stated.

    The turns stay unreviewed, since rules find no lessons in them.
    """
    from vault_tools.learning import events
    from vault_tools.learning.preferences import weighing
    from vault_tools.services.preferences import propose_preferences

    stated = []
    for turn, path in zip(saved.turns, saved.paths, strict=True):
        if reflection_schema.is_from_person(turn):
            stated += events.from_turn(path, session.slug, turn.text)
    return propose_preferences(session, weighing.settle_all(stated), saved.is_internal)
