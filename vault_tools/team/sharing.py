"""Makes an entry fit for other people, and puts it into the team's folder."""

import re
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.team import versions
from vault_tools.vault import app_dirs, bundled_files, disk, layout
from vault_tools.vault.format import editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.secrets import detection

# Any other field says where the entry came from, which is the author's own business.
_SHARED_FIELDS = (
    "id",
    "kind",
    "title",
    "check",
    "when",
    "aliases",
    "tags",
    "pinned",
    "valid_from",
    "valid_until",
)
# An absolute path starts after `file://`, after an option such as `-I`, or where no other path goes on.
_PATH_START = r"(?a:file://|(?<=\s-\w)|(?<![\w./*~)}]))"
_NAME_END = r"(?![\w-]|\.\w)"


def require_shareable(entry: Document) -> None:
    """Refuse an entry that is confidential, or cannot be read for certain."""
    confidentiality = entry.access.confidentiality
    if confidentiality in ("internal", "restricted"):
        message = f"{entry.path} is {confidentiality}, so it may not be shared."
        raise VaultError("restricted", message, "Capture what the team may know as an entry of its own.")
    if entry.problems:
        problem = entry.problems[0]
        message = f"{entry.path}, line {problem.line}: {problem.message}"
        raise VaultError("bad_input", message, "Mend it with `memory edit`, and share it again.")


def shared_text(entry: Document, root: Path) -> str:
    """Return the entry without its private fields, and with no path that is only true on this machine."""
    private = {name: None for name in entry.fields if name not in _SHARED_FIELDS}
    text = editing.with_fields(entry.text, private).replace("\r\n", "\n")
    text = _shorten_paths(text, root)
    for secret in detection.find_secrets(text):
        message = f"{entry.path} seems to hold a secret ({secret.kind}), so it may not be shared."
        raise VaultError("secret", message, "Take it out with `memory edit`, and share the entry again.")
    return text.rstrip() + "\n"


def place(root: Path, path: str, data: bytes) -> None:
    """Write a lesson into the working tree, and with the first one a README."""
    if versions.is_behind_link(root, path):
        message = f"{root / path} is behind a link, which could lead out of the repository."
        raise VaultError("bad_path", message, f"Make {layout.TEAM} an ordinary folder.")
    is_first = not versions.list_working_tree(root)
    disk.replace(root / path, data, by_file=True)
    readme = root / versions.README
    if is_first and not readme.exists() and not readme.is_symlink():
        disk.replace(readme, bundled_files.template("team/README.md").encode(), by_file=True)


def _shorten_paths(text: str, root: Path) -> str:
    """Return the text with paths into the repository made relative, and with `~` for the home folder."""
    repository = _PATH_START + re.escape(str(root))
    home = _PATH_START + re.escape(str(app_dirs.real_home()))
    text = re.sub(repository + r"/(?=[\w.*])", "", text)
    text = re.sub(repository + _NAME_END, ".", text)
    return re.sub(home + _NAME_END, "~", text)
