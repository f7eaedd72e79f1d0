"""Runs the real hooks on labelled prompts and commands, in a temporary HOME, and prints what they did."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from vault_tools import Memory
from vault_tools.frontends.hooks import running
from vault_tools.learning import reminders
from vault_tools.local import hook_state
from vault_tools.vault.format import candidates
from verify.harness.homes import temporary_home
from verify.harness.json_lines import Row, read_rows

MOMENTS = Path(__file__).parents[1] / "moments"


def main() -> None:
    """Print the figures for our own sets, and with `--data` for real conversations."""
    parser = argparse.ArgumentParser("python3 verify learning", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with coding-work/events.jsonl.xz")
    options = parser.parse_args()
    events = []
    if options.data:
        file = options.data / "coding-work" / "events.jsonl.xz"
        if not file.is_file():
            parser.error(f"{file} is missing")
        events = sorted(read_rows(file), key=lambda event: (event["conversation"], event["at"]))

    with temporary_home() as home:
        memory = Memory(pwd=home, slug="shop")
        memory.project_bind()
        corrections = list(read_rows(MOMENTS / "corrections.jsonl"))
        report_prompts("corrections", corrections, label="durable")
        if events:
            prompts = [event for event in events if event["type"] == "prompt"]
            report_prompts("coding-work", prompts, label="lasting")
            report_errors([event for event in events if event["type"] == "command"])
            report_observing(prompts)
        report_pack(memory, list(read_rows(MOMENTS / "lessons.jsonl")))
        if failure := hook_state.last_failure():
            sys.exit(f"A hook failed: {failure['message']}")


def report_prompts(name: str, prompts: list[Row], label: str) -> None:
    """Print how many prompts of each label get the reminder, each as the first of a conversation."""
    reminded: Counter[object] = Counter()
    for number, prompt in enumerate(prompts):
        told = run_hook("prompt", session_id=f"{name} {number}", prompt=prompt["text"])
        reminded[prompt[label]] += reminders.AFTER_CORRECTION in told
    for value, total in Counter(prompt[label] for prompt in prompts).items():
        count = reminded[value]
        print(f"{name}, {label} = {value}: reminded {count} of {total} ({count / total:.1%})")


def report_errors(commands: list[Row]) -> None:
    """Print how often a fix brings the reminder. The set has the output only of commands that failed."""
    reminded = 0
    for command in commands:
        fields = {"tool_name": "Bash", "tool_input": {"command": command["command"]}}
        if command.get("error"):
            fields |= {"hook_event_name": "PostToolUseFailure", "error": command["error"]}
        if not command.get("refused"):
            reminded += reminders.AFTER_FIX in run_hook(
                "after-tool", session_id=command["conversation"], **fields
            )
    print(f"coding-work: {reminded} reminders after {len(commands)} commands")


def report_observing(prompts: list[Row]) -> None:
    """Print the candidates that `observe` makes of the prompts."""
    for prompt in prompts:
        run_hook("observe", session_id=prompt["conversation"], prompt=prompt["text"])
    waiting = candidates.waiting(Path.home() / ".agents" / "memory")
    print(f"coding-work: {len(waiting)} candidates from `observe`")
    for candidate in waiting:
        print(f"  {candidate.file.body.strip()}")


def report_pack(memory: Memory, lessons: list[Row]) -> None:
    """Print how many lessons a session starts with in full, when none has a trigger."""
    for lesson in lessons:
        memory.capture(**{part: lesson[part] for part in ("title", "premise", "guidance", "why")})
    pack = run_hook("session-start", session_id="pack")
    whole = sum(lesson["guidance"] in pack and lesson["why"] in pack for lesson in lessons)
    print(f"pack: {whole} of {len(lessons)} lessons in full, in {len(pack.encode())} bytes")


def run_hook(event: str, **fields: object) -> str:
    """Return the context that a hook adds, given Claude Code's payload."""
    payload = json.dumps({"cwd": str(Path.home()), **fields}).encode()
    answer = json.loads(running.answer(event, payload, {}) or "{}")
    return str(answer.get("hookSpecificOutput", {}).get("additionalContext", ""))


if __name__ == "__main__":
    main()
