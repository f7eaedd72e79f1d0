"""`memory context`: pack the guidance for a task into a budget."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, AsOf, Budget, Request, Texts, texts
from vault_tools.core.results import NOTICE, Result
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.services import context_pack, scratch
from vault_tools.services.context_pack import BUDGET
from vault_tools.services.context_text import ContextPack, Source
from vault_tools.vault import limits

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class PackedContext(Result):
    """`sources` are given in full. `omitted` counts the other entries, whether or not `text` names them."""

    text: str
    sources: list[Source]
    omitted: int
    notice: str = NOTICE

    def blocks(self) -> Iterator[Block]:
        return map(Line, self.text.split("\n"))


@dataclass(frozen=True)
class Context(Request[PackedContext]):
    query: Annotated[
        Texts, Arg("keywords for the task, or the task itself", "QUERY", limit=limits.QUERY_CHARS)
    ] = ()
    _: KW_ONLY
    budget: Budget = BUDGET
    as_of: AsOf = None
    conversation: Annotated[
        str | None, Arg("add the scratch notes of this conversation", "ID", limit=500)
    ] = None


def context(session: Session, request: Context) -> PackedContext:
    """A folder that has no project yet gets the global guidance, since agents run this in any folder."""
    is_unbound = session.scope.here and not session.slug
    view = (session.lenient_view if is_unbound else session.view)(False, request.as_of)
    pack = ContextPack(request.budget)
    if session.scope.here:
        from vault_tools.services.context_pack import project_instructions

        pack.say(project_instructions(session))
    query = texts(request.query)

    def add_notes(sparing: int) -> None:
        scratch.give_window(pack, session, request.conversation, sparing)
        scratch.give_week(pack, session, " ".join(query), request.conversation, sparing)

    omitted = context_pack.fill(pack, session, view, query, add_notes)
    if pack.room < 0:
        session.warn(f"A budget of {request.budget} has room for nothing; {omitted} entries were left out.")
    usage.note(session.vault, [source.path for source in pack.sources])
    return PackedContext(pack.text if pack.room >= 0 else "", pack.sources, omitted)
