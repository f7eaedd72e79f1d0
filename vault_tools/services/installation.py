"""What `install`, `uninstall` and `verify` share: the plan, its confirmation and the model in use."""

import atexit
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated

from vault_tools.clients import apply, launcher, runtime, table
from vault_tools.clients.manifest import Manifest
from vault_tools.clients.plan import Step
from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import Arg, Request, Texts
from vault_tools.core.results import Result, Skipped
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.local import machine_settings
from vault_tools.models.store import ModelInfo, ModelStore
from vault_tools.vault import app_dirs


@dataclass(frozen=True)
class FileChange:
    """`action` is create, update, replace, remove or skip. `diff` is given for `--dry-run`."""

    action: str
    path: str
    what: str
    diff: str | None


@dataclass(frozen=True)
class SetUp(Result):
    """Until `done`, `actions` and `changes` are only the plan. `skipped` says what was left alone."""

    done: bool
    actions: list[str]
    changes: list[FileChange]
    skipped: list[Skipped]
    demonstration: str | None = None
    to_do: list[str] = field(default_factory=list)

    def blocks(self) -> Iterator[Block]:
        yield Line("Done:" if self.done else "The plan:", "bold")
        yield from (Line(f"  {action}") for action in self.actions)
        for change in self.changes:
            yield Line(f"  {change.action} {change.path} ({change.what})")
        yield from (Quote(c.path, (), c.diff, is_diff=True) for c in self.changes if c.diff)
        yield from (Line(f"Skipped: {its.reason}", "yellow") for its in self.skipped)
        if self.demonstration:
            yield Quote("Tried in a temporary vault", (), self.demonstration)
        if self.to_do:
            yield Line("Left for you:", "bold")
            yield from (Line(f"  - {task}") for task in self.to_do)
        if not self.done:
            yield Line("Nothing was changed.")


@dataclass(frozen=True, kw_only=True)
class Planned(Request[SetUp]):
    yes: Annotated[bool, Arg("do not ask; take the defaults")] = False
    dry_run: Annotated[bool, Arg("show the diffs and change nothing")] = False
    client: Annotated[
        Texts, Arg(f"only this one of {', '.join(table.CLIENTS)}; may be repeated", "NAME")
    ] = ()


def confirm_plan(session: Session, request: Planned, proposal: SetUp, agreed: bool = False) -> bool:
    if request.dry_run or request.yes or agreed:
        return not request.dry_run
    if not session.caller.ask:
        session.warn(f"To go ahead, run `memory {session.command.name}` at a terminal, or add --yes.")
        return False
    changes = (f"{change.action} {change.path} ({change.what})" for change in proposal.changes)
    lines = [
        "The plan:",
        *proposal.actions,
        *changes,
        *(its.reason for its in proposal.skipped),
        *session.warnings,
    ]
    if not agrees(session.caller.ask, "\n  ".join(lines) + "\nGo ahead?"):
        raise VaultError("cancelled", "Nothing was changed.", "`--dry-run` shows the diffs.")
    return True


def carry_out(actions: list[str], steps: list[Step], installed: Manifest) -> SetUp:
    earlier = set(installed.backups)
    done = apply.apply(steps, installed)
    moved = [f"back up {place} to {to}" for place, to in installed.backups.items() if place not in earlier]
    # Last of all, since an uninstall removes the code that is running.
    atexit.register(runtime.remove_unused, runtime.home(), launcher.path())
    apply.tidy(installed)
    return describe_steps(True, actions + moved, done, False)


def describe_steps(done: bool, actions: list[str], steps: list[Step], diffs: bool) -> SetUp:
    changes = [
        FileChange(step.action, str(step.path), step.what, step.diff if diffs else None)
        for step in steps
        if step.action != "keep"
    ]
    return SetUp(done, actions, changes, [Skipped(str(s.path), str(s.problem)) for s in steps if s.problem])


def model_in_use(name: str | None = None) -> ModelInfo:
    chosen = name or os.environ.get("AGENT_MEMORY_MODEL") or machine_settings.load().get("model")
    return ModelStore(app_dirs.models_folder()).describe(chosen)


def model_for_trial() -> str:
    """The model in use, by a name that works under another HOME and sends nothing away."""
    model = model_in_use()
    return "onnx:" * (model.kind == "onnx") + model.folder if model.folder else "none"


Ask = Callable[[str, bool], str]


def agrees(ask: Ask, question: str) -> bool:
    return ask(f"{question} [y/N] ", False).strip().lower() in ("y", "yes")
