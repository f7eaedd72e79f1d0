"""The sets that the prompt hook is measured on, each a list of projects."""

import random
import tarfile
from pathlib import Path

from vault_tools import Memory
from verify.accuracy.prompts import labels
from verify.accuracy.prompts.labels import Case, Project
from verify.harness.json_lines import read_rows

_HERE = Path(__file__).parent
_RULE_COUNT = 300
_RULE_FILES = ("AGENTS.md", "CLAUDE.md")
_LOG_LINES = 20

Sets = dict[str, list[Project]]


def own_sets() -> Sets:
    """Return the sets that are in this repository."""
    return {
        "moments": labels.read_moments(with_aliases=True),
        "moments, no aliases": labels.read_moments(with_aliases=False),
        "paraphrases, test": [labels.read_paraphrases(_HERE / "test.txt")],
        "paraphrases, tuning": [labels.read_paraphrases(_HERE / "tuning.txt")],
        "paraphrases, benchmark": [labels.read_benchmark(_HERE.parents[1] / "benchmarks/bench/lessons.toml")],
    }


def outside_sets(data: Path, work: Path) -> Sets:
    """Return the sets that need real rules, prompts and logs from the folder `data`."""
    moments = labels.read_moments(with_aliases=True)
    events = list(read_rows(data / "coding-work" / "events.jsonl.xz"))
    real_prompts = [Case(event["text"]) for event in events if event["type"] == "prompt"]
    logs = [line for event in events for line in str(event.get("error", "")).splitlines() if line.strip()]
    rules = _import_rules(data / "real-notes" / "notes.tar.xz", work)
    evidence = labels.read_evidence(data / "deciding-evidence")
    before_commit = [
        Case(prompt, (path,))
        for path in moments[0].files
        if "before-committing" in path
        for prompt in ("commit this", "ok, commit it", "commit and push", "can you commit the changes?")
    ]
    return {
        "moments, among real rules": [project._replace(files=rules | project.files) for project in moments],
        "moments, with a pasted log": [_paste_logs(project, logs) for project in moments],
        "committing, among real rules": [Project(rules | moments[0].files, before_commit)],
        "another project's real prompts": [moments[1]._replace(cases=real_prompts)],
        "pointers": [evidence._replace(cases=evidence.cases + real_prompts)],
    }


def _import_rules(archive: Path, work: Path) -> dict[str, str]:
    """Return a sample of the rules that `memory import` finds in real instruction files, as guidance."""
    memory = Memory(work / "imported", work, labels.SLUG)
    with tarfile.open(archive) as notes:
        notes.extractall(work / "notes", filter="data")
    for file in sorted((work / "notes").rglob("*.md")):
        if file.name in _RULE_FILES:
            memory.import_(str(file))
    candidates = (work / "imported" / "inbox").glob("*.md")
    bodies = sorted(file.read_text(encoding="utf-8").split("\n---\n", 1)[1] for file in candidates)
    sample = random.Random(0).sample(bodies, min(_RULE_COUNT, len(bodies)))
    return {
        f"projects/{labels.SLUG}/{number}.md": f"---\nkind: fact\n---\n{body}"
        for number, body in enumerate(sample)
    }


def _paste_logs(project: Project, logs: list[str]) -> Project:
    """Return the project with lines of failed commands' output after or before each prompt."""
    chance = random.Random(0)
    cases = []
    for case in project.cases:
        start = chance.randrange(len(logs) - _LOG_LINES)
        parts = [case.prompt, "\n".join(logs[start : start + _LOG_LINES])]
        chance.shuffle(parts)
        cases.append(case._replace(prompt="\n".join(parts)))
    return project._replace(cases=cases)
