"""Tells an agent which project its folder belongs to, and how to name it in a command."""

import shlex

from vault_tools.core import recognition
from vault_tools.core.session import Session
from vault_tools.local import bindings

# How many existing projects are offered to a folder that has none.
_MAX_LISTED_SLUGS = 30


def describe(session: Session) -> str:
    """Return the sentences that tell an agent in this folder which flags to pass."""
    assert session.checkout
    flags = f"--pwd {shlex.quote(str(session.checkout.root))} --slug"
    known = bindings.approved_slugs(session.vault)
    if session.slug in (*known, session.checkout.root.name.lower()):
        return f"This is the project {session.slug}. Pass `{flags} {session.slug}` to `memory`."
    if session.slug:
        return "This folder has a project. Name it as in `memory read --here`, in every command."
    found = recognition.by_remote(session.vault, session.checkout)
    if candidates := tuple(slug for slug in found.candidates if slug in known):
        return f"This folder has no project yet. {found._replace(candidates=candidates).question}"
    choice = "a new name"
    if known:
        listed = ", ".join(known[:_MAX_LISTED_SLUGS])
        if len(known) > _MAX_LISTED_SLUGS:
            listed += ", ..."
        choice = f"one of the existing projects if this is it ({listed}), else a new name"
    return f"This folder has no project yet. Pass `{flags} NAME` to `memory`, with {choice}."
