"""Tells whoever writes an entry that its triggers will fire too often, or that nothing will bring it."""

import shlex

from vault_tools.core.session import Session
from vault_tools.vault import layout
from vault_tools.vault.format import documents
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
            "It has no triggers or aliases, so nothing brings it at the moment that it matters. "
            "`memory set PATH --when TRIGGER --alias WORDS` adds them to a saved lesson."
        )


def warn_of_losses(session: Session, path: str, before: bytes, after: bytes) -> None:
    """Warn if a file's new version lacks a trigger, alias, tag or check that the old one had."""
    old = documents.try_parse(path, before)
    if old and (losses := describe_losses(old, documents.parse(path, after))):
        session.warn(f"{losses} `memory history {shlex.quote(path)}` has the earlier version.")


def describe_losses(before: Document, after: Document) -> str | None:
    """Return a sentence that names the triggers, aliases, tags and check that only `before` has."""
    lost = [trigger for trigger in before.when if trigger not in after.when]
    lost += [alias for alias in before.aliases if alias not in after.aliases]
    lost += [tag for tag in before.tags if tag not in after.tags]
    if before.check and not after.check:
        lost.append(before.check)
    if not lost:
        return None
    return "It drops " + ", ".join(f"`{text}`" for text in lost) + "."
