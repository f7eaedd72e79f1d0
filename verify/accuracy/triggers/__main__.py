"""Gives labelled moments of work to the tool hooks, or replays recorded conversations through them."""

import argparse
import json
import statistics
import sys
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from verify.accuracy.triggers.project import Project
from verify.harness.homes import temporary_home
from verify.harness.json_lines import Row, read_rows

HERE = Path(__file__).parent
RIGHT_TARGET = 0.93
SILENT_TARGET = 0.95
TYPES = ("command", "edit", "failure")


def main() -> int:
    """Print the figures, and return 1 if the moments miss a target."""
    parser = argparse.ArgumentParser("python3 verify triggers", description=__doc__)
    parser.add_argument(
        "--moments", type=Path, default=HERE.parent / "moments", help="a folder like verify/accuracy/moments"
    )
    parser.add_argument("--conversations", type=Path, help="an events.jsonl.xz of recorded conversations")
    parser.add_argument("--misses", action="store_true", help="list the moments that went wrong")
    options = parser.parse_args()
    with temporary_home() as home:
        meets_targets = score_moments(home, options.moments, options.misses)
        if options.conversations:
            replay_conversations(home, options.conversations)
    return 0 if meets_targets else 1


def score_moments(home: Path, folder: Path, lists_misses: bool) -> bool:
    """Give each moment to the hooks, in a conversation of its own, and return whether the targets are met."""
    lessons = list(read_rows(folder / "lessons.jsonl"))
    projects = {
        slug: Project(home, slug, [lesson for lesson in lessons if lesson["project"] == slug])
        for slug in dict.fromkeys(lesson["project"] for lesson in lessons)
    }
    right: dict[str, list[bool]] = defaultdict(list)
    silent: dict[str, list[bool]] = defaultdict(list)
    for moment in read_rows(folder / "moments.jsonl"):
        if moment["type"] not in TYPES:
            continue
        given = _lessons_given(projects[moment["project"]], moment)
        is_met = bool(given & set(moment["gold"])) if moment["gold"] else not given
        outcomes = right if moment["gold"] else silent
        outcomes[moment["type"]].append(is_met)
        outcomes["all"].append(is_met)
        if lists_misses and not is_met:
            print(f"gave {sorted(given)} for {json.dumps(moment, ensure_ascii=False)}")

    print("| Moments | Get their lesson | Others get nothing |\n| --- | --- | --- |")
    for kind in (*TYPES, "all"):
        print(f"| {kind} | {_share(right[kind])} | {_share(silent[kind])} |")
    return statistics.mean(right["all"]) >= RIGHT_TARGET and statistics.mean(silent["all"]) >= SILENT_TARGET


def replay_conversations(home: Path, file: Path) -> None:
    """Give every recorded call to both hooks, in order, and print how often a conversation is held."""
    lessons = tomllib.loads((HERE / "go_cli_lessons.toml").read_text(encoding="utf-8"))["lesson"]
    project = Project(home, "recorded", lessons)
    events = list(read_rows(file))
    calls = [event for event in events if event["type"] != "prompt"]
    holds = Counter({event["conversation"]: 0 for event in events})
    held: Counter[str] = Counter()
    told: Counter[str] = Counter()
    for call in sorted(calls, key=lambda call: (call["conversation"], call["at"])):
        answer = project.before(call["conversation"], call)
        holds[call["conversation"]] += answer.is_held
        if answer.is_held:
            held.update(answer.lessons)
        else:
            told.update(answer.lessons)
        told.update(project.after(call["conversation"], call, call.get("error", "")).lessons)

    print(
        f"\n{len(calls):,} calls in {len(holds)} conversations, {len(lessons)} lessons, and no hook failed."
    )
    counts = list(holds.values())
    print(
        f"Holds in a conversation: mean {statistics.mean(counts):.2f}, "
        f"median {statistics.median(counts):.0f}, most {max(counts)}, none in {counts.count(0)}. "
        f"That is {holds.total() / len(calls):.1%} of the calls."
    )
    print("\n| Lesson | Held | Told |\n| --- | --- | --- |")
    for lesson in lessons:
        print(f"| {lesson['id']} | {held[lesson['id']]} | {told[lesson['id']]} |")


def _lessons_given(project: Project, moment: Row) -> set[str]:
    """Return the lessons of a moment. For a command or an edit, only those before the call count."""
    if moment["type"] == "failure":
        return project.after(moment["id"], moment, moment["output"]).lessons
    return project.before(moment["id"], moment).lessons


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({statistics.mean(outcomes):.1%})"


if __name__ == "__main__":
    sys.exit(main())
