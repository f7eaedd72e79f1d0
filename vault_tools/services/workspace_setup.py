"""Creates a workspace, and binds folders to it."""

from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import bindings, machine_settings, workspaces
from vault_tools.local.workspaces import Workspace
from vault_tools.text.phrases import phrase
from vault_tools.vault import app_dirs, layout, naming, paths
from vault_tools.vault.change import Change
from vault_tools.vault.commit_message import Message
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Writer


def add_workspace(
    session: Session, typed_name: str, typed_folders: list[str], vault: str | None = None
) -> str:
    """Give the repositories below these folders a vault of their own, and return a line that says so."""
    name = naming.slug(typed_name, "workspace name")
    others = workspaces.load_all()
    if name == workspaces.PERSONAL:
        message = "personal is the workspace of every folder that has no other."
        raise UsageError(message, "Choose another name.")
    default = Workspace(name=name, root=app_dirs.agents_home() / f"memory-{name}", under=[])
    earlier = others.pop(name, default)
    root = workspaces.absolute(vault or earlier.root)
    added = [workspaces.absolute(folder) for folder in typed_folders]
    for other in others.values():
        _require_apart(root, added, other)
    for folder in added:
        _warn_about_folder(session, folder, others[workspaces.PERSONAL].vault)
    _create_vault(session, Vault(root, name))
    folders = sorted(map(str, {*added, *earlier.under}))
    with machine_settings.editing() as settings:
        settings.setdefault("workspaces", {})[name] = {"vault": str(root), "under": folders}
    return f"Repositories below {', '.join(folders)} now use the workspace {name}, in {root}."


def _require_apart(root: Path, folders: list[Path], other: Workspace) -> None:
    """Refuse a vault that overlaps another workspace's, or a folder that is already bound to it."""
    if root.is_relative_to(other.root) or other.root.is_relative_to(root):
        message = f"{root} overlaps the vault of {other.name}."
        raise VaultError("bad_path", message, phrase("Choose a separate {--vault}."))
    if shared := set(folders) & set(other.under):
        message = f"{min(shared)} already belongs to {other.name}."
        raise VaultError("bad_path", message, "Choose another folder.")


def _warn_about_folder(session: Session, folder: Path, personal: Vault) -> None:
    if not folder.is_dir():
        session.warn(f"{folder} does not exist yet.")
    for bound, slug in bindings.load(personal).folders.items():
        if workspaces.absolute(bound).is_relative_to(folder):
            session.warn(f"{bound} no longer sees the personal project {slug}. Its entries were not moved.")


def _create_vault(session: Session, vault: Vault) -> None:
    """Create a missing vault with the rules of the present one, so that strict review is not lost."""
    is_new = not vault.exists
    writer = Writer(vault)
    with writer.locked():
        if is_new and session.vault.exists:
            base = revision_of(paths.read(vault.root, layout.SETTINGS))
            rules = Change(layout.SETTINGS, base, session.vault.settings_text().encode())
            message = Message(f"config: the rules of {session.vault.workspace}")
            writer.write([rules], message, [layout.SETTINGS])
