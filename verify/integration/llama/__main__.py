"""Runs `ask` and `reflect run` against a real llama-server, and measures what its prompt cache reuses."""

import argparse
import os
import random
import shutil
import sys
from pathlib import Path

from vault_tools import Memory, VaultError
from vault_tools.models.llm import llama_cache
from vault_tools.vault.vault import Vault
from verify.accuracy.prompts import labels
from verify.benchmarks.bench import datasets
from verify.harness.checkouts import ROOT
from verify.harness.homes import temporary_home
from verify.harness.reports import Checks, report
from verify.integration.llama import conversion, reuse, server
from verify.integration.llama.server import REPLY_SECONDS

TARGET = 0.95


def main() -> int:
    """Print the figures, and return 1 if the target is missed or a check fails."""
    parser = _make_parser()
    options = parser.parse_args()
    program = shutil.which(options.server)
    if program is None:
        parser.error(f"{options.server} was not found; install llama.cpp, or pass --server")
    model = options.model or ROOT / ".venv" / "test-models" / "smollm2.gguf"
    if not options.model and not model.exists():
        conversion.fetch(model)

    lessons = labels.read_benchmark(datasets.LESSONS)
    related = sorted(case.prompt for case in lessons.cases if case.expected)
    count = max(options.questions, 1)
    questions = random.Random(0).sample(related, count + 1)
    print(f"{len(lessons.files)} lessons, {count} questions after one to warm up.\n", flush=True)

    with temporary_home() as home, server.running(program, model, home) as llama:
        os.environ["AGENT_MEMORY_LLM"] = llama.name
        root = home / "vault"
        lessons.write(root)
        reused = reuse.measure(llama, Memory(root, home, labels.SLUG, no_llm=True), questions)
        memory = Memory(root, home, labels.SLUG)
        checks = _check_slot(memory, Vault(root, "personal"), questions[0])
        outcomes = [report(claim, holds) for claim, holds in checks]
        _try_reflection(memory)
    is_met = reused >= TARGET
    print(f"\nThe target of {TARGET:.0%} of the standing pack is {'met' if is_met else 'MISSED'}.")
    return 0 if is_met and all(outcomes) else 1


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python3 verify llama", description=__doc__)
    add = parser.add_argument
    add("--server", default="llama-server", help="the program; conda-forge has it as llama.cpp")
    add("--model", type=Path, help=f"a GGUF file; by default {conversion.NAME}, converted once")
    add("--questions", type=int, default=5, metavar="N", help="how many, after one to warm up")
    return parser


def _check_slot(memory: Memory, vault: Vault, question: str) -> Checks:
    """Ask a question, and yield the checks of the server's slot that then holds the pack."""
    answered = memory.ask(question, max_tokens=30, timeout=REPLY_SECONDS)
    print(f"\nask {question!r}: {answered.answer[:200]!r}\n{answered.sent}")
    [slot] = llama_cache.registered(vault)
    sources = {source.path for source in answered.sources}
    yield "the slot's record names every source", sources <= set(slot.paths)

    warm = memory.ask(question, budget=500, max_tokens=1, timeout=REPLY_SECONDS).sent
    llama_cache.erase(vault, slot)
    cold = memory.ask(question, budget=500, max_tokens=1, timeout=REPLY_SECONDS).sent
    yield "a slot is reused until it is erased", warm.cached_tokens > 0 and cold.cached_tokens == 0


def _try_reflection(memory: Memory) -> None:
    """Run `reflect run` on a short conversation, and print what came of it."""
    said = "The tests hung because the port was taken. From now on stop the old server first."
    memory.checkpoint(conversation="one", idempotency_key="1", turns=[{"role": "user", "text": said}])
    try:
        reviewed = memory.reflect_run("one", budget=500, timeout=REPLY_SECONDS)
        print(f"reflect run: {len(reviewed.candidates)} proposed, {len(reviewed.skipped)} refused.")
    except VaultError as error:
        # So small a model may ramble until it is cut off. Any other failure is ours.
        if error.code != "bad_input":
            raise
        print(f"reflect run: refused. {error.message}")


if __name__ == "__main__":
    sys.exit(main())
