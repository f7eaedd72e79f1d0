"""`memory save`: replace or create a guidance file."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.fields import Fields
from vault_tools.core.requests import PATH_CHARS, AllowSecret, Arg, Base, Content, Reason, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import entry_changes, lookup, storing, trigger_advice
from vault_tools.vault import paths
from vault_tools.vault.format import editing
from vault_tools.vault.revisions import revision_of


@dataclass(frozen=True)
class Save(Fields, Request[Written]):
    """The arguments of `memory save`."""

    path: Annotated[
        str, Arg("where, such as projects/shop/testing.md", "PATH", flags=("--path",), limit=PATH_CHARS)
    ]
    _: KW_ONLY
    base: Base = None
    content: Content
    reason: Reason
    allow_secret: AllowSecret = False


def save(session: Session, request: Save) -> Written:
    """Write the whole file, if it is still at the revision that the caller saw."""
    path, within = entry_changes.writable_path(session, request.path)
    old = paths.read(session.vault.root, path)
    base = lookup.require_base(session, path, request.base, revision_of(old))
    data = editing.with_our_fields(request.content, request.front_matter()).encode()
    if old and old.strip():
        entry_changes.require_unsealed(path, old)
        trigger_advice.warn_of_losses(session, path, old, data)
    return storing.store(
        session, path, base, data, within, reason=request.reason, allow_secret=request.allow_secret
    )
