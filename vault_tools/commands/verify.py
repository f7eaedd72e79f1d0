"""`verify` looks at the real installation without writing to it, then tries a temporary vault."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from vault_tools.clients import (
    diagnostics,
    launcher,
    manifest,
    permission_rules,
    plan,
    selftest,
    service,
    table,
)
from vault_tools.clients.parts import Part
from vault_tools.commands.table import SPELLINGS
from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services import installation

_INSTALL = "Run `memory install`."


@dataclass(frozen=True)
class Outcome:
    """`problem` and `hint` are None for a check that passed."""

    name: str
    problem: str | None = None
    hint: str | None = None


@dataclass(frozen=True)
class Verification(Result):
    checks: list[Outcome]

    @property
    def exit_code(self) -> int:
        return int(any(check.problem for check in self.checks))

    def blocks(self) -> Iterator[Block]:
        for check in self.checks:
            if check.problem:
                yield Line(f"FAIL  {check.name}: {check.problem}", "red")
                yield Line(f"      Fix: {check.hint}")
            else:
                yield Line(f"ok    {check.name}", "green")
        failed = sum(bool(check.problem) for check in self.checks)
        yield Line(
            f"{failed} of {len(self.checks)} checks failed." if failed else "Everything works.", "bold"
        )


@dataclass(frozen=True)
class Verify(Request[Verification]):
    pass


def verify(session: Session, request: Verify) -> Verification:
    checks: list[Outcome] = []
    for name, examine in _EXAMINATIONS.items():
        try:
            checks += examine(session)
        except VaultError as error:
            checks.append(Outcome(name, error.message, error.hint))
        except OSError as error:
            checks.append(Outcome(name, f"{error.filename}: {error.strerror}.", "Check its permissions."))
    return Verification(checks)


def _runtime(session: Session) -> Iterator[Outcome]:
    python = launcher.python()
    if launcher.works():
        yield Outcome("runtime")
    else:
        problem = (
            f"{python if python and not python.exists() else launcher.path()} is missing or cannot be run."
        )
        yield Outcome("runtime", problem, "Run `memory install`, or `python3 install` in a checkout.")
    fix = diagnostics.path_problem()
    yield Outcome("launcher on PATH", fix and "`memory` is not on PATH, or is another program.", fix)


def _clients(session: Session) -> Iterator[Outcome]:
    installed, allowed = manifest.load(), permission_rules.from_table(SPELLINGS)
    choices = installed.choices

    def outcome(owner: str, part: Part) -> Outcome:
        step, name = plan.step_for(part, installed, [session.vault.root]), f"{owner}: {part.what}"
        if step.problem:
            return Outcome(name, *step.problem)
        state = "is missing" if step.old is None else "lacks our part, or has an outdated one"
        return Outcome(name) if step.action == "keep" else Outcome(name, f"{part.path} {state}.", _INSTALL)

    if choices.service:
        yield outcome("`memory serve`", service.part())
    for name, client in table.CLIENTS.items():
        if name in choices.clients:
            parts = client.parts(client.folder, choices, allowed)
            yield from dict.fromkeys(outcome(client.title, part) for part in parts)
        elif client.is_present:
            session.warn(
                f"{client.title} is here and not set up. `memory install --client {name}` does that."
            )
    if "claude" in choices.clients and diagnostics.claude_disables_hooks():
        problem = "Its settings.json has `disableAllHooks`."
        yield Outcome("Claude Code: hooks run", problem, "Remove that setting.")
    if "codex" in choices.clients:
        problem = "Codex has not been told to trust the hooks."
        yield Outcome(
            "Codex: trust",
            *() if diagnostics.codex_trusts_hooks(choices) else (problem, diagnostics.TRUST_HOOKS),
        )


def _model(session: Session) -> Iterator[Outcome]:
    model = installation.model_in_use()
    is_missing = model.kind == "none" and not session.model_name
    problem = model.problem or ("There is none, so search runs on keywords." if is_missing else None)
    yield Outcome("model", problem, problem and "Run `memory model fetch`.")


def _vault(session: Session) -> Iterator[Outcome]:
    from vault_tools.vault.git.repository import Repository

    vault = session.vault
    if not (vault.exists and vault.has_history):
        raise VaultError("unavailable", f"There is no vault in {vault.root}.", _INSTALL)
    vault.settings()
    Repository(vault.root).require_writable()
    if not all(os.access(folder, os.W_OK) for folder in (vault.root, vault.git_folder)):
        raise VaultError("io", f"{vault.root} cannot be written.", "Check its permissions, and any sandbox.")
    if warning := diagnostics.sync_warning(vault.root):
        session.warn(warning)
    yield Outcome("vault")


def _behaviour(session: Session) -> Iterator[Outcome]:
    command = [str(launcher.path())] if launcher.works() else selftest.command_of(Path(sys.executable))
    with selftest.trial(command, installation.model_for_trial()) as memory:
        for done, (name, holds) in enumerate(selftest.CHECKS.items()):
            session.caller.progress(name, done, len(selftest.CHECKS))
            try:
                problem = None if holds(memory) else "The result was not the expected one."
            except VaultError as error:
                problem = error.message
            yield Outcome(name, problem, problem and "Install again. If it still fails, this is a bug.")


_EXAMINATIONS: dict[str, Callable[[Session], Iterator[Outcome]]] = {
    "runtime": _runtime,
    "clients": _clients,
    "model": _model,
    "vault": _vault,
    "behaviour": _behaviour,
}
