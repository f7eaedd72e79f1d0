"""`memory context`: fit the guidance for a task into a budget."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import CONVERSATION_ID_CHARS, Arg, AsOf, Budget, Request, Texts, texts
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.services import context_pack, evidence_counts, project_instructions, scratch
from vault_tools.services.context_text import ContextPack, Source
from vault_tools.text.context_markers import NOTICE
from vault_tools.vault import limits
from vault_tools.vault.visibility import View


@dataclass(frozen=True)
class PackedContext(Result):
    """A context pack.

    `sources` are given in full. `omitted` counts the other entries, whether or not `text` names them.
    """

    text: str
    sources: list[Source]
    omitted: int
    notice: str = NOTICE

    def blocks(self) -> Iterator[Block]:
        return map(Line, self.text.split("\n"))


@dataclass(frozen=True)
class Context(Request[PackedContext]):
    """The task that a context pack is for."""

    query: Annotated[
        Texts, Arg("keywords for the task, or the task itself", "QUERY", limit=limits.QUERY_CHARS)
    ] = ()
    _: KW_ONLY
    budget: Budget = context_pack.BUDGET
    as_of: AsOf = None
    conversation: Annotated[
        str | None,
        Arg("add the scratch notes of this conversation", "ID", limit=CONVERSATION_ID_CHARS),
    ] = None


def context(session: Session, request: Context) -> PackedContext:
    """Return the guidance and the scratch notes that fit the budget."""
    view = _choose_view(session, request.as_of)
    query = texts(request.query)
    pack = ContextPack(request.budget)
    if session.scope.here:
        pack.add_text(project_instructions.describe(session))

    def add_notes() -> None:
        scratch.add_conversation_notes(pack, session, request.conversation)
        scratch.add_project_notes(pack, session, " ".join(query), request.conversation)

    counts = evidence_counts.describe(session, view)
    with pack.reserve(len(counts) + len("\n")):
        omitted = context_pack.fill(pack, session, view, query, add_notes)
    if counts:
        pack.add_text(counts)
    usage.record(session.vault, [source.path for source in pack.sources])
    if pack.room < 0:
        session.warn(f"A budget of {request.budget} has room for nothing; {omitted} entries were left out.")
        return PackedContext(text="", sources=pack.sources, omitted=omitted)
    return PackedContext(text=pack.text, sources=pack.sources, omitted=omitted)


def _choose_view(session: Session, as_of: str | None) -> View:
    """Return the project's view. Agents run this anywhere, so a folder with none gets the global one."""
    if session.scope.here and not session.slug:
        return session.lenient_view(as_of=as_of)
    return session.view(as_of=as_of)
