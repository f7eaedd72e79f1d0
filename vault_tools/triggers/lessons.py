"""A lesson as the hooks keep it, and the words with which it is given to the model."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from vault_tools.text.context_markers import CLOSE, NOTICE, OPEN, make_inert
from vault_tools.text.display import fenced, one_line
from vault_tools.vault import layout
from vault_tools.vault.visibility import Access, View, visible

# Claude Code and Grok cut a hook's text at 10,000 characters, and Codex and Copilot at about as many bytes.
MOST_BYTES = 9_000

# Claude Code words a denial as an error, so this has to say that trying again is allowed.
_HELD = (
    "This call did not run: a lesson that {who} saved applies to it. Follow the lesson. "
    "If the call is still right, make the same call again and it will pass."
)
_HELD_IN_SHORT = "Not run; the same call again will pass. From memory, unverified (see `{command}`): "
_TOLD = "A lesson that {who} saved applies to this call."
_OWN_WINS = "Where a lesson of the team's differs from one of the person's own, the person's wins."
_MORE = "{count} more apply. `memory triggers --try KIND:TEXT` lists them."
_PATH_CHARS = 500
# A longer one would leave a short reason no room for the guidance.
_LONGEST_COMMAND_CHARS = 90
_SEPARATOR = " | "
# Less than this says nothing, so the last of many lessons are left out instead.
_SHORTEST_GUIDANCE_CHARS = 40


class Part(NamedTuple):
    """The text of a whole entry, or of one lesson in a file of several, and the check of its premise."""

    text: str
    check: str | None
    # What it says to do, without its premise and its reason.
    guidance: str


class Lesson(NamedTuple):
    """An entry that has triggers."""

    path: str
    id: str | None
    title: str
    when: list[str]
    access: Access
    parts: list[Part]

    def to_json(self) -> bytes:
        """Return it as one line."""
        return json.dumps(self).encode()

    @classmethod
    def from_json(cls, line: bytes) -> "Lesson":
        """Read a line that `to_json` wrote."""
        stored = cls(*json.loads(line))
        return stored._replace(access=Access(*stored.access), parts=[Part(*part) for part in stored.parts])

    def in_force(self, slug: str | None, root: str) -> "Lesson | None":
        """Return the lesson without the parts whose premise fails at `root`. None if it may not fire."""
        if not visible(View(slug=slug, all_projects=False, as_of=time.time()), self.path, self.access):
            return None
        sound = [part for part in self.parts if not _premise_fails(part.check, root)]
        return self._replace(parts=sound) if sound else None


def render_message(lessons: Sequence[Lesson], holds: bool) -> str:
    """Return what the model reads: each lesson whole while there is room, and else its title."""
    opening = _HELD if holds else _TOLD
    is_teams = [layout.is_team(lesson.path) for lesson in lessons]
    lines = [OPEN, opening.format(who="the team" if all(is_teams) else "the person"), NOTICE]
    if any(is_teams):
        lines.append(_OWN_WINS)
    room = MOST_BYTES - _size("\n".join([*lines, _MORE, CLOSE]))
    left_out = 0
    for lesson in lessons:
        fitting = [text for text in (_in_full(lesson), _title_only(lesson)) if _size(text) < room]
        if fitting:
            lines.append(fitting[0])
            room -= _size(fitting[0]) + len("\n")
        else:
            left_out += 1
    if left_out:
        lines.append(_MORE.format(count=left_out))
    return "\n".join([*lines, CLOSE])


def render_short_hold(lessons: Sequence[Lesson], most_chars: int) -> str:
    """Return a denial's reason in one short line: where to read more, then the start of each guidance."""
    command = f"memory read {lessons[0].path}"
    if len(lessons) > 1 or len(command) > _LONGEST_COMMAND_CHARS:
        command = "memory triggers"
    opening = make_inert(_HELD_IN_SHORT.format(command=one_line(command, most_chars)))
    guidances = [
        make_inert(one_line(part.guidance, most_chars)) for lesson in lessons for part in lesson.parts
    ]
    room = most_chars - len(opening)
    chars_each = max(room // len(guidances) - len(_SEPARATOR), _SHORTEST_GUIDANCE_CHARS)
    return opening + one_line(_SEPARATOR.join(one_line(text, chars_each) for text in guidances), room)


def _in_full(lesson: Lesson) -> str:
    text = "\n\n".join(part.text for part in lesson.parts)
    return make_inert(f"{one_line(lesson.path, _PATH_CHARS)}\n{fenced(text)}")


def _title_only(lesson: Lesson) -> str:
    path = one_line(lesson.path, _PATH_CHARS)
    return make_inert(f"{path}: {one_line(lesson.title)} (Too long to give here: `memory read` shows it.)")


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _premise_fails(check: str | None, root: str) -> bool:
    if not check:
        return False
    from pathlib import Path

    from vault_tools.guards.premises.evaluation import evaluate
    from vault_tools.guards.premises.project_files import FolderTree

    return evaluate(check, FolderTree(Path(root))).state == "fails"
