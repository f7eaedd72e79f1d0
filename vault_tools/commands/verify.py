"""`memory verify`: look at the real installation without writing to it, then try a temporary vault."""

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
    runtime,
    selftest,
    service,
    table,
)
from vault_tools.clients.manifest import Manifest
from vault_tools.clients.parts import Part
from vault_tools.commands.table import SPELLINGS
from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services import installation

_INSTALL_HINT = "Run `memory install`."


@dataclass(frozen=True)
class Outcome:
    """The result of one check. `problem` and `hint` are None if it passed."""

    name: str
    problem: str | None = None
    hint: str | None = None


@dataclass(frozen=True)
class Verification(Result):
    """The outcomes of all checks."""

    checks: list[Outcome]

    @property
    def exit_code(self) -> int:
        """1 if any check failed."""
        return 1 if any(check.problem for check in self.checks) else 0

    def blocks(self) -> Iterator[Block]:
        """Show each check, with the fix for one that failed, and then the count."""
        failed = 0
        for check in self.checks:
            if check.problem:
                failed += 1
                yield Line(f"FAIL  {check.name}: {check.problem}", "red")
                yield Line(f"      Fix: {check.hint}")
            else:
                yield Line(f"ok    {check.name}", "green")
        if failed:
            yield Line(f"{failed} of {len(self.checks)} checks failed.", "bold")
        else:
            yield Line("Everything works.", "bold")


@dataclass(frozen=True)
class Verify(Request[Verification]):
    """`memory verify` has no options."""


def verify(session: Session, request: Verify) -> Verification:
    """Run every group of checks. An error fails its own group, and the others still run."""
    groups: dict[str, Callable[[Session], Iterator[Outcome]]] = {
        "runtime": _check_runtime,
        "clients": _check_clients,
        "model": _check_model,
        "vault": _check_vault,
        "behaviour": _check_behaviour,
    }
    checks: list[Outcome] = []
    for name, check_group in groups.items():
        try:
            checks += check_group(session)
        except VaultError as error:
            checks.append(Outcome(name, problem=error.message, hint=error.hint))
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}."
            checks.append(Outcome(name, problem=problem, hint="Check its permissions."))
    return Verification(checks)


def _outcome(name: str, passed: bool, problem: str | None, hint: str | None) -> Outcome:
    """Return a check's outcome, which has the problem and the hint only if it did not pass."""
    if passed:
        return Outcome(name)
    return Outcome(name, problem=problem, hint=hint)


def _check_runtime(session: Session) -> Iterator[Outcome]:
    python = launcher.installed_python()
    suspect = python if python and not python.exists() else launcher.path()
    yield _outcome(
        "runtime",
        passed=launcher.works(),
        problem=f"{suspect} is missing or cannot be run.",
        hint="Run `memory install`, or `python3 install` in a checkout.",
    )
    fix = diagnostics.path_fix()
    problem = "`memory` is not on PATH, or is another program."
    yield _outcome("launcher on PATH", passed=fix is None, problem=problem, hint=fix)


def _check_clients(session: Session) -> Iterator[Outcome]:
    installed = manifest.load()
    choices = installed.choices
    rules = permission_rules.from_table(SPELLINGS)
    if choices.service:
        yield _check_part(session, installed, "`memory serve`", service.definition())
    for name, client in table.CLIENTS.items():
        if name in choices.clients:
            outcomes = (
                _check_part(session, installed, client.title, part) for part in client.parts(choices, rules)
            )
            # The skills that pass make one line.
            yield from dict.fromkeys(outcomes)
        elif client.is_present:
            session.warn(
                f"{client.title} is here and not set up. `memory install --client {name}` does that."
            )
    for title in diagnostics.clients_without_hooks(choices.clients):
        problem = "Its settings.json has `disableAllHooks`."
        yield Outcome(f"{title}: hooks run", problem=problem, hint="Remove that setting.")
    if "codex" in choices.clients:
        fix = diagnostics.codex_trust_fix(choices)
        problem = "Codex has not been told to trust the hooks."
        yield _outcome("Codex: trust", passed=fix is None, problem=problem, hint=fix)


def _check_part(session: Session, installed: Manifest, owner: str, part: Part) -> Outcome:
    """Return whether installing the part again would change nothing."""
    name = f"{owner}: {part.what}"
    step = plan.step_for(part, installed, [session.vault.root])
    if step.problem:
        return Outcome(name, problem=step.problem.cause, hint=step.problem.fix)
    state = "is missing" if step.old is None else "lacks our part, or has an outdated one"
    return _outcome(name, passed=step.action == "keep", problem=f"{part.path} {state}.", hint=_INSTALL_HINT)


def _check_model(session: Session) -> Iterator[Outcome]:
    model = installation.model_in_use(session)
    problem = model.problem
    # To have none is no fault if the person chose that.
    if not problem and model.kind == "none" and not session.model_name:
        problem = "There is none, so search runs on keywords."
    yield _outcome("model", passed=not problem, problem=problem, hint="Run `memory model fetch`.")


def _check_vault(session: Session) -> Iterator[Outcome]:
    from vault_tools.vault.git.repository import Repository

    vault = session.vault
    if not (vault.exists and vault.has_history):
        raise VaultError("unavailable", f"There is no vault in {vault.root}.", _INSTALL_HINT)
    # Raises if vault.yaml needs mending.
    vault.settings()
    Repository(vault.root).require_writable()
    if not all(os.access(folder, os.W_OK) for folder in (vault.root, vault.git_folder)):
        raise VaultError("io", f"{vault.root} cannot be written.", "Check its permissions, and any sandbox.")
    warning = diagnostics.sync_warning(vault.root)
    if warning:
        session.warn(warning)
    yield Outcome("vault")


def _check_behaviour(session: Session) -> Iterator[Outcome]:
    """Run the self-test through the launcher, or in this Python if the launcher does not work."""
    command = runtime.memory_command(Path(sys.executable))
    if launcher.works():
        command = [str(launcher.path())]
    hint = "Install again. If it still fails, this is a bug."
    with selftest.temporary_home(command, installation.model_for_selftest(session)) as home:
        for done, (name, check) in enumerate(selftest.CHECKS.items()):
            session.caller.progress(name, done, len(selftest.CHECKS))
            try:
                passed = check(home)
            except VaultError as error:
                yield Outcome(name, problem=error.message, hint=hint)
            else:
                yield _outcome(name, passed, problem="The result was not the expected one.", hint=hint)
