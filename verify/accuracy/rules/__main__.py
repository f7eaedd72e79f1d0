"""Import real instruction files, and count rules and contradictions: `python3 verify rules FOLDER`."""

import argparse
import os
import random
import shutil
import sys
from collections import Counter
from pathlib import Path

import pygit2

from vault_tools import Memory
from verify.harness.homes import temporary_home

NAMES = ("AGENTS.md", "CLAUDE.md")
MOST_CONTRADICTIONS_PER_RULE = 0.01


def main() -> None:
    """Import each file into a project of its own, and then each repository into one."""
    parser = argparse.ArgumentParser(prog="verify rules", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with one folder for each repository")
    parser.add_argument("--model", default="none", help="a search model's folder")
    parser.add_argument("--sample", type=int, default=0, help="print so many random candidates, to label")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with temporary_home() as home:
        os.environ["AGENT_MEMORY_MODEL"] = options.model
        files = copy_repositories(options.data, home / "code")
        if not files:
            parser.error(f"{options.data} holds no {' or '.join(NAMES)}")
        print("Each file in its own project")
        candidates, by_file = measure(home / "by-file", [[file] for paths in files for file in paths])
        print("Each repository in its own project")
        _, by_repository = measure(home / "by-repository", files)
    for number, text in enumerate(random.Random(options.seed).sample(candidates, options.sample), 1):
        print(f"\n--- {number} ---\n{text}")
    if max(by_file, by_repository) > MOST_CONTRADICTIONS_PER_RULE:
        sys.exit("There is more than 1 contradiction in 100 rules.")


def copy_repositories(data: Path, target: Path) -> list[list[Path]]:
    """Make a Git repository of each folder that has instruction files, and return those files by folder."""
    files = []
    for folder in sorted(data.iterdir()):
        found = sorted(path.relative_to(data) for name in NAMES for path in folder.rglob(name))
        if found:
            pygit2.init_repository(shutil.copytree(folder, target / folder.name))
            files.append([target / path for path in found])
    return files


def measure(vault: Path, projects: list[list[Path]]) -> tuple[list[str], float]:
    """Import and accept each project's files. Return the candidates, and the contradictions for each."""
    candidates = []
    counts: Counter[str] = Counter()
    for number, files in enumerate(projects):
        memory = Memory(vault=vault, pwd=files[0].parent, slug=f"project-{number}")
        for file in files:
            imported = memory.import_(file)
            counts["notes"] += sum(not item.target for item in imported.items)
            counts["skipped"] += len(imported.skipped)
            if imported.batch:
                candidates += [
                    (vault / item.path).read_text("utf-8") for item in imported.items if item.target
                ]
                memory.review_accept(batch=imported.batch)
        found = memory.conflicts()
        counts["omitted"] += found.omitted
        for pair in found.pairs:
            counts[pair.relation] += 1
            if pair.relation != "refines":
                print(f"  {pair.relation}: {pair.a.text!r} | {pair.b.text!r}")
    print(f"  {len(projects)} projects, {len(candidates)} rules, {dict(counts)}")
    if not candidates:
        sys.exit("No rule was found in these files, so there is nothing to measure.")
    return candidates, counts["contradicts"] / len(candidates)


if __name__ == "__main__":
    main()
