"""What a person is shown before they say yes, where no command line shows it."""

from typing import Any, NamedTuple

from vault_tools.core import requests
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services.loading import load_visible
from vault_tools.vault import layout, naming


class Question(NamedTuple):
    """`pins` are values for the confirmed call, which make it fail if it would not do what `text` says."""

    text: str
    pins: dict[str, object]


def confirm_values(session: Session, request: Any) -> Question:
    everywhere = getattr(request, "global_", None)
    slug = None if everywhere else session.project() if everywhere is False else session.slug
    where = f"the project {slug}" if slug else "every project"
    lines = [f"{session.command.summary}, for {where} of the workspace {session.vault.workspace}?"]
    request_type: Any = type(request)
    for parameter in requests.parameters(request_type):
        if value := getattr(request, parameter.name):
            lines.append(f"{parameter.key}: {', '.join(value) if isinstance(value, list) else value}")
    if key := getattr(request, "key", None):
        path = layout.preference_path(slug, naming.preference_key(key))
        earlier = load_visible(session, session.lenient_view(), [path])
        lines += [f"It takes the place of: {entry.body.strip()}" for entry in earlier]
    return Question("\n\n".join(lines), {})


def cannot_show_error(path: str) -> VaultError:
    command = "review" if layout.area_of(path) == layout.INBOX else "rollback"
    message = f"{path} is restricted, so its text cannot be shown here."
    return VaultError("needs_person", message, f"Ask the person to run `memory {command}` in their terminal.")
