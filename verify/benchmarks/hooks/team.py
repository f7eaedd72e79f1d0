"""Measures what a team's lessons add to a tool hook and to a search, in CPU time."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_tools import Memory
from vault_tools.vault import layout
from verify.harness import timing

LESSONS = 200
SEARCH_LIMIT = 1.15
# The first rounds fill the caches.
_WARM_UPS = 3


class Ratios(NamedTuple):
    """A silent hook beside `python -c pass`, and a search beside one with no team."""

    hook: float
    search: float


def measure(alone: Path, write_lessons: Callable[[Path, int], None], rounds: int) -> Ratios:
    """Compare the project's folder `alone` with a repository of the same project that has a team."""
    repository = _make_repository(alone.with_name("team"), write_lessons)
    payload = {"cwd": str(repository), "tool_name": "Bash", "tool_input": {"command": "git status"}}
    memory = ["-E", "-P", "-m", "vault_tools"]
    search = [*memory, "search", "install", "dependency", "--slug", "shop", "--pwd"]
    commands = {
        "bare": ["-c", "pass"],
        "hook": [*memory, "hook", "before-tool"],
        "alone": [*search, str(alone)],
        "team": [*search, str(repository)],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(_WARM_UPS + rounds):
        for name, arguments in commands.items():
            seconds[name].append(_cpu_seconds(arguments, json.dumps(payload)))
    median = {name: statistics.median(times[_WARM_UPS:]) for name, times in seconds.items()}
    return Ratios(hook=median["hook"] / median["bare"], search=median["team"] / median["alone"])


def _make_repository(folder: Path, write_lessons: Callable[[Path, int], None]) -> Path:
    write_lessons(folder / layout.TEAM, LESSONS)
    git = ["git", "-C", str(folder), "-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
    for arguments in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Add lessons"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    memory = Memory(pwd=folder, slug="shop")
    memory.project_bind()
    listed = memory.team_trust(budget=sys.maxsize).lessons
    if [lesson.state for lesson in listed] != ["in force"] * LESSONS:
        raise SystemExit("Not all of the team's lessons are in force.")
    return folder


def _cpu_seconds(arguments: list[str], payload: str) -> float:
    command = [sys.executable, *arguments]
    run = partial(subprocess.run, command, input=payload.encode(), capture_output=True, check=True)
    return timing.measure(run).processor
