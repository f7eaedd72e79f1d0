"""Takes in events. Most are only kept; the one that settles a preference also proposes it."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result, Skipped, skipped_lines
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning import events
from vault_tools.learning.preferences import weighing
from vault_tools.services.queue import Proposed, is_held, proposed_lines
from vault_tools.text.display import counted
from vault_tools.vault import limits
from vault_tools.vault.vault import MASKABLE

_SHAPES = (
    'An event is {"tool":"rg","exit_code":0,"user_action":"accept"}, {"source":"behaviour","text":"..."} '
    'or {"source":"config","key":"...","value":"..."}.'
)
_LISTED = 20


@dataclass(frozen=True)
class Observed(Result):
    """`ids` are those of the events that were read, the repeated ones included."""

    added: int
    duplicates: int
    ids: list[str]
    skipped: list[Skipped]
    candidates: list[Proposed]

    def blocks(self) -> Iterator[Block]:
        repeats = f", and passed over {self.duplicates} seen before" * bool(self.duplicates)
        yield Line(f"Kept {counted(self.added, 'event')}{repeats}.")
        yield from skipped_lines(self.skipped)
        yield from proposed_lines(self.candidates)


@dataclass(frozen=True)
class Observe(Request[Observed]):
    events: Annotated[
        str, Arg("one event, a list or JSON Lines; - reads standard input", "JSON", limit=limits.FILE_BYTES)
    ]
    _: KW_ONLY
    global_: Annotated[bool, Arg("they speak for every project, not only this one")] = False


def observe(session: Session, request: Observe) -> Observed:
    slug = session.project() if session.slug and not request.global_ else None
    if slug:
        session.require_ours(slug)
    arriving, skipped = [], []
    for place, item in events.items_of(request.events):
        try:
            arriving.append(events.event_of(item, slug, MASKABLE))
        except ValueError as error:
            skipped.append(Skipped(place, str(error)))
    if not arriving:
        problem = f"{skipped[0].item}: {skipped[0].reason}" if skipped else "the list is empty"
        raise VaultError("bad_input", f"No event could be read ({problem}).", _SHAPES)
    if len(skipped) > _LISTED:
        session.warn(f"{len(skipped) - _LISTED} more could not be read.")
    ids = [event.id for event in arriving]
    if is_held(session):
        return Observed(0, 0, [], skipped[:_LISTED], [])
    kept, added = events.add(session.vault, arriving)
    # A repeated event counts here too, so that sending it again finishes a call that was cut short.
    touched = {(slug, its_id) for its_id in ids}
    settled = {
        place: verdict
        for place, evidence in weighing.by_key(e for e in kept if e.signals).items()
        if (verdict := weighing.settle(evidence))
        and any((event.slug, event.id) in touched for event in verdict.turning_points)
    }
    proposed = []
    if settled:
        from vault_tools.services.preferences import propose_preferences

        proposed = propose_preferences(session, settled)
    return Observed(added, len(ids) - added, ids, skipped[:_LISTED], proposed)


def of_hook(payload: Mapping[str, Any]) -> str | None:
    """The event in a client's hook payload, if it is a prompt or a shell command."""
    given, response = payload.get("tool_input"), payload.get("tool_response")
    command = given.get("command") if isinstance(given, dict) else None
    if isinstance(prompt := payload.get("prompt"), str) and prompt.strip():
        return json.dumps({"source": "behaviour", "text": prompt})
    # Our own commands show no taste, and the words of a `forget` must not be kept.
    if not isinstance(command, str) or not command.strip() or re.search(r"(?:^|[\s/;&|])memory\s", command):
        return None
    code = response.get("exit_code") if isinstance(response, dict) else None
    if payload.get("hook_event_name") == "PostToolUseFailure":
        found = re.match(r"Exit code (\d{1,3})", str(payload.get("error")))
        code = int(found[1]) if found else 1
    call = payload.get("tool_use_id")
    its_id = call and f"{payload.get('session_id')}:{call}"
    return json.dumps({"id": its_id, "tool": "shell", "command": command, "exit_code": code})
