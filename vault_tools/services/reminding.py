"""Decides when a prompt gets the reminder to propose a lesson, and when the person hears of candidates."""

import time

from vault_tools.core.session import Session
from vault_tools.learning import reminders
from vault_tools.local import machine_settings, stores
from vault_tools.local.conversation_marks import ConversationMarks
from vault_tools.text.display import counted

SETTING_VALUES = ("on", "off")

# Each day has marks of its own, which are dropped with those of idle conversations.
_ANNOUNCED = "candidates announced"


def is_on(session: Session) -> bool:
    """Return whether this machine wants reminders, and the project is not paused."""
    return not session.is_paused and machine_settings.load().get("reminders") != "off"


def remind_of_prompt(session: Session, conversation: str, prompt: str) -> str:
    """Return the reminder if the prompt may hold a rule, or else nothing. The prompt is not kept."""
    from vault_tools.learning import corrections

    if not is_on(session) or not corrections.may_hold_a_rule(prompt):
        return ""
    return reminders.claim(reminders.AFTER_CORRECTION, _marks_folder(session), conversation)


def announce_candidates(session: Session) -> str:
    """Return the message that tells the person of waiting candidates, unless they have had one today."""
    from vault_tools.vault.format import candidates

    today = ConversationMarks(_marks_folder(session), time.strftime("%Y-%m-%d"))
    if today.has(_ANNOUNCED) or not is_on(session):
        return ""
    waiting = candidates.waiting(session.vault.root)
    count = sum(candidate.proposal.slug in (None, session.slug) for candidate in waiting)
    try:
        is_first = count > 0 and today.claim(_ANNOUNCED)
    except OSError:
        return ""
    if not is_first:
        return ""
    return f"Agent Memory has {counted(count, 'candidate')} for you. Run `memory review` in a terminal."


def _marks_folder(session: Session) -> str:
    return str(stores.CONVERSATION_MARKS.path(session.vault))
