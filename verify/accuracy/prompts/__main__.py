"""Runs the real prompt hook on each labelled set, in a temporary HOME, and prints how it did."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from vault_tools import Memory
from vault_tools.core.search_loading import WARM_CACHE
from vault_tools.frontends.hooks import running
from vault_tools.local import hook_state
from vault_tools.search.warm_cache import WarmCache
from vault_tools.text.context_markers import OPEN
from verify.accuracy.prompts import labels, sets
from verify.accuracy.prompts.labels import Case, Project
from verify.harness.homes import fetch_test_model, temporary_home

# The shares of the moments that must get the right lesson, and silence.
RIGHT_TARGET = 0.75
SILENT_TARGET = 0.95
_SHOWN_CHARS = 100

# Each case, with what the hook said.
Answers = list[tuple[Case, str]]


def main() -> int:
    """Print a row for each set, and return 1 if the moments miss their targets."""
    options = _parser().parse_args()
    model = options.model or fetch_test_model()
    print(f"Model: {model}\n\n| Set | The right one | Silent on the others |\n| --- | --- | --- |")
    is_met = True
    with temporary_home() as home:
        known = sets.own_sets()
        if options.data:
            known |= sets.outside_sets(options.data, home)
        os.environ["AGENT_MEMORY_MODEL"] = model
        # As in the resident process, the model is loaded once and not for every prompt.
        WARM_CACHE.set(WarmCache())
        for name in options.sets or known:
            answers = [answer for project in known[name] for answer in _run_hook(project, home)]
            meets_targets = _report(name, answers, options.misses)
            if name == "moments":
                is_met = meets_targets
    if not is_met:
        print(f"\nThe moments miss their targets: {RIGHT_TARGET:.0%} right, and {SILENT_TARGET:.0%} silent.")
    return 0 if is_met else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python3 verify prompts", description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a folder with coding-work, deciding-evidence and real-notes"
    )
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="only these rows")
    parser.add_argument("--model", help="a folder, onnx:FOLDER or `none`; by default the default model")
    parser.add_argument("--misses", action="store_true", help="list the prompts that went wrong")
    return parser


def _run_hook(project: Project, home: Path) -> Answers:
    """Write the project's files to a new vault, and send each prompt as the first of a conversation."""
    folder = Path(tempfile.mkdtemp(dir=home))
    os.environ["AGENT_MEMORY_VAULT"] = str(folder / "vault")
    project.write(folder / "vault")
    memory = Memory(pwd=folder, slug=labels.SLUG)
    memory.project_bind()
    # The hook builds only so much of an index at a time, and the figures must not depend on the machine.
    memory.index(rebuild=True)
    answers = []
    for case in project.cases:
        said = running.answer("prompt", json.dumps({"cwd": str(folder), "prompt": case.prompt}).encode(), {})
        # A reminder to save a correction is not from the vault.
        answers.append((case, said if OPEN in said else ""))
    if failure := hook_state.last_failure():
        sys.exit(f"The hook failed: {failure['message']}")
    return answers


def _report(name: str, answers: Answers, lists_misses: bool) -> bool:
    """Print a set's row, and return whether it meets both targets."""
    right = []
    silent = []
    for case, said in answers:
        if case.expected:
            is_correct = any(expected in said for expected in case.expected)
            right.append(is_correct)
        else:
            is_correct = not said
            silent.append(is_correct)
        if lists_misses and not is_correct:
            fault = "missed" if case.expected else "not silent"
            print(f"  {fault}: {case.prompt[:_SHOWN_CHARS]!r}", file=sys.stderr)
    print(f"| {name} | {_format_share(right)} | {_format_share(silent)} |", flush=True)
    return sum(right) >= RIGHT_TARGET * len(right) and sum(silent) >= SILENT_TARGET * len(silent)


def _format_share(outcomes: list[bool]) -> str:
    if not outcomes:
        return ""
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})"


if __name__ == "__main__":
    sys.exit(main())
