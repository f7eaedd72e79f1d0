"""Fills a HOME with a vault, or with a command's input, of any size."""

import json
import random
import subprocess
from itertools import accumulate, cycle, islice
from pathlib import Path

from vault_tools.vault.git.committing import COMMITTER
from verify.reliability.limits import capped
from verify.reliability.limits.capped import SLUG, VAULT

_FOLDER = f"projects/{SLUG}"
FIRST_FILE = f"{_FOLDER}/0.md"

_VOCABULARY_SIZE = 20_000
_WORD_LETTERS = 7
_FIRST_COMMIT_TIME = 1_700_000_000
_FILES_WITH_HISTORY = 10
_MESSAGES_TO_A_PREFERENCE = 10
_CHUNKS_TO_A_TURN = 10

# The text of each file, by its path in the vault.
Files = dict[str, str]


class Prose:
    """Makes sentences of made-up words, a few of them common and most of them rare, as in any language."""

    def __init__(self) -> None:
        self._chance = random.Random(0)
        self._words = [self._make_word() for _ in range(_VOCABULARY_SIZE)]
        self._weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY_SIZE + 1)))

    def words(self, count: int = 8) -> str:
        return " ".join(self._chance.choices(self._words, cum_weights=self._weights, k=count))

    def rule(self) -> str:
        return f"{self._chance.choice(['Always', 'Never'])} deploy {self.words(5)} before {self.words(2)}."

    def lesson(self, level: str = "#") -> str:
        """Return a lesson whose title is a heading of this level."""
        parts = {"Premise": self.words(), "Guidance": self.rule(), "Why": self.words()}
        body = "".join(f"{level}# {name}\n{text}\n\n" for name, text in parts.items())
        return f"{level} {self.words(4)}\n\n{body}"

    def _make_word(self) -> str:
        return "".join(self._chance.choices("etaoinshrdlucm", k=_WORD_LETTERS))


def write_entries(home: Path, size: int, prose: Prose) -> None:
    """Commit lessons, one to a file."""
    files = {}
    for number in range(size):
        front_matter = f"---\nid: a{number:09}\ncreated: 2026-01-01\n---\n"
        files[f"{_FOLDER}/{number}.md"] = front_matter + prose.lesson()
    _create_vault(home, [files])


def write_sections(home: Path, size: int, prose: Prose) -> None:
    """Commit one note of many sections."""
    sections = [f"## {prose.words(3)}\n{prose.rule()}\n\n" for _ in range(size)]
    _create_vault(home, [{FIRST_FILE: "".join(sections)}])


def write_line(home: Path, size: int, prose: Prose) -> None:
    """Commit one note that is a single line of `size` characters."""
    words = prose.words(size // (_WORD_LETTERS + 1))
    _create_vault(home, [{FIRST_FILE: f"deploy {words}"}])


def write_lessons(home: Path, size: int, prose: Prose) -> None:
    """Commit one file of many lessons."""
    lessons = [prose.lesson("##") for _ in range(size)]
    _create_vault(home, [{FIRST_FILE: "".join(lessons)}])


def write_history(home: Path, size: int, prose: Prose) -> None:
    """Make many commits, each of which rewrites one of a few lessons."""
    paths = [f"{_FOLDER}/{number % _FILES_WITH_HISTORY}.md" for number in range(size)]
    _create_vault(home, [{path: prose.lesson()} for path in paths])


def write_inbox(home: Path, size: int, prose: Prose) -> None:
    """Commit candidates, each of which would add a lesson."""
    files = {}
    for number in range(size):
        fields = f"candidate_id: c{number:09}\ncandidate_action: add\ncandidate_target: {_FOLDER}/{number}.md"
        files[f"inbox/{number}.md"] = f"---\n{fields}\n---\n{prose.lesson()}"
    _create_vault(home, [files])


def write_events(home: Path, size: int, prose: Prose) -> None:
    """Write the file `in` for `observe`: commands and messages in turn, some of them preferences."""
    events = []
    for number in range(size // 2):
        events.append({"tool": "shell", "command": f"rg {prose.words(2)}", "user_action": "accept"})
        if number % _MESSAGES_TO_A_PREFERENCE == 0:
            events.append({"text": f"From now on, always {prose.words(4)}."})
        else:
            events.append({"text": prose.words()})
    capped.write(home, "in", json.dumps(events))


def write_turns(home: Path, size: int, prose: Prose) -> None:
    """Write the file `in` for `checkpoint`, and a streamed transcript `a.jsonl` for `import`."""
    roles = islice(cycle(("user", "assistant")), size)
    capped.write(home, "in", json.dumps([{"role": role, "text": prose.rule()} for role in roles]))
    lines = []
    for _ in range(_CHUNKS_TO_A_TURN * size):
        update = {"sessionUpdate": "agent_message_chunk", "content": {"text": prose.rule()}}
        lines.append(json.dumps({"params": {"update": update}}))
    capped.write(home, "a.jsonl", "\n".join(lines))


def write_imports(home: Path, size: int, prose: Prose) -> None:
    """Write `size` each of notes, chats and rules, for `import`."""
    for number in range(size):
        capped.write(home, f"notes/{number}.md", prose.words(40))
    chats = []
    for number in range(size):
        message = {"author": {"role": "user"}, "content": {"parts": [prose.words()]}}
        chats.append({"id": f"c{number}", "title": "New chat", "mapping": {"a": {"message": message}}})
    capped.write(home, "conversations.json", json.dumps(chats))
    capped.write(home, "CLAUDE.md", "".join(f"- {prose.rule()}\n" for _ in range(size)))


def _create_vault(home: Path, commits: list[Files]) -> None:
    """Create a vault with these commits, and beside it the note `a.md` for `import`."""
    commits = [{"vault.yaml": "format: 1\n"}, *commits]
    stream = "".join(_format_commit(number, files) for number, files in enumerate(commits))
    git = ["git", "-C", str(home / VAULT)]
    (home / VAULT).mkdir(parents=True)
    subprocess.run([*git, "init", "-q", "-b", "main"], check=True)
    subprocess.run([*git, "fast-import", "--quiet"], input=stream, text=True, check=True)
    subprocess.run([*git, "reset", "-q", "--hard"], check=True)
    capped.write(home, "a.md", "A note to import.")


def _format_commit(number: int, files: Files) -> str:
    """Return one commit as `git fast-import` reads it."""
    name, email = COMMITTER
    message = "save: entries\n\n"
    if len(files) == 1:
        [path] = files
        message += f"Path: {path}\n"
    changes = "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    return (
        "commit refs/heads/main\n"
        f"committer {name} <{email}> {_FIRST_COMMIT_TIME + number} +0000\n"
        f"data {len(message)}\n{message}{changes}"
    )
