"""`memory hook prompt`: give a prompt the entries that bear on it, and pointers to decisions and chats."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.commands.hook.injection import (
    HookEvent,
    Injection,
    is_new,
    record_injection,
    was_given,
)
from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.local import hook_state
from vault_tools.services import context_text, reminding
from vault_tools.services.context_text import ContextPack, Item
from vault_tools.services.loading import load_by_path
from vault_tools.services.premise_tester import PremiseTester

# Any prompt may bring this much, so it is room for only a few lessons.
_PROMPT_BYTES = 4_000


@dataclass(frozen=True, kw_only=True)
class PromptSent(HookEvent):
    """The person has sent a prompt."""

    prompt: Annotated[str, Arg("what the person wrote")] = ""


def prompt(session: Session, request: PromptSent) -> Injection:
    """Return the entries that clearly bear on a prompt and are new to the conversation, or else nothing."""
    if session.is_paused or not request.prompt.strip():
        return Injection("")
    pack = ContextPack(_PROMPT_BYTES, context_text.count_bytes)
    given_before = hook_state.load_given(session.vault, request.conversation)
    _add_relevant(pack, session, request, given_before)
    reminder = reminding.remind_of_prompt(session, request.conversation, request.prompt)
    if not pack.items:
        return Injection(reminder)
    record_injection(session, request.conversation, pack, given_before)
    return Injection(f"{pack.text}\n{reminder}".rstrip())


def _add_relevant(pack: ContextPack, session: Session, request: PromptSent, given_before: set[str]) -> None:
    """Add what bears on the prompt and was not given before. Of an entry that is too long, add the title."""
    from vault_tools.services import prompt_hits

    view = session.lenient_view()
    premises = PremiseTester(session)
    hits = prompt_hits.fetch(session, view, request.prompt, request.conversation)
    entries = load_by_path(session, view, [hit.path for hit in hits.guidance])
    for hit in hits.guidance:
        title_only = f"{hit.title}\n(Too long to give here: `memory read` shows it.)"
        if entry := entries.get(hit.path):
            for piece in context_text.split_into_pieces(entry, premises, hit.section):
                if was_given(piece, given_before):
                    continue
                if not pack.add_pieces([piece]):
                    pack.add_pieces([piece._replace(text=title_only)])
    for pointer in hits.pointers:
        item = Item(heading="", text=pointer, piece=None)
        if is_new(item, given_before):
            pack.add_item(item)
