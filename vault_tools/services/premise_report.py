"""Tests the premise of every entry in view, for `check` and `run-checks`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vault_tools.core.blocks import Block, Line, Table, place
from vault_tools.core.results import CheckState, Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services.loading import load_visible
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.phrases import phrase
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import View

_WORST_FIRST = ("fails", "unchecked", "holds")


@dataclass(frozen=True)
class Checked:
    """An entry's check, which is `test`, and its outcome, which is `check`."""

    path: str
    section: str | None
    title: str
    test: str
    check: CheckState
    check_detail: str


@dataclass(frozen=True)
class Checks(Recalled):
    """The outcome of each check. Those that fail come first."""

    checks: list[Checked]

    @property
    def exit_code(self) -> int:
        """1 if a premise fails, and otherwise 0."""
        return int(any(checked.check == "fails" for checked in self.checks))

    def blocks(self) -> Iterator[Block]:
        """Show one row for each check."""
        if not self.checks:
            yield Line("No entry has a check.")
            return
        rows: list[tuple[str, ...]] = [
            (checked.check, place(checked.path, checked.section), checked.test, checked.check_detail)
            for checked in self.checks
        ]
        yield Table(columns=("premise", "entry", "check", "detail"), rows=rows)


def find_checks(session: Session, view: View) -> Iterator[tuple[Document, Section, str]]:
    """Yield each section in view that has a check, with its entry and the check."""
    paths = [file.path for file in session.file_index.files(view, layout.GUIDANCE) if file.has_check]
    for entry in load_visible(session, view, paths):
        for section in entry.sections:
            if section.check:
                yield entry, section, section.check


def require_folder(root: Path) -> None:
    """Refuse a checkout that does not exist, in which every check would seem to fail."""
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder, so nothing can be checked.", phrase("Correct {--pwd}."))


def evaluate_premises(session: Session, view: View) -> list[Checked]:
    """Test every check in view against the caller's checkout, and run no command."""
    if session.checkout:
        require_folder(session.checkout.root)
    tester = PremiseTester(session)
    outcomes = []
    for entry, section, check in find_checks(session, view):
        state, detail = tester.test(entry.path, check)
        checked = Checked(
            path=entry.path,
            section=section.name,
            title=section.title,
            test=check,
            check=state or "unchecked",
            check_detail=detail or "",
        )
        outcomes.append(checked)
    return outcomes


def make_report(outcomes: list[Checked], budget: int) -> Checks:
    """Return the outcomes that fit in `budget` characters, the worst first."""
    ordered = sorted(outcomes, key=lambda checked: _WORST_FIRST.index(checked.check))
    kept = capped(ordered, lambda checked: len(checked.path + checked.test + checked.check_detail), budget)
    return Checks(checks=kept, omitted=len(ordered) - len(kept))
