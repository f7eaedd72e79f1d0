"""Offers all that this machine has for a project, and imports it in one go."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.exchange import discovery, items, sources
from vault_tools.exchange.discovery import Find
from vault_tools.local import bindings
from vault_tools.services import importing, rule_updates
from vault_tools.services.import_results import Importable, Imported
from vault_tools.services.installation import ask_yes_or_no

# The longest slug.
_SLUG_CHARS = 64


class Discovered(NamedTuple):
    """The sources that were found for the work tree at `root`, and the project that they would go to."""

    root: Path
    slug: str
    finds: list[Find]

    @property
    def command(self) -> str:
        """The command that imports them all."""
        return self._command("--discover", "--yes")

    def describe(self) -> list[Importable]:
        """Return each source with the command that imports it alone."""
        return [
            Importable(
                path=str(find.path),
                format=find.format,
                count=find.items,
                command=self._command(str(find.path), *find.flags),
            )
            for find in self.finds
        ]

    def _command(self, *words: str) -> str:
        return shlex.join(("memory", "import", *words, "--pwd", str(self.root), "--slug", self.slug))


def find_sources(session: Session) -> Discovered:
    """Return what this machine has for the call's folder, or else for the current one."""
    checkout = session.checkout or bindings.checkout_of(Path.cwd())
    suggested = _suggest_slug(checkout.home)
    # The folder may belong to another workspace, which has bindings of its own.
    slug = session.slug or session.in_project(checkout.root, suggested).bound or suggested
    return Discovered(checkout.root, slug, list(discovery.discover(checkout, slug)))


def ask_to_import(session: Session, discovered: Discovered) -> bool:
    """Show the sources to a person at a terminal, and return whether they want them all."""
    if not discovered.finds or not session.caller.ask:
        return False
    lines = [f"{found.amount}: {sources.display_path(Path(found.path))}" for found in discovered.describe()]
    question = f"Import all of it into the project {discovered.slug}? Rules then wait for your review."
    return ask_yes_or_no(session.caller.ask, "\n  ".join(["Found:", *lines]) + f"\n{question}")


def import_all(
    session: Session, discovered: Discovered, dry_run: bool = False, again: bool = False
) -> Imported:
    """Import every source as one commit, with one summary and one batch."""
    session = session.in_project(discovered.root, discovered.slug)
    # The project's workspace may be stricter than the one in which the call began.
    session.require_a_yes()
    origin = sources.display_path(discovered.root)
    imported = importing.import_items(session, _read_all(session, discovered), origin, dry_run, again)
    return replace(imported, found=discovered.describe())


def _read_all(session: Session, discovered: Discovered) -> items.Found:
    # A folder with rules and decisions is found once for each.
    by_path = {find.path: find for find in discovered.finds}
    for find in by_path.values():
        options = importing.make_options(session, is_global=find.is_global, only_here=find.only_here)
        forced_format = find.format if find.is_forced else None
        yield from importing.read_path(session, find.path, forced_format, options)
    yield from rule_updates.find_deleted_files(session, discovered.root)


def _suggest_slug(folder: Path) -> str:
    slug = re.sub("[^a-z0-9._-]+", "-", folder.name.lower()).strip("._-")
    return slug[:_SLUG_CHARS] or "project"
