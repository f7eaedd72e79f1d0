"""What a person is shown before they say yes, where no command line shows it."""

from typing import Any, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.operations import reading, requests, review, versions
from vault_tools.operations.past import Past
from vault_tools.operations.session import Session
from vault_tools.vault import layout, naming
from vault_tools.vault.text import revision_of


class Question(NamedTuple):
    """`pins` are values for the confirmed call, which make it fail if it would not do what `text` says."""

    text: str
    pins: dict[str, object]


def of_values(session: Session, request: Any) -> Question:
    everywhere = getattr(request, "global_", None)
    slug = None if everywhere else session.project() if everywhere is False else session.slug
    where = f"the project {slug}" if slug else "every project"
    lines = [f"{session.operation.summary}, for {where} of the workspace {session.vault.workspace}?"]
    for parameter in requests.parameters(session.operation.request_type()):
        if value := getattr(request, parameter.name):
            lines.append(f"{parameter.key}: {', '.join(value) if isinstance(value, list) else value}")
    if key := getattr(request, "key", None):
        path = layout.preference_path(slug, naming.preference_key(key))
        earlier = reading.loaded(session, session.given_view(), [path])
        lines += [f"It takes the place of: {entry.body.strip()}" for entry in earlier]
    return Question("\n\n".join(lines), {})


def accept(session: Session, request: review.Accept) -> Question:
    chosen = review.named_by(session, request)
    parts = [f"Accept this in the workspace {session.vault.workspace}?"]
    for candidate in chosen:
        if candidate.file.restricted:
            raise _sealed(candidate.file.path)
        proposal = candidate.proposal
        section = f"#{proposal.section}" if proposal.section else ""
        parts.append(f"{proposal.action.capitalize()} {request.target or proposal.target}{section}:")
        parts.append(candidate.text)
    paths, revisions = [c.file.path for c in chosen], [c.file.revision for c in chosen]
    return Question("\n\n".join(parts), {"ids": paths, "base": revisions, "batch": None})


def rollback(session: Session, request: versions.Rollback) -> Question:
    past = Past(session, request.path, session.given_view(purpose="maintenance"))
    entry, _ = past.version(request.version)
    if entry.restricted:
        raise _sealed(past.path)
    now = revision_of(past.on_disk)
    what = f"Replace {past.path} (revision {now[:12]}) with" if past.on_disk else f"Bring back {past.path} as"
    return Question(f"{what} this text?\n\n{entry.text}", {"base": request.base or now, "path": past.path})


def _sealed(path: str) -> VaultError:
    command = "review" if layout.area_of(path) == layout.INBOX else "rollback"
    message = f"{path} is restricted, so its text cannot be shown here."
    return VaultError("needs_person", message, f"Ask the person to run `memory {command}` in their terminal.")
