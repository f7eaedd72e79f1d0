"""Run `ask` and `reflect run` against a real llama-server, and measure what its prompt cache reuses."""

import argparse
import os
import random
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from vault_tools import Memory, VaultError
from vault_tools.commands.ask import INSTRUCTIONS
from vault_tools.models.llm import llama_cache
from vault_tools.models.llm.backend import Prompt
from vault_tools.models.llm.chat_server import ChatServer
from vault_tools.vault.vault import Vault
from verify.accuracy.prompts import labels
from verify.integration.llama import conversion, server

ROOT = Path(__file__).resolve().parents[3]
TARGET = 0.95
SECONDS = 900

_ENTRY = re.compile(r"(?ms)^projects/\S+\n```\n.*?\n```\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="verify llama", description=__doc__)
    parser.add_argument(
        "--server", default="llama-server", help="the program; conda-forge has it as llama.cpp"
    )
    parser.add_argument(
        "--model", type=Path, help=f"a GGUF file; by default {conversion.NAME}, converted once"
    )
    parser.add_argument(
        "--questions", type=int, default=5, metavar="N", help="how many, after one to warm up"
    )
    options = parser.parse_args()
    if (program := shutil.which(options.server)) is None:
        parser.error(f"{options.server} was not found; install llama.cpp, or pass --server")
    model = options.model or ROOT / ".venv" / "test-models" / "smollm2.gguf"
    if not options.model and not model.exists():
        conversion.fetch(model)
    with tempfile.TemporaryDirectory() as home, server.running(program, model, Path(home)) as llama:
        for name in [name for name in os.environ if name.startswith(("XDG_", "AGENT_MEMORY_"))]:
            del os.environ[name]
        os.environ.update(HOME=home, AGENT_MEMORY_MODEL="none", AGENT_MEMORY_LLM=llama.name)
        lessons = labels.read_benchmark(ROOT / "verify" / "benchmarks" / "bench" / "lessons.toml")
        lessons.write(root := Path(home, "vault"))
        related = sorted(case.prompt for case in lessons.cases if case.expected)
        questions = random.Random(0).sample(related, max(options.questions, 1) + 1)
        print(
            f"{len(lessons.files)} lessons, {len(questions) - 1} questions after one to warm up.\n",
            flush=True,
        )
        reused = measure(llama, Memory(root, home, labels.SLUG, no_llm=True), questions)
        is_sound = exercise(Memory(root, home, labels.SLUG), Vault(root, "personal"), questions[0])
    print(f"\nThe target of {TARGET:.0%} of the standing pack is {'met' if reused >= TARGET else 'MISSED'}.")
    raise SystemExit(not (is_sound and reused >= TARGET))


def measure(llama: ChatServer, memory: Memory, questions: Sequence[str]) -> float:
    """Sends the packs of `ask`, as they are and shuffled. A reply of one token times the first token."""
    packs, shares = [f"{INSTRUCTIONS}\n\n{memory.ask(question).context}" for question in questions], {}
    standing = len(
        llama.call(f"{llama.root}/tokenize", {"content": packs[0].partition("\n## Relevant")[0]}, 60)[
            "tokens"
        ]
    )
    print("| Order | Prompt tokens | Standing pack reused | Whole prompt reused | First token, median |")
    print("| --- " * 5 + "|")
    for order, texts in (("shuffled", list(map(shuffled, packs))), ("stable", packs)):
        counts, seconds = [], []
        for text, question in zip(texts, questions, strict=True):
            start = time.perf_counter()
            reply = llama.complete(Prompt(text, question, seconds=SECONDS, max_tokens=1, slot=0))
            seconds.append(time.perf_counter() - start)
            counts.append((reply.cached_tokens or 0, reply.prompt_tokens or 0))
        cached, total = zip(*counts[1:], strict=True)
        shares[order] = statistics.mean(min(count / standing, 1) for count in cached)
        figures = (
            f"{shares[order]:.1%} | {sum(cached) / sum(total):.1%} | {statistics.median(seconds[1:]):.2f} s"
        )
        print(f"| {order} | {statistics.mean(total):.0f} | {figures} |", flush=True)
    return shares["stable"]


def shuffled(pack: str) -> str:
    """The same entries in the same places of the text, in another order."""
    entries = _ENTRY.findall(pack)
    random.Random(pack).shuffle(entries)
    return _ENTRY.sub(lambda _: entries.pop(), pack)


def exercise(memory: Memory, vault: Vault, question: str) -> bool:
    answered = memory.ask(question, max_tokens=30, timeout=SECONDS)
    print(f"\nask {question!r}: {answered.answer[:200]!r}\n{answered.sent}")
    [slot] = llama_cache.registered(vault)
    warm = memory.ask(question, budget=500, max_tokens=1, timeout=SECONDS).sent
    llama_cache.erase(vault, slot)
    cold = memory.ask(question, budget=500, max_tokens=1, timeout=SECONDS).sent
    said = "The tests hung because the port was taken. From now on stop the old server first."
    memory.checkpoint(conversation="one", idempotency_key="1", turns=[{"role": "user", "text": said}])
    try:
        reviewed = memory.reflect_run("one", budget=500, timeout=SECONDS)
        print(f"reflect run: {len(reviewed.candidates)} proposed, {len(reviewed.skipped)} refused.")
    except VaultError as error:
        # So small a model may ramble until it is cut off. Any other failure is ours.
        if error.code != "bad_input":
            raise
        print(f"reflect run: refused. {error.message}")
    checks = {
        "the slot's record names every source": {source.path for source in answered.sources}
        <= set(slot.paths),
        "a slot is reused until it is erased": warm.cached_tokens > 0 == cold.cached_tokens,
    }
    print(*(f"{'ok' if holds else 'FAILED'}: {claim}" for claim, holds in checks.items()), sep="\n")
    return all(checks.values())


if __name__ == "__main__":
    main()
