"""Words the question that a person confirms, where no command line shows them what a call would do."""

from typing import Any, NamedTuple

from vault_tools.core import requests
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services.loading import load_visible
from vault_tools.triggers import explaining
from vault_tools.vault import layout, naming


class Question(NamedTuple):
    """What a person is asked to confirm."""

    text: str
    # Values for the confirmed call, which make it fail if it would not do what `text` says.
    pins: dict[str, object]


def confirm_values(session: Session, request: Any) -> Question:
    """Return the question that shows a request's values, and any preference that they would replace."""
    values = vars(request)
    slug = _target_project(session, values)
    where = f"the project {slug}" if slug else "every project"
    paragraphs = [f"{session.command.summary}, for {where} of the workspace {session.vault.workspace}?"]

    request_type: Any = type(request)
    for parameter in requests.parameters(request_type):
        value = values[parameter.name]
        if value:
            shown = ", ".join(value) if isinstance(value, list) else value
            paragraphs.append(f"{parameter.key}: {shown}")

    paragraphs += [explaining.describe(trigger) for trigger in requests.texts(values.get("when")) if trigger]

    if values.get("key"):
        path = layout.preference_path(slug, naming.preference_key(values["key"]))
        for earlier in load_visible(session, session.lenient_view(), [path]):
            paragraphs.append(f"It takes the place of: {earlier.body.strip()}")
    return Question(text="\n\n".join(paragraphs), pins={})


def cannot_show_error(path: str) -> VaultError:
    """Return the error for a question that would have to quote a restricted entry."""
    command = "review" if layout.area_of(path) == layout.INBOX else "rollback"
    message = f"{path} is restricted, so its text cannot be shown here."
    return VaultError("needs_person", message, f"Ask the person to run `memory {command}` in their terminal.")


def _target_project(session: Session, values: dict[str, Any]) -> str | None:
    """Return the project that a request would change, or None for every project."""
    if "global_" not in values:
        return session.slug
    if values["global_"]:
        return None
    return session.project()
