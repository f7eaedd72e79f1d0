"""What a sync sent and received, and what it is waiting for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line
from vault_tools.frontends.views.forgetting import listed

if TYPE_CHECKING:
    from vault_tools.exchange.sync.rounds import Report
    from vault_tools.operations.syncing import Synced

_MOST_NAMED = 20


def synced(result: Synced) -> Iterator[Block]:
    for report in result.workspaces:
        if len(result.workspaces) > 1:
            yield Line(f"Workspace {report.workspace}", "bold")
        yield from _changes(report)
        yield from _erasure(report)
        if report.problem:
            yield Line(report.problem, "red")
        elif not report.waits_for:
            sent = f" Sent {report.sent} commit{'s' * (report.sent > 1)}." if report.sent else ""
            yield Line(f"In sync.{sent}", "green")


def _changes(report: Report) -> Iterator[Block]:
    for label, paths in (
        ("Committed hand edits", report.committed),
        ("Arrived", report.arrived),
        ("Removed", report.removed),
        ("Left out, as links or not notes", report.refused),
    ):
        more = len(paths) - _MOST_NAMED
        if paths:
            yield Line(f"{label}: {', '.join(paths[:_MOST_NAMED])}" + f" and {more} more" * (more > 0))
    yield from (Line(f"Held back: {held.reason}", "red") for held in report.held)
    for path, other in report.both_changed.items():
        if other.startswith("inbox/") and not path.startswith("inbox/"):
            outcome = f"Choose with `memory review`: {other}"
        else:
            outcome = "One side removed it, and it stays." if other == path else f"The other one is {other}."
        yield Line(f"Both sides changed {path}. {outcome}", "yellow")


def _erasure(report: Report) -> Iterator[Block]:
    erasure = report.erasure
    if erasure and (erasure.targets or erasure.also):
        yield Line("An erasure was applied:" if erasure.done else "Following an erasure would take:", "bold")
        yield from listed(erasure.targets, erasure.details, erasure.also)
    if "--rewrite-remote" in report.waits_for:
        yield Line(
            "The remote holds text that was erased, so its history has to be rewritten. Everyone's other "
            "commits are kept, and each clone is asked at its next sync."
        )
    if report.waits_for:
        flags = [*["--workspace", report.workspace] * (report.workspace != "personal"), *report.waits_for]
        flags += ["--plan", erasure.plan] if erasure and "--yes" in flags else []
        yield Line("Nothing was merged or sent. To go on, with no way back, run", "red")
        yield Line(f"  memory sync {' '.join(flags)}")
    if report.rewrote_remote:
        yield Line(
            "The remote was rewritten. Its host keeps the old objects until it collects garbage.", "yellow"
        )
    if report.not_rewritten:
        yield Line(f"These may still hold the text there: {', '.join(report.not_rewritten)}", "red")
