import json
import time

import pytest

from vault_tools import Memory
from vault_tools.frontends.hooks import running


class Clone:
    """A clone of the team's repository, as its owner and their agents use it."""

    def __init__(self, folder, git):
        self.folder = folder
        self.memory = Memory(pwd=folder, slug="shop")
        self._git = git
        self._conversations = 0

    def git(self, *arguments):
        return self._git(self.folder, *arguments)

    def write(
        self, name, guidance="Run `pnpm install`, never `npm install`.", fields="when: run:npm install\n"
    ):
        parts = f"## Premise\nAlways.\n\n## Guidance\n{guidance}\n\n## Why\nIt broke.\n"
        text = f"---\n{fields}---\n# {name}\n\n{parts}"
        return self.write_bytes(f"{name}.md", text.encode())

    def write_bytes(self, name, data):
        file = self.folder / ".agents/lessons" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        return f".agents/lessons/{name}"

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change the lessons")

    def push(self):
        self.commit()
        self.git("push", "-q", "origin", "HEAD")

    def found(self, words="pnpm"):
        return [hit.path for hit in self.memory.search(words).hits]

    def listed(self):
        """Return the lessons of `team list`, by their paths inside the team's folder."""
        return {
            lesson.path.removeprefix(".agents/lessons/"): lesson for lesson in self.memory.team_list().lessons
        }

    def hook(self, event, **fields):
        self._conversations += 1
        payload = {
            "cwd": str(self.folder),
            "session_id": f"{self.folder.name}{self._conversations}",
            **fields,
        }
        return running.answer(event, json.dumps(payload).encode(), {}, []) or ""

    def held(self, command="npm install"):
        # After this wait every file is a clock tick old, so the next answer comes from the caches if it may.
        time.sleep(0.06)
        return self.hook("before-tool", tool_name="Bash", tool_input={"command": command})

    def exposed_text(self):
        """Return all that a model could get with no yes from the person."""
        reads = [
            self.memory.search("pnpm"),
            self.memory.read(),
            self.memory.context("pnpm"),
            self.memory.index(),
        ]
        hooks = [self.hook("session-start"), self.hook("prompt", prompt="run pnpm install"), self.held()]
        return repr([*reads, self.memory.triggers(), *hooks])


@pytest.fixture
def clone(home, shop, git):
    """Returns a new clone of a remote that has the project's first commit."""
    git(home, "clone", "-q", "--bare", shop, "remote.git")

    def make(name, *options):
        git(home, "clone", "-q", *options, (home / "remote.git").as_uri(), name)
        return Clone(home / name, git)

    return make


@pytest.fixture
def mine(clone):
    return clone("mine")


@pytest.fixture
def trusted(mine):
    """A trusted clone, with the lesson `pnpm.md` on the default branch."""
    mine.write("pnpm")
    mine.push()
    mine.memory.team_trust()
    return mine
