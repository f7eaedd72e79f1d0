"""Renames a project, or merges it into another: its files, its candidates, and what this machine keeps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.errors import UsageError
from vault_tools.learning.events import Event
from vault_tools.learning.notes import Note
from vault_tools.learning.progress import Progress
from vault_tools.operations import checks
from vault_tools.operations.projects import known_slugs, require_known
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Done
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, documents, layout, naming, paths, projects
from vault_tools.vault.candidates import Proposal
from vault_tools.vault.ledger import Ledger
from vault_tools.vault.text import NEW, revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import ANYWHERE, Change


@dataclass(frozen=True)
class Rename(Request[Done]):
    old: Annotated[str, Arg("the project's slug", "OLD")]
    new: Annotated[str, Arg("its new slug; an existing one merges the two", "NEW")]


def rename(session: Session, request: Rename) -> Done:
    old, new = naming.slug(request.old), naming.slug(request.new)
    if old == new:
        raise UsageError(f"The project is already called {new}.", "Give another slug.")
    require_known(session, old)
    session.require_ours(new)
    with session.writer.locked():
        verb = "merge" if new in known_slugs(session) else "rename"
        changes, moved = _moves(session, old, new)
        if changes := [*changes, *_retargeted(session, old, new, moved)]:
            session.write(changes, f"{verb} project: {old} to {new}", ANYWHERE)
        _on_this_machine(session.vault, old, new)
    return Done(f"{old} is now {'part of ' * (verb == 'merge')}{new}. Files moved: {len(moved)}.")


def _moves(session: Session, old: str, new: str) -> tuple[list[Change], dict[str, str]]:
    """Where both projects have a file of one name, both stay. A key has one value, so its other one waits."""
    root, changes, moved, taken = session.vault.root, [], {}, set[str]()
    for area in (*layout.PROJECT_AREAS, candidates.rejections_folder(old).removesuffix(f"/{old}")):
        for top in (top for top in (root / area).glob("*") if top.name.lower() == old):
            names = (file.relative_to(top).as_posix() for file in sorted(top.rglob("*")) if file.is_file())
            for below in (name for name in names if not layout.is_ignored(name)):
                source, target = f"{area}/{top.name}/{below}", f"{area}/{new}/{below}"
                data, other = paths.read(root, source), paths.read(root, target)
                if data and other and other != data and (key := layout.preference_key(target)):
                    proposal = Proposal("replace", target, revision_of(other), note=f"Its value in {old}.")
                    rival, text = candidates.make(documents.parse(target, data), proposal)
                    changes.append(Change(rival.file.path, NEW, text))
                    session.warn(f"Both had {key}; the value from {old} waits in {rival.file.path}.")
                elif other != data:
                    if (free := naming.free_path(root, target, taken)) != target:
                        session.warn(f"Both had {below}; the one from {old} is now {free}.")
                    changes.append(Change(target := free, NEW, data))
                changes.append(Change(source, revision_of(data), None))
                moved[source] = target
                taken.add(target)
    return changes, moved


def _retargeted(session: Session, old: str, new: str, moved: dict[str, str]) -> Iterator[Change]:
    waiting = candidates.waiting(session.vault.root)
    taken = {*moved.values(), *(candidate.proposal.target for candidate in waiting)}
    for candidate in (candidate for candidate in waiting if candidate.proposal.slug == old):
        target = moved.get(candidate.proposal.target) or _under(new, candidate.proposal.target)
        if candidate.proposal.action == "add" and not layout.preference_key(target):
            taken.add(target := naming.free_path(session.vault.root, target, taken))
        yield Change(candidate.file.path, candidate.file.revision, candidates.retargeted(candidate, target))


def _on_this_machine(vault: Vault, old: str, new: str) -> None:
    """The bindings go last: while they name the old slug, a rename that was cut short can be run again."""
    with Ledger(vault, "scratch", Note).editing() as notes:
        notes[:] = [note._replace(slug=new) if note.slug == old else note for note in notes]
    with Ledger(vault, "observations", Event).editing() as events:
        events[:] = [event._replace(slug=new) if event.slug == old else event for event in events]
    with Ledger(vault, "reviews", Progress).editing() as reviews:
        reviews[:] = [
            its._replace(slug=new, conversation=_under(new, its.conversation)) if its.slug == old else its
            for its in reviews
        ]
    with checks.editing_approvals(vault) as approvals:
        if commands := approvals.pop(old, None):
            approvals[new] = sorted({*approvals.get(new, ()), *commands})
    with projects.editing_bindings(vault) as (folders, paused):
        folders.update({folder: new for folder, slug in folders.items() if slug == old})
        paused[:] = sorted({new if slug == old else slug for slug in paused})


def _under(slug: str, path: str) -> str:
    return f"{layout.area_of(path)}/{slug}/{layout.below_folder(path)}"
