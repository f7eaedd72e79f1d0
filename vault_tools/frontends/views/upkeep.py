"""The state of the vault and of this machine."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line, Table
from vault_tools.vault.text import counted

if TYPE_CHECKING:
    from vault_tools.operations.config import Settings
    from vault_tools.operations.doctor import Diagnosis
    from vault_tools.operations.models import Model
    from vault_tools.operations.projects import Projects
    from vault_tools.operations.status import Overview
    from vault_tools.operations.workspaces import Spaces


def overview(result: Overview) -> Iterator[Block]:
    given, failure = result.last_injected, result.last_hook_failure
    paths = ", ".join(given.paths) if given and given.paths else "no entries"
    yield _facts(
        vault=f"{result.vault} ({result.workspace})",
        project=result.slug and result.slug + " (paused)" * result.paused,
        projects=not result.slug and ", ".join(result.projects),
        entries=", ".join(counted(count, kind) for kind, count in result.entries.items()) or "none",
        inbox=result.candidates and f"{result.candidates} waiting: `memory review`",
        uncommitted=result.uncommitted and f"{result.uncommitted} edited by hand: `memory commit`",
        unfiled=", ".join(result.unfiled),
        unsaved=", ".join(result.unsaved),
        sync=result.sync,
        review=result.review,
        model="none (keywords only): `memory model fetch`" if result.model == "none" else result.model,
        last_injected=given and f"{given.time}, {given.event}, {given.characters} characters: {paths}",
        last_hook_failure=failure and f"{failure.time}, {failure.event}: {failure.message}",
    )


def diagnosis(result: Diagnosis) -> Iterator[Block]:
    for label, style, findings in (("Problem", "red", result.problems), ("Note", "yellow", result.notes)):
        for found in findings:
            named = found.path and (found.line or found.path not in found.message)
            place = f"{found.path}{f':{found.line}' if found.line else ''}: " if named else ""
            yield Line(f"{label}: {place}{found.message}", style)
            yield Line(f"  {found.hint}", "dim")
    if not result.problems:
        yield Line("No problems found.", "green")


def projects(result: Projects) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = [
        (p.slug + " (paused)" * p.paused, str(p.entries), ", ".join(p.folders)) for p in result.projects
    ]
    yield Table(("project", "entries", "folders"), rows) if rows else Line("No projects yet.")


def spaces(result: Spaces) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = [
        (s.name, s.vault, ", ".join(s.under) or "everything else") for s in result.workspaces
    ]
    yield Table(("workspace", "vault", "for folders below"), rows)


def settings(result: Settings) -> Iterator[Block]:
    for key, value in result.settings.items():
        shown = ", ".join(value) if isinstance(value, list) else value
        yield Line(f"{key}: {shown or ('default' if key == 'model' else 'none')}")


def model(result: Model) -> Iterator[Block]:
    if result.kind == "none":
        yield Line("No model: search runs on keywords. `memory model fetch` gets one.")
        return
    yield _facts(
        model=result.name,
        kind=result.kind + ", off this machine" * result.remote,
        folder=result.folder,
        size=result.size and f"{result.size / 1e6:.0f} MB",
        reranker=result.reranker,
        problem=result.problem,
    )


def _facts(**facts: object) -> Table:
    return Table(("", ""), [(name.replace("_", " "), str(value)) for name, value in facts.items() if value])
