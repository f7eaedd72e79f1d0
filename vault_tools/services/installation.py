"""What `install`, `uninstall` and `verify` share: the plan, its confirmation and the model in use."""

import atexit
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated

from vault_tools.clients import apply, launcher, runtime, table
from vault_tools.clients.manifest import Manifest
from vault_tools.clients.plan import Step
from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import REPEATABLE, Arg, Request, Texts
from vault_tools.core.results import Result, Skipped
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.models.store import ModelInfo, ModelStore
from vault_tools.vault import app_dirs

# Takes a question and whether to hide what is typed, and returns the person's answer.
Ask = Callable[[str, bool], str]


@dataclass(frozen=True)
class FileChange:
    """What happens to one file: create, update, replace, remove or skip. `--dry-run` gives the `diff`."""

    action: str
    path: str
    what: str
    diff: str | None

    def __str__(self) -> str:
        return f"{self.action} {self.path} ({self.what})"


@dataclass(frozen=True)
class SetupResult(Result):
    """What `install` or `uninstall` did, or until `done` would do. `skipped` says what was left alone."""

    done: bool
    actions: list[str]
    changes: list[FileChange]
    skipped: list[Skipped]
    demonstration: str | None = None
    to_do: list[str] = field(default_factory=list)

    def blocks(self) -> Iterator[Block]:
        """Show the actions and the files, and then what is left for the person."""
        yield Line("Done:" if self.done else "The plan:", "bold")
        for action in self.actions:
            yield Line(f"  {action}")
        for change in self.changes:
            yield Line(f"  {change}")
        for change in self.changes:
            if change.diff:
                yield Quote(heading=change.path, facts=(), text=change.diff, is_diff=True)
        for skipped in self.skipped:
            yield Line(f"Skipped: {skipped.reason}", "yellow")
        if self.demonstration:
            yield Quote(heading="Tried in a temporary vault", facts=(), text=self.demonstration)
        if self.to_do:
            yield Line("Left for you:", "bold")
        for task in self.to_do:
            yield Line(f"  - {task}")
        if not self.done:
            yield Line("Nothing was changed.")


@dataclass(frozen=True, kw_only=True)
class SetupRequest(Request[SetupResult]):
    """The options that `install` and `uninstall` both take."""

    yes: Annotated[bool, Arg("do not ask; take the defaults")] = False
    dry_run: Annotated[bool, Arg("show the diffs and change nothing")] = False
    client: Annotated[
        Texts, Arg(f"only this one of {', '.join(table.CLIENTS)}", "NAME", cli_note=REPEATABLE)
    ] = ()


def describe_plan(actions: list[str], steps: list[Step], with_diffs: bool) -> SetupResult:
    """Return the result that shows `steps` without carrying them out. `actions` are all else in the plan."""
    changes = []
    skipped = []
    for step in steps:
        if step.action != "keep":
            diff = step.diff if with_diffs else None
            changes.append(FileChange(action=step.action, path=str(step.path), what=step.what, diff=diff))
        if step.problem:
            skipped.append(Skipped(item=str(step.path), reason=str(step.problem)))
    return SetupResult(done=False, actions=actions, changes=changes, skipped=skipped)


def confirm_plan(session: Session, request: SetupRequest, plan: SetupResult, agreed: bool = False) -> bool:
    """Return whether to go ahead, asking the person if need be. Their no is an error."""
    if request.dry_run:
        return False
    if request.yes or agreed:
        return True
    if not session.caller.ask:
        session.warn(f"To go ahead, run `memory {session.command.name}` at a terminal, or add --yes.")
        return False
    lines = [
        "The plan:",
        *plan.actions,
        *(str(change) for change in plan.changes),
        *(skipped.reason for skipped in plan.skipped),
        *session.warnings,
    ]
    if not ask_yes_or_no(session.caller.ask, "\n  ".join(lines) + "\nGo ahead?"):
        raise VaultError("cancelled", "Nothing was changed.", "`--dry-run` shows the diffs.")
    return True


def carry_out(actions: list[str], steps: list[Step], installed: Manifest) -> SetupResult:
    """Write the steps, clean up, and return what was done."""
    earlier_backups = set(installed.backups)
    done = apply.apply_steps(steps, installed)
    backups = [
        f"back up {place} to {backup}"
        for place, backup in installed.backups.items()
        if place not in earlier_backups
    ]
    # Last of all, since an uninstall removes the code that is running.
    atexit.register(runtime.remove_unused, runtime.home(), launcher.path())
    apply.clean_up(installed)
    return replace(describe_plan(actions + backups, done, with_diffs=False), done=True)


def ask_yes_or_no(ask: Ask, question: str, default: bool = False) -> bool:
    """Return the person's answer. Anything but a clear yes or no is the `default`."""
    choices = "[Y/n]" if default else "[y/N]"
    answer = ask(f"{question} {choices} ", False).strip().lower()
    if answer in ("y", "yes"):
        return True
    if answer in ("n", "no"):
        return False
    return default


def model_in_use(session: Session) -> ModelInfo:
    """Describe the search model that the session uses."""
    return ModelStore(app_dirs.models_folder()).describe(session.model_name)


def model_for_selftest(session: Session) -> str:
    """Return the model in use by a name that works under another HOME and sends nothing away."""
    model = model_in_use(session)
    if not model.folder:
        return "none"
    if model.kind == "onnx":
        return f"onnx:{model.folder}"
    return model.folder
