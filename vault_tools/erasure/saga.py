"""Carries out a saved plan layer by layer, searches again, and only then issues a receipt."""

from vault_tools.erasure import commit_messages, planner, receipts, tombstones
from vault_tools.erasure.inventory import Inventory, Progress
from vault_tools.erasure.layers import LAYERS, Job
from vault_tools.erasure.plan import Plan
from vault_tools.errors import VaultError
from vault_tools.vault import layout
from vault_tools.vault.git import references
from vault_tools.vault.revisions import NEW
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Change, Message, Writer


def start(vault: Vault, writer: Writer, plan: Plan, progress: Progress, approval: str) -> str | None:
    """The caller has held the write lock since it drafted the plan. Returns the receipt's path."""
    plan.save(vault)
    return finish(vault, writer, plan, progress, approval)


def finish(vault: Vault, writer: Writer, plan: Plan, progress: Progress, approval: str) -> str | None:
    receipt = receipts.path_of(plan.id)
    with writer.locked() as repository:
        # Its tombstone is the last thing that an erasure writes, so with that there only the plan is left.
        is_recorded = (vault.root / tombstones.path_of(plan.id)).exists()
        try:
            if not is_recorded:
                references.require_reachable(repository)
                for done, (name, step) in enumerate(LAYERS.items()):
                    progress(f"Erasing: {name}", done, len(LAYERS))
                    step(Job(vault, writer, repository, plan, progress))
                tombstones.remember_sources(vault, plan.sources)
            inventory = Inventory(vault, repository, progress)
            left = [] if (vault.root / receipt).exists() else _residue(inventory, plan)
            if plan.ours and not is_recorded:
                _record(writer, inventory, plan, approval, is_clean=not left)
        except (VaultError, OSError) as error:
            message = f"The erasure is unfinished, and there is no receipt. {error}"
            raise VaultError(
                "unfinished", message, f"Then run `memory forget --resume {plan.id}`."
            ) from error
        plan.discard(vault)
    if left:
        message = f"What was shown is erased. There is no receipt, as more was found: {'; '.join(left[:20])}."
        raise VaultError("not_erased", message, "Run the same `memory forget` again, or remove it by hand.")
    return receipt if (vault.root / receipt).exists() else None


def _residue(inventory: Inventory, plan: Plan) -> list[str]:
    """By the same search, and apart from that by the ids of what was to go."""
    sought, repository = plan.sought, inventory.repository
    found = planner.again(inventory, sought, plan.blobs)
    edits = plan.rewrite.edits
    left = {
        version.path
        for version in (*found.taken, *(v for v in inventory.born if v.revision in edits.get(v.path, ())))
    }
    left |= {path for path, _ in inventory.born if plan.rewrite.names and plan.rewrite.path(path) != path}
    gone = {revision for revisions in edits.values() for revision in revisions}
    gone -= {version.revision for version in inventory.born}
    left |= {f"the Git object {revision}" for revision in gone if repository.has(revision)}
    left |= {f"{path}, which cannot be opened" for path in found.unopened if plan.ours}
    if any(
        commit_messages.for_reflog(sought, {}, *line) != line[1] for line in references.logged(repository)
    ):
        left.add("a reflog")
    for file in (
        repository.folder / "config",
        *repository.folder.glob("info/*"),
        *repository.folder.glob("hooks/*"),
    ):
        text = (
            file.read_bytes().decode(errors="replace") if file.is_file() and file.suffix != ".sample" else ""
        )
        if sought.blanked(text) != text or sought.has_quote(text):
            left.add(str(file))
    return sorted(left) + found.others()


def _record(writer: Writer, inventory: Inventory, plan: Plan, approval: str, is_clean: bool) -> None:
    """Other clones need the tombstone in any case, since history has been rewritten."""
    stone = tombstones.compose(plan.id, plan.entries, plan.chats)
    changes, key = [Change(tombstones.path_of(plan.id), NEW, stone)], ""
    if is_clean:
        history = inventory.objects.history([inventory.repository.head_id()])
        revisions = {delta.after for commit in history for delta in inventory.changes[commit.id]} - {NEW}
        receipt, key = receipts.compose(plan, revisions)
        changes.append(Change(receipts.path_of(plan.id), NEW, receipt))
    message = Message(f"{receipts.SUBJECT}{plan.id}", key, approval=approval)
    writer.write(changes, message, [layout.RECORDS], allow_secret=True)
