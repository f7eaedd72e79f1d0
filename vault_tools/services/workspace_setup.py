"""Creates a workspace, and binds folders to it."""

from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import bindings, machine_settings, workspaces
from vault_tools.vault import app_dirs, layout, naming, paths, private_files
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Change, Message, Writer


def add_workspace(
    session: Session, typed_name: str, typed_folders: list[str], vault: str | None = None
) -> str:
    """Give the repositories below these folders a vault of their own, and return a line that says so."""
    name, spaces = naming.slug(typed_name, "workspace name"), workspaces.known()
    if name == workspaces.PERSONAL:
        raise UsageError(
            "personal is the workspace of every folder that has no other.", "Choose another name."
        )
    earlier = spaces.pop(name, None)
    default = earlier.root if earlier else app_dirs.agents_home() / f"memory-{name}"
    root, under = (
        workspaces.absolute(vault or default),
        list(map(workspaces.absolute, typed_folders)),
    )
    for other in spaces.values():
        if root.is_relative_to(other.root) or other.root.is_relative_to(root):
            raise VaultError(
                "bad_path", f"{root} overlaps the vault of {other.name}.", "Choose a separate --vault."
            )
        if taken := set(under) & set(other.under):
            raise VaultError(
                "bad_path", f"{min(taken)} already belongs to {other.name}.", "Choose another folder."
            )
    for folder in under:
        if not folder.is_dir():
            session.warn(f"{folder} does not exist yet.")
        for bound, slug in bindings.bindings(spaces[workspaces.PERSONAL].vault).folders.items():
            if workspaces.absolute(bound).is_relative_to(folder):
                session.warn(
                    f"{bound} no longer sees the personal project {slug}. Its entries were not moved."
                )
    _create(session, Vault(root, name))
    with private_files.editing_json(machine_settings.settings_file()) as settings:
        folders = sorted(map(str, {*under, *(earlier.under if earlier else ())}))
        settings.setdefault("workspaces", {})[name] = {"vault": str(root), "under": folders}
    return f"Repositories below {', '.join(folders)} now use the workspace {name}, in {root}."


def _create(session: Session, vault: Vault) -> None:
    """A new vault starts with the rules of the present one, so that strict review is not lost on the way."""
    is_new, writer = not vault.exists, Writer(vault)
    with writer.locked():
        if is_new and session.vault.exists:
            base = revision_of(paths.read(vault.root, layout.SETTINGS))
            rules = Change(layout.SETTINGS, base, session.vault.settings_text().encode())
            writer.write(
                [rules], Message(f"config: the rules of {session.vault.workspace}"), [layout.SETTINGS]
            )
