"""`memory observe`: keep events, and propose a preference once they have settled it."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result, Skipped, skipped_lines
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning import events
from vault_tools.learning.events import Event
from vault_tools.learning.preferences import weighing
from vault_tools.services.queue import Proposed, is_held, proposed_lines
from vault_tools.text.display import counted
from vault_tools.vault import limits
from vault_tools.vault.vault import MASKABLE

# A file of the wrong kind could have thousands of bad lines. The rest are only counted.
_MAX_LISTED_SKIPS = 20

_EVENTS_HINT = (
    'An event is {"tool":"rg","exit_code":0,"user_action":"accept"}, {"source":"behaviour","text":"..."} '
    'or {"source":"config","key":"...","value":"..."}.'
)


@dataclass(frozen=True)
class Observed(Result):
    """What became of the events. `ids` are those of the events that were read, the repeated ones included."""

    added: int
    duplicates: int
    ids: list[str]
    skipped: list[Skipped]
    candidates: list[Proposed]

    def blocks(self) -> Iterator[Block]:
        summary = f"Kept {counted(self.added, 'event')}"
        if self.duplicates:
            summary += f", and passed over {self.duplicates} seen before"
        yield Line(f"{summary}.")
        yield from skipped_lines(self.skipped)
        yield from proposed_lines(self.candidates)


@dataclass(frozen=True)
class Observe(Request[Observed]):
    """Events from which preferences may be proposed."""

    events: Annotated[
        str,
        Arg(
            "one event, a list or JSON Lines; - reads standard input",
            "JSON",
            limit=limits.FILE_BYTES,
            is_json=True,
        ),
    ]
    _: KW_ONLY
    global_: Annotated[bool, Arg("they speak for every project, not only this one")] = False


def observe(session: Session, request: Observe) -> Observed:
    """Keep the events that can be read, and propose the preferences that they settle."""
    slug = None
    if session.slug and not request.global_:
        slug = session.project()
        session.require_ours(slug)
    arriving, skipped = _parse_events(request.events, slug)
    if len(skipped) > _MAX_LISTED_SKIPS:
        session.warn(f"{len(skipped) - _MAX_LISTED_SKIPS} more could not be read.")
        skipped = skipped[:_MAX_LISTED_SKIPS]
    if is_held(session):
        return Observed(added=0, duplicates=0, ids=[], skipped=skipped, candidates=[])
    kept, added = events.add(session.vault, arriving)
    return Observed(
        added=added,
        duplicates=len(arriving) - added,
        ids=[event.id for event in arriving],
        skipped=skipped,
        candidates=_propose_newly_settled(session, kept, arriving),
    )


def _parse_events(text: str, slug: str | None) -> tuple[list[Event], list[Skipped]]:
    """Return the events in `text`, and why the other items are none. Raise if there is no event at all."""
    parsed = []
    skipped = []
    for place, item in events.parse_items(text):
        try:
            parsed.append(events.parse_event(item, slug, MASKABLE))
        except ValueError as error:
            skipped.append(Skipped(item=place, reason=str(error)))
    if parsed:
        return parsed, skipped
    problem = "the list is empty"
    if skipped:
        problem = f"{skipped[0].item}: {skipped[0].reason}"
    raise VaultError("bad_input", f"No event could be read ({problem}).", _EVENTS_HINT)


def _propose_newly_settled(session: Session, kept: list[Event], arriving: list[Event]) -> list[Proposed]:
    """Propose each preference that one of the arriving events has settled.

    A repeated event counts too, so that sending it again finishes a call that was cut short.
    """
    arriving_ids = {(event.slug, event.id) for event in arriving}
    settled = {}
    for slug_and_key, preference in weighing.settle_all(kept).items():
        if any((event.slug, event.id) in arriving_ids for event in preference.turning_points):
            settled[slug_and_key] = preference
    if not settled:
        return []

    # Most calls come from a hook and settle nothing, so they are spared this import.
    from vault_tools.services.preferences import propose_preferences

    return propose_preferences(session, settled)
