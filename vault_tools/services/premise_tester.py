"""Tests an entry's premise against the checkout that the caller is working in."""

from functools import cached_property
from typing import TYPE_CHECKING

from vault_tools.core.results import CheckState
from vault_tools.core.session import Session
from vault_tools.vault import layout

if TYPE_CHECKING:
    from vault_tools.guards.premises.project_files import FolderTree


class PremiseTester:
    """Tests checks for one command, sharing what it reads. It imports nothing until it meets a check."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def test(self, path: str, check: str | None) -> tuple[CheckState | None, str | None]:
        """Return the state of an entry's check, and the reason. Without a check, both are None."""
        if not check:
            return None, None
        if layout.slug_of(path) not in (None, self._session.slug):
            if self._session.slug:
                return "unchecked", "it belongs to another project"
            return "unchecked", "no project was named"
        if self._tree is None:
            return "unchecked", "no folder was named"

        from vault_tools.guards.premises.evaluation import evaluate

        return evaluate(check, self._tree)

    @cached_property
    def _tree(self) -> "FolderTree | None":
        from vault_tools.guards.premises.project_files import FolderTree

        checkout = self._session.checkout
        return FolderTree(checkout.root) if checkout else None
