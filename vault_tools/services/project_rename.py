"""Renames a project, or merges it into another: its files, its candidates, and what this machine keeps."""

from collections.abc import Iterator

from vault_tools.core.session import Session
from vault_tools.learning.events import Event
from vault_tools.learning.reflection_progress import ReflectionProgress
from vault_tools.learning.scratch_notes import ScratchNote
from vault_tools.local import approved_commands, bindings
from vault_tools.local.ledger import Ledger
from vault_tools.vault import layout, naming, paths
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Change


def move_files(session: Session, old: str, new: str) -> tuple[list[Change], dict[str, str]]:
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


def retarget_candidates(session: Session, old: str, new: str, moved: dict[str, str]) -> Iterator[Change]:
    waiting = candidates.waiting(session.vault.root)
    taken = {*moved.values(), *(candidate.proposal.target for candidate in waiting)}
    for candidate in (candidate for candidate in waiting if candidate.proposal.slug == old):
        target = moved.get(candidate.proposal.target) or _under(new, candidate.proposal.target)
        if candidate.proposal.action == "add" and not layout.preference_key(target):
            taken.add(target := naming.free_path(session.vault.root, target, taken))
        yield Change(candidate.file.path, candidate.file.revision, candidates.retargeted(candidate, target))


def rename_on_this_machine(vault: Vault, old: str, new: str) -> None:
    """The bindings go last: while they name the old slug, a rename that was cut short can be run again."""
    with Ledger(vault, "scratch", ScratchNote).editing() as notes:
        notes[:] = [note._replace(slug=new) if note.slug == old else note for note in notes]
    with Ledger(vault, "observations", Event).editing() as events:
        events[:] = [event._replace(slug=new) if event.slug == old else event for event in events]
    with Ledger(vault, "reviews", ReflectionProgress).editing() as reviews:
        reviews[:] = [
            its._replace(slug=new, conversation=_under(new, its.conversation)) if its.slug == old else its
            for its in reviews
        ]
    with approved_commands.editing_approvals(vault) as approvals:
        if commands := approvals.pop(old, None):
            approvals[new] = sorted({*approvals.get(new, ()), *commands})
    with bindings.editing_bindings(vault) as (folders, paused):
        folders.update({folder: new for folder, slug in folders.items() if slug == old})
        paused[:] = sorted({new if slug == old else slug for slug in paused})


def _under(slug: str, path: str) -> str:
    return f"{layout.area_of(path)}/{slug}/{layout.below_folder(path)}"
