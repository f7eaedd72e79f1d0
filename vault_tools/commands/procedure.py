"""`memory procedure export`: write an accepted procedure as a skill that clients can load."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.requests import PATH_CHARS, Arg, Entry, Request
from vault_tools.core.results import Done
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, UsageError, VaultError
from vault_tools.learning import procedures
from vault_tools.local import workspaces
from vault_tools.services import lookup
from vault_tools.text.phrases import phrase
from vault_tools.vault import disk, layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.secrets.detection import mask_secrets


@dataclass(frozen=True)
class ExportSkill(Request[Done]):
    """A procedure, and the folder that gets it as a skill."""

    path: Entry
    folder: Annotated[str, Arg("a skills folder, such as ~/.agents/skills", "FOLDER", limit=PATH_CHARS)]
    _: KW_ONLY
    name: Annotated[str | None, Arg("the skill's name; by default from the title", "NAME")] = None
    force: Annotated[bool, Arg("replace a SKILL.md that is there")] = False


def export(session: Session, request: ExportSkill) -> Done:
    """Write FOLDER/NAME/SKILL.md, with any secret masked."""
    entry = _find_procedure(session, request.path)
    name = request.name or procedures.default_skill_name(entry)
    if not procedures.is_skill_name(name):
        raise UsageError(
            f"{name[:ECHOED_CHARS]!r} is not a skill's name.",
            f"Use up to {procedures.SKILL_NAME_CHARS} of a-z, 0-9 and single hyphens.",
        )
    file = workspaces.absolute(request.folder) / name / "SKILL.md"
    data = mask_secrets(procedures.render_skill(entry, name)).encode()
    if any(file.is_relative_to(root) for root in session.vault_roots):
        raise VaultError("bad_path", f"{file} is inside a vault.", "Name a folder elsewhere.")
    if not request.force:
        _require_no_other_text(file, data)
    disk.replace(file, data)
    return Done(f"Wrote {file}. It is a copy: export it again after the procedure changes.")


def _find_procedure(session: Session, typed: str) -> Document:
    """Return an accepted procedure that may leave the vault, which an internal one may not."""
    entry = lookup.locate(session, typed, session.lenient_view(purpose="outbound")).document
    if entry.kind != "procedure" or not layout.is_guidance(entry.path):
        hint = "`memory index --kind procedure` lists them."
        raise VaultError("bad_input", f"{entry.path} is not an accepted procedure.", hint)
    return entry


def _require_no_other_text(file: Path, data: bytes) -> None:
    if file.exists() and file.read_bytes() != data:
        hint = phrase("Pass {--name}, or {--force} to replace it.")
        raise VaultError("exists", f"{file} exists, with other text.", hint)
