"""Hands an accepted procedure to the clients as a skill."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Entry, Request
from vault_tools.core.results import Done
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.learning import procedures
from vault_tools.local import workspaces
from vault_tools.services import lookup
from vault_tools.vault import disk, layout
from vault_tools.vault.secrets.detection import mask_secrets


@dataclass(frozen=True)
class ExportSkill(Request[Done]):
    path: Entry
    folder: Annotated[str, Arg("a skills folder, such as ~/.agents/skills", "FOLDER", limit=4096)]
    _: KW_ONLY
    name: Annotated[str | None, Arg("the skill's name; by default from the title", "NAME")] = None
    force: Annotated[bool, Arg("replace a SKILL.md that is there")] = False


def export(session: Session, request: ExportSkill) -> Done:
    entry = lookup.locate(session, request.path, session.lenient_view(purpose="outbound")).document
    if entry.kind != "procedure" or not layout.is_guidance(entry.path):
        hint = "`memory index --kind procedure` lists them."
        raise VaultError("bad_input", f"{entry.path} is not an accepted procedure.", hint)
    name = request.name or procedures.skill_name(entry)
    if not procedures.is_skill_name(name):
        raise UsageError(
            f"{name[:100]!r} is not a skill's name.", "Use up to 64 of a-z, 0-9 and single hyphens."
        )
    file = workspaces.absolute(request.folder) / name / "SKILL.md"
    data = mask_secrets(procedures.skill(entry, name)).encode()
    if any(map(file.is_relative_to, session.vault_roots)):
        raise VaultError("bad_path", f"{file} is inside a vault.", "Name a folder elsewhere.")
    if file.exists() and file.read_bytes() != data and not request.force:
        raise VaultError(
            "exists", f"{file} exists, with other text.", "Pass --name, or --force to replace it."
        )
    disk.replace(file, data)
    return Done(f"Wrote {file}. It is a copy: export it again after the procedure changes.")
