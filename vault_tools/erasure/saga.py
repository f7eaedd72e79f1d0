"""Carries out a saved plan layer by layer, searches again, and only then issues a receipt."""

from vault_tools.erasure import final_search, receipts, tombstones
from vault_tools.erasure.inventory import Inventory
from vault_tools.erasure.layers import LAYERS, Job
from vault_tools.erasure.plan import Plan
from vault_tools.errors import VaultError
from vault_tools.text.progress import Progress
from vault_tools.vault import disk, layout
from vault_tools.vault.change import Change
from vault_tools.vault.commit_message import Message
from vault_tools.vault.git import references
from vault_tools.vault.revisions import NEW
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Writer

_MOST_NAMED = 20


def start(vault: Vault, writer: Writer, plan: Plan, progress: Progress, approval: str) -> str | None:
    """Save a plan and carry it out, as `finish` does. The caller has held the write lock since planning."""
    plan.save(vault)
    return finish(vault, writer, plan, progress, approval)


def finish(vault: Vault, writer: Writer, plan: Plan, progress: Progress, approval: str) -> str | None:
    """Carry out a saved plan, however far it had got. Return the receipt's path, if it has one here."""
    with writer.locked() as repository:
        job = Job(vault=vault, writer=writer, repository=repository, plan=plan, progress=progress)
        try:
            residue = _carry_out(job, approval)
        except (VaultError, OSError) as error:
            message = f"The erasure is unfinished, and there is no receipt. {error}"
            hint = f"Then run `memory forget --resume {plan.id}`."
            raise VaultError("unfinished", message, hint) from error
        plan.discard(vault)
    if residue:
        found = "; ".join(residue[:_MOST_NAMED])
        message = f"What was shown is erased. There is no receipt, as more was found: {found}."
        raise VaultError("not_erased", message, "Run the same `memory forget` again, or remove it by hand.")
    receipt = receipts.path_of(plan.id)
    return receipt if (vault.root / receipt).exists() else None


def _carry_out(job: Job, approval: str) -> list[str]:
    """Do whatever is not yet done, and return what the final search still finds."""
    plan = job.plan
    # Its tombstone is the last thing that an erasure writes, so with that there only the plan is left.
    is_recorded = (job.vault.root / tombstones.path_of(plan.id)).exists()
    if not is_recorded:
        _erase_layers(job)
    if (job.vault.root / receipts.path_of(plan.id)).exists():
        return []
    inventory = Inventory(job.vault, job.repository, job.progress)
    residue = final_search.find_residue(inventory, plan)
    if plan.ours and not is_recorded:
        _commit_records(job, inventory, approval, with_receipt=not residue)
    return residue


def _erase_layers(job: Job) -> None:
    references.require_reachable(job.repository)
    for done, (name, step) in enumerate(LAYERS.items()):
        job.progress(f"Erasing: {name}", done, len(LAYERS))
        step(job)
        _sync_folders(job.vault)
    tombstones.remember_sources(job.vault, job.plan.sources)


def _sync_folders(vault: Vault) -> None:
    """Make every removal and new name durable, so that no power cut brings back what a layer erased."""
    for folder in (vault.root, vault.state, vault.config, vault.cache):
        disk.sync_tree(folder)


def _commit_records(job: Job, inventory: Inventory, approval: str, with_receipt: bool) -> None:
    """Commit the tombstone, and perhaps the receipt. Other clones need the tombstone in any case."""
    plan = job.plan
    tombstone = tombstones.compose(plan.id, plan.entries, plan.chats, plan.lines)
    changes = [Change(tombstones.path_of(plan.id), NEW, tombstone)]
    key_line = ""
    if with_receipt:
        revisions = {version.revision for version in inventory.branch_versions()}
        receipt, key_line = receipts.compose(plan, revisions)
        changes.append(Change(receipts.path_of(plan.id), NEW, receipt))
    message = Message(subject=f"{receipts.SUBJECT}{plan.id}", reason=key_line, approval=approval)
    job.writer.write(changes, message, [layout.RECORDS], allow_secret=True)
