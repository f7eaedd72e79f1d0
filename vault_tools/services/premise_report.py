"""Tests the premise of every entry in view."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line, Table, place
from vault_tools.core.results import CheckState, Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services.loading import load_visible
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import View


@dataclass(frozen=True)
class Checked:
    path: str
    section: str | None
    title: str
    test: str
    check: CheckState
    check_detail: str


@dataclass(frozen=True)
class Checks(Recalled):
    """Those that fail come first."""

    checks: list[Checked]

    @property
    def exit_code(self) -> int:
        return int(any(checked.check == "fails" for checked in self.checks))

    def blocks(self) -> Iterator[Block]:
        rows: list[tuple[str, ...]] = [
            (c.check, place(c.path, c.section), c.test, c.check_detail) for c in self.checks
        ]
        yield Table(("premise", "entry", "check", "detail"), rows) if rows else Line("No entry has a check.")


def with_checks(session: Session, view: View) -> Iterator[tuple[Document, Section, str]]:
    paths = [card.path for card in session.index.files(view, layout.GUIDANCE) if card.has_check]
    for entry in load_visible(session, view, paths):
        yield from ((entry, section, section.check) for section in entry.sections if section.check)


def test_all(session: Session, view: View) -> list[Checked]:
    if session.checkout and not session.checkout.root.is_dir():
        raise UsageError(
            f"{session.checkout.root} is not a folder, so nothing can be checked.", "Correct --pwd."
        )
    premises, tested = PremiseTester(session), []
    for entry, section, test in with_checks(session, view):
        state, detail = premises.test(entry.path, test)
        tested.append(
            Checked(entry.path, section.name, section.title, test, state or "unchecked", detail or "")
        )
    return tested


def report(tested: list[Checked], budget: int) -> Checks:
    tested.sort(key=lambda checked: ("fails", "unchecked", "holds").index(checked.check))
    kept = capped(tested, lambda checked: len(checked.path + checked.test + checked.check_detail), budget)
    return Checks(kept, omitted=len(tested) - len(kept))
