"""Runs the real prompt hook on each labelled set, in a temporary HOME, and prints how it did."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from vault_tools import Memory
from vault_tools.frontends.hooks import running
from vault_tools.local import hook_state
from vault_tools.models.store import ModelStore
from verify.accuracy.prompts import labels

HERE = Path(__file__).parent
MODELS = HERE.parents[2] / ".venv" / "test-models"
SILENT_TARGET, RIGHT_TARGET = 0.95, 0.55


def main() -> int:
    parser = argparse.ArgumentParser("python3 verify prompts", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="sets in the form of tuning.txt; by default ours")
    parser.add_argument("--model", help="a folder or `none`; by default the default model")
    parser.add_argument("--misses", action="store_true", help="list the prompts that went wrong")
    options = parser.parse_args()
    os.environ["AGENT_MEMORY_MODEL"] = model = options.model or _default_model()
    sets = {
        file.stem: labels.read(file) for file in options.files or (HERE / "tuning.txt", HERE / "test.txt")
    }
    if not options.files:
        sets["benchmark"] = labels.of_benchmark(HERE.parents[1] / "benchmarks" / "bench" / "lessons.toml")
        everything = {path: text for labelled in sets.values() for path, text in labelled.files.items()}
        sets["test, among all lessons"] = sets["test"]._replace(files=everything)
    print(
        f"Model: {model}\n\n| Set | Lessons | Silent on unrelated | Right lesson for related | Wrong only |"
    )
    print("| --- | --- | --- | --- | --- |")
    met = [_report(name, labelled, options.misses) for name, labelled in sets.items()]
    print(
        f"\nThe targets, {SILENT_TARGET:.0%} and {RIGHT_TARGET:.0%}, hold on {sum(met)} of {len(met)} sets."
    )
    return 0


def _default_model() -> str:
    store = ModelStore(MODELS)
    if store.embedder(None) is None:
        store.fetch(None)
    return str(store.describe(None).folder)


def _report(name: str, labelled: labels.Labelled, lists_misses: bool) -> bool:
    with tempfile.TemporaryDirectory() as home:
        for variable in [variable for variable in os.environ if variable.startswith("XDG_")]:
            del os.environ[variable]
        os.environ.update(HOME=home, USERPROFILE=home, AGENT_MEMORY_VAULT=f"{home}/vault")
        labelled.write(Path(home, "vault"))
        Memory(pwd=home, slug=labels.SLUG).project_bind()
        said = {
            prompt: running.answer("prompt", json.dumps({"cwd": home, "prompt": prompt}).encode(), {})
            for prompt in (*labelled.related, *labelled.unrelated)
        }
        if failure := hook_state.last_failure():
            sys.exit(f"The hook failed: {failure['message']}")
    noisy = [prompt for prompt in labelled.unrelated if said[prompt]]
    missed = [prompt for prompt, path in labelled.related.items() if path not in said[prompt]]
    shares = [
        (len(whole) - len(wrong), len(whole))
        for wrong, whole in ((noisy, labelled.unrelated), (missed, labelled.related))
    ]
    silent, right = (f"{count} of {total} ({count / total:.0%})" for count, total in shares)
    print(f"| {name} | {len(labelled.files)} | {silent} | {right} | {sum(bool(said[p]) for p in missed)} |")
    for prompt in (*noisy, *missed) if lists_misses else ():
        print(f"  {'not silent' if prompt in noisy else 'missed'}: {prompt}", file=sys.stderr)
    return all(
        count >= target * total
        for (count, total), target in zip(shares, (SILENT_TARGET, RIGHT_TARGET), strict=True)
    )


if __name__ == "__main__":
    sys.exit(main())
