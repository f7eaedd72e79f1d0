"""Times the tool hooks in fresh processes with no resident one, beside `python -c pass`."""

import argparse
import compileall
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import vault_tools
from vault_tools import Memory
from vault_tools.triggers import cache
from verify.benchmarks.hooks import team
from verify.harness.homes import temporary_home
from verify.harness.json_lines import read_rows

LESSONS = Path(__file__).parents[2] / "accuracy" / "moments" / "lessons.jsonl"
# The size that the limits are stated for.
USUAL_SIZE = 1_000
SILENT_LIMIT = 3
MATCH_LIMIT = 8
BARE = "python -c pass"
# Each call parses for a second and a half, so far fewer than these fill the cache of any size.
MOST_WARM_UPS = 200


class Case(NamedTuple):
    """One call to a hook, and whether a lesson has to come of it."""

    event: str
    fields: dict[str, object]
    matches: bool


def _shell(command: str, output: str = "") -> dict[str, object]:
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}


def _edit(path: str, text: str) -> dict[str, object]:
    return {"tool_name": "Write", "tool_input": {"file_path": path, "content": text}}


CASES = {
    "a command that matches nothing": Case("before-tool", _shell("git status && ls -la src"), False),
    "an edit that matches nothing": Case("before-tool", _edit("app/views.py", "x = 1\n" * 200), False),
    "an output that matches nothing": Case("after-tool", _shell("make", "compiling a file\n" * 200), False),
    "a command that is held": Case("before-tool", _shell("cd web && npm install left-pad"), True),
    "an edit that is held": Case("before-tool", _edit("app/views.py", "now = utcnow()\n"), True),
    "an error that is told": Case("after-tool", _shell("./app", "exec format error"), True),
}


def main() -> int:
    """Print each case's time as a multiple of a bare Python's, and return 1 if one is over its limit."""
    parser = argparse.ArgumentParser("python3 verify hooks", description=__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="*", default=[USUAL_SIZE, 10_000], help="numbers of lessons"
    )
    parser.add_argument("--rounds", type=int, default=30, help="how often each case is timed")
    options = parser.parse_args()
    compileall.compile_dir(Path(vault_tools.__file__).parent, quiet=1)
    is_within_limits = True
    for size in options.sizes:
        with temporary_home() as home:
            medians = _measure(_make_project(home, size), options.rounds)
        print(f"\n{size:,} lessons with triggers; `{BARE}` takes {medians[BARE] * 1000:.1f} ms")
        for name, case in CASES.items():
            ratio = medians[name] / medians[BARE]
            print(f"  {name:32} {medians[name] * 1000:6.1f} ms  {ratio:5.2f} x")
            if size <= USUAL_SIZE and ratio > (MATCH_LIMIT if case.matches else SILENT_LIMIT):
                is_within_limits = False
    is_team_within_limits = _report_team(options.rounds)
    return 0 if is_within_limits and is_team_within_limits else 1


def _report_team(rounds: int) -> bool:
    """Print the cost of a team's lessons, and return whether it is within the limits."""
    with temporary_home() as home:
        ratios = team.measure(_make_project(home, team.LESSONS), _write_lessons, rounds)
    print(f"\n{team.LESSONS} lessons of a team beside as many of the person's own, in CPU time")
    print(f"  a command that matches nothing   {ratios.hook:5.2f} x `{BARE}`")
    print(f"  a search by keywords             {ratios.search:5.2f} x one without the team's")
    return ratios.hook <= SILENT_LIMIT and ratios.search <= team.SEARCH_LIMIT


def _make_project(home: Path, size: int) -> Path:
    """Return the folder of a project that has this many lessons."""
    folder = home / "shop"
    folder.mkdir()
    Memory(pwd=folder, slug="shop").project_bind()
    _write_lessons(home / ".agents" / "memory" / "projects" / "shop", size)
    return folder


def _write_lessons(entries: Path, size: int) -> None:
    """Write the labelled lessons, and copies of them whose triggers differ in a number."""
    entries.mkdir(parents=True)
    lessons = list(read_rows(LESSONS))
    for number in range(size):
        lesson = lessons[number % len(lessons)]
        when = lesson["when"]
        if number >= len(lessons):
            when = [trigger.replace("|", f"{number}|") + str(number) for trigger in when]
        parts = "".join(f"\n## {name.title()}\n{lesson[name]}\n" for name in ("premise", "guidance", "why"))
        text = f"---\nwhen: {json.dumps(when)}\n---\n# {lesson['title']}\n{parts}"
        (entries / f"{lesson['id']}-{number}.md").write_text(text, encoding="utf-8")


def _measure(folder: Path, rounds: int) -> dict[str, float]:
    """Return the median seconds of each case. Rounds interleave the cases, so that ratios survive noise."""
    silent = next(iter(CASES.values()))
    for _ in range(MOST_WARM_UPS):
        if cache.find_current(str(folder)):
            break
        _time_hook(folder, silent, "warm-up")
    seconds: dict[str, list[float]] = {name: [] for name in (BARE, *CASES)}
    for number in range(rounds):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", "pass"], input=b"", capture_output=True, check=True)
        seconds[BARE].append(time.perf_counter() - started)
        for name, case in CASES.items():
            seconds[name].append(_time_hook(folder, case, f"{name} {number}"))
    return {name: statistics.median(times) for name, times in seconds.items()}


def _time_hook(folder: Path, case: Case, conversation: str) -> float:
    """Run a hook as the installed launcher does."""
    payload = json.dumps({"cwd": str(folder), "session_id": conversation, **case.fields}).encode()
    command = [sys.executable, "-E", "-P", "-m", "vault_tools", "hook", case.event]
    started = time.perf_counter()
    done = subprocess.run(command, input=payload, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    if bool(done.stdout) != case.matches:
        raise SystemExit(f"{conversation}: the hook printed {done.stdout!r}.")
    return seconds


if __name__ == "__main__":
    sys.exit(main())
