"""What was noted, observed and learned."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line, Quote, Table
from vault_tools.vault.text import counted

if TYPE_CHECKING:
    from vault_tools.operations.asking import Answered
    from vault_tools.operations.checkpoints import Checkpointed, Tally
    from vault_tools.operations.curating import Curated
    from vault_tools.operations.observing import Observed
    from vault_tools.operations.policies import Policy
    from vault_tools.operations.preferences import Preferences
    from vault_tools.operations.proposing import Proposed
    from vault_tools.operations.reflection import Packet, Reviewed
    from vault_tools.operations.results import Skipped
    from vault_tools.operations.runs import Learned
    from vault_tools.operations.scratch import Scratched


def scratched(result: Scratched) -> Iterator[Block]:
    for note in result.notes:
        if result.added:
            owner = "this conversation" if note.conversation else "the project"
            yield Line(f"Noted for {owner}, until {note.expires}.")
        else:
            yield Quote(note.id, ("unreviewed", f"until {note.expires}"), note.text)
    if not result.notes:
        yield Line("There are no notes.")
    yield from _proposed(result.candidates)


def observed(result: Observed) -> Iterator[Block]:
    repeats = f", and passed over {result.duplicates} seen before" * bool(result.duplicates)
    yield Line(f"Kept {counted(result.added, 'event')}{repeats}.")
    yield from _skipped(result.skipped)
    yield from _proposed(result.candidates)


def preferences(result: Preferences) -> Iterator[Block]:
    for state, listed in (("active", result.active), ("pending", result.pending)):
        for its in listed:
            sure = f", confidence {its.confidence}" * bool(its.confidence)
            facts = (state, its.slug or "global", f"{its.basis}{sure}", its.path)
            yield Quote(its.key, facts, "\n".join([its.text, *(f"  evidence: {e}" for e in its.evidence)]))
    if not result.active and not result.pending:
        yield Line("No preference is active or pending.")
    if result.observed:
        yield Line("Observed, and not proposed:")
        yield Table(("key", "value", "why"), [(its.key, its.value, its.reason) for its in result.observed])


def learned(result: Learned) -> Iterator[Block]:
    if run := result.run:
        yield Line(f"{'Recorded' if run.status == 'recorded' else 'Already recorded:'} {run.path}")
    elif not result.policies:
        yield Line("No run has ended in advice yet. `memory learn --help` shows how to record one.")
    yield from map(_policy, result.policies)
    yield from _proposed(result.candidates)


def checkpointed(result: Checkpointed) -> Iterator[Block]:
    said = f"Saved {counted(result.added, 'turn')} in" if result.added else "Already there:"
    yield Line(f"{said} {result.path}", "green")
    yield from tally(result)


def tally(result: Tally | Checkpointed) -> Iterator[Block]:
    if result.review_due:
        yield Line(f"{result.unreviewed} turns are unreviewed, so `memory reflect prepare` is due.", "yellow")


def packet(result: Packet) -> Iterator[Block]:
    import json

    if not result.turns:
        yield Line("Every saved turn has been reviewed. --again starts from the first.")
        return
    yield Line(result.instructions)
    yield from (Quote(turn.role, (), turn.text) for turn in result.turns)
    if result.known:
        yield Quote("Known already", (), "\n".join(result.known))
    yield Quote("Schema", (), json.dumps(result.schema))
    yield Line("Send the answer with `memory reflect apply ID --answer JSON`.", "dim")


def reviewed(result: Reviewed) -> Iterator[Block]:
    yield from _proposed(result.candidates) if result.candidates else [Line("Nothing was proposed.")]
    yield from _skipped(result.skipped)
    if result.remaining:
        yield Line(f"Left for the next review: {counted(result.remaining, 'turn')}.")
    if result.sent:
        yield Line(str(result.sent), "dim")


def answered(result: Answered) -> Iterator[Block]:
    if result.sent:
        yield Quote("Answer", (f"a model's, from {len(result.sources)} entries",), result.answer or "")
        yield Line(str(result.sent), "dim")
    else:
        yield Quote("Context", (), result.context or "")


def curated(result: Curated) -> Iterator[Block]:
    if result.suggestions:
        yield Table(
            ("action", "entry", "why"), [(its.action, its.path, its.reason) for its in result.suggestions]
        )
    yield from _proposed(result.candidates) if result.candidates else [Line("Nothing was proposed.")]
    if result.stale:
        yield Table(("stale entry", "days unused"), [(its.path, str(its.days)) for its in result.stale])


def _policy(policy: Policy) -> Quote:
    needed = f" of the {policy.needed} that it takes" * (policy.support < policy.needed)
    facts = [counted(policy.support, "distinct run") + needed, policy.path or ""]
    if policy.before and policy.after:
        facts.append(
            f"before {policy.accepted}: {policy.before.passed} passed, {policy.before.failed} failed"
        )
        facts.append(f"since: {policy.after.passed} passed, {policy.after.failed} failed")
    opposed = [f"  opposed by: {other}" for other in policy.opposed_by]
    return Quote(policy.status, tuple(filter(None, facts)), "\n".join([policy.advice, *opposed]))


def _proposed(candidates: list[Proposed]) -> Iterator[Block]:
    yield from (Line(f"Proposed {candidate.path}", "green") for candidate in candidates)
    if candidates:
        yield Line("Nothing is guidance until a person accepts it in `memory review`.", "dim")


def _skipped(skipped: list[Skipped]) -> Iterator[Block]:
    yield from (Line(f"Skipped {its.item}: {its.reason}.", "yellow") for its in skipped)
