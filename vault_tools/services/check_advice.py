"""Tells whoever writes an entry that its check fails already, and which path would hold."""

import os
from collections.abc import Iterator
from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document

# A common name such as package.json may be in hundreds of folders.
_MOST_TRIED = 20


def warn_if_failing(session: Session, entry: Document) -> None:
    """Warn of each check that fails in the caller's checkout. A global entry may be for other projects."""
    if not layout.is_guidance(entry.path) or not layout.slug_of(entry.path):
        return
    tester = PremiseTester(session)
    for check in dict.fromkeys(section.check for section in entry.sections if section.check):
        state, detail = tester.test(entry.path, check)
        if state != "fails":
            continue
        warning = f"Its check fails already ({detail}), so the entry counts as stale and will not fire."
        for other in _reword_for_other_folders(session, check):
            other_state, _ = tester.test(entry.path, other)
            if other_state == "holds":
                warning += f" A check starts at the repository's root, where `{other}` would hold."
                break
        session.warn(warning)


def _reword_for_other_folders(session: Session, check: str) -> Iterator[str]:
    """Yield a `file:` check as it would read from the caller's folder, and for other files of that name."""
    from vault_tools.guards.premises.project_files import FolderTree
    from vault_tools.guards.premises.syntax import parse_check

    assert session.checkout
    root = session.checkout.root
    parsed = parse_check(check)
    if not parsed.file:
        return
    folder = Path(os.path.realpath(session.scope.pwd or os.getcwd()))
    if folder.is_relative_to(root):
        yield f"file:{folder.relative_to(root).as_posix()}/{parsed.subject}"
    same_name = [path for path in FolderTree(root).listing().paths if path.endswith(f"/{parsed.file}")]
    for path in same_name[:_MOST_TRIED]:
        yield f"file:{path.removesuffix(parsed.file)}{parsed.subject}"
