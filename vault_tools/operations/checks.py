"""Tests every premise at once: `check` looks at files, `run-checks` also runs what was approved."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Annotated

from vault_tools.errors import UsageError
from vault_tools.operations import reading
from vault_tools.operations.premises import Premises
from vault_tools.operations.requests import AllProjects, Arg, AsOf, Budget, Request, Texts, texts
from vault_tools.operations.results import CheckState, Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import layout, limits, places
from vault_tools.vault.documents import Document
from vault_tools.vault.sections import Section
from vault_tools.vault.vault import Vault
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


@dataclass(frozen=True, kw_only=True)
class Check(Request[Checks]):
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True, kw_only=True)
class RunChecks(Request[Checks]):
    approve: Annotated[
        Texts, Arg("let this exact command run for this project on this machine", "COMMAND")
    ] = ()
    revoke: Annotated[Texts, Arg("take an approval back", "COMMAND")] = ()
    timeout: Annotated[int, Arg("the time limit of each command", "SECONDS")] = 60
    budget: Budget = limits.OUTPUT_CHARS


def check(session: Session, request: Check) -> Checks:
    return _report(_tested(session, session.view(request.all, request.as_of)), request.budget)


def run_checks(session: Session, request: RunChecks) -> Checks:
    import shlex

    from vault_tools.guards import commands

    slug, tested = session.project(), _tested(session, session.view())
    assert session.checkout
    approve, revoke = (
        {_command(typed) or typed.strip() for typed in texts(given)}
        for given in (request.approve, request.revoke)
    )
    if unknown := approve - {_command(checked.test) for checked in tested}:
        hint = "Pass it exactly as `memory check` shows it."
        raise UsageError(f"No entry of {slug} has the check `cmd:{min(unknown)}`.", hint)
    if approve:
        session.require_a_yes()
    with editing_approvals(session.vault) as approvals:
        approved = approvals[slug] = sorted({*approvals.get(slug, ()), *approve} - revoke)
    verdicts: dict[str, tuple[CheckState, str]] = {}
    for position, checked in enumerate(tested):
        if command := _command(checked.test):
            if command not in approved:
                verdicts[command] = (
                    "unchecked",
                    f"not approved on this machine; pass --approve {shlex.quote(command)}",
                )
            elif command not in verdicts:
                verdicts[command] = commands.run(command, session.checkout.root, request.timeout)
            tested[position] = replace(checked, check=verdicts[command][0], check_detail=verdicts[command][1])
    return _report(tested, request.budget)


def editing_approvals(vault: Vault) -> AbstractContextManager[dict[str, list[str]]]:
    """The commands that may run on this machine, by project."""
    return places.editing_json(vault.state / "approved-commands.json")


def with_checks(session: Session, view: View) -> Iterator[tuple[Document, Section, str]]:
    paths = [card.path for card in session.library.cards(view, layout.GUIDANCE) if card.has_check]
    for entry in reading.loaded(session, view, paths):
        yield from ((entry, section, section.check) for section in entry.sections if section.check)


def _tested(session: Session, view: View) -> list[Checked]:
    if session.checkout and not session.checkout.root.is_dir():
        raise UsageError(
            f"{session.checkout.root} is not a folder, so nothing can be checked.", "Correct --pwd."
        )
    premises, tested = Premises(session), []
    for entry, section, test in with_checks(session, view):
        state, detail = premises.test(entry.path, test)
        tested.append(
            Checked(entry.path, section.name, section.title, test, state or "unchecked", detail or "")
        )
    return tested


def _command(test: str) -> str | None:
    form, _, command = test.strip().partition(":")
    return command.strip() if form.lower() == "cmd" else None


def _report(tested: list[Checked], budget: int) -> Checks:
    tested.sort(key=lambda checked: ("fails", "unchecked", "holds").index(checked.check))
    kept = capped(tested, lambda checked: len(checked.path + checked.test + checked.check_detail), budget)
    return Checks(kept, omitted=len(tested) - len(kept))
