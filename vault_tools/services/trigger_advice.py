"""Tells whoever writes an entry that its triggers will fire too often, or that nothing will bring it."""

from vault_tools.core.session import Session
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document


def warn_of_faults(session: Session, entry: Document) -> None:
    """Warn of each trigger that is malformed or broad, and of triggers in an entry that cannot fire."""
    if not entry.when:
        return
    from vault_tools.triggers import explaining

    if not layout.is_guidance(entry.path):
        session.warn("Only guidance fires, so these triggers do nothing.")
        return
    for trigger in entry.when:
        if warning := explaining.problem(trigger) or explaining.breadth_warning(trigger):
            session.warn(warning)
    if len(entry.sections) > 1:
        session.warn(
            f"A trigger brings all {len(entry.sections)} sections of {entry.path}. "
            "`memory move PATH --section NAME` gives one a file of its own."
        )


def warn_if_unaimed(session: Session, entry: Document) -> None:
    """Warn of a new lesson that has neither triggers nor aliases."""
    if entry.kind == "lesson" and not (entry.when or entry.aliases or entry.pinned or entry.restricted):
        session.warn(
            "It has no triggers or aliases, so only a search will find it. "
            "Once it is guidance, `memory set PATH --when TRIGGER --alias WORDS` adds them."
        )
