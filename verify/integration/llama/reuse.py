"""Measures how much of the pack of `ask` the server's prompt cache reuses from question to question."""

import random
import re
import time
from collections.abc import Sequence
from statistics import mean, median
from typing import NamedTuple

from vault_tools import Memory
from vault_tools.commands.ask import INSTRUCTIONS
from vault_tools.models.llm.backend import Prompt
from vault_tools.models.llm.chat_server import ChatServer
from verify.harness.reports import format_heading, format_row
from verify.integration.llama.server import REPLY_SECONDS

# A lesson that the pack gives in full.
_ENTRY = re.compile(r"(?m)^- projects/.*\n")
_TOKENIZE_SECONDS = 60
_COLUMNS = ("Order", "Prompt tokens", "Standing pack reused", "Whole prompt reused", "First token, median")


class _Sample(NamedTuple):
    """The tokens of one prompt, and the seconds until the first of its reply."""

    cached_tokens: int
    prompt_tokens: int
    seconds: float


def measure(llama: ChatServer, memory: Memory, questions: Sequence[str]) -> float:
    """Print the figures of the packs shuffled and as they are. Return the share reused of the latter."""
    packs = [f"{INSTRUCTIONS}\n\n{memory.ask(question).context}" for question in questions]
    standing_part = packs[0].partition("\n## Relevant")[0]
    tokenized = llama.call(f"{llama.root}/tokenize", {"content": standing_part}, _TOKENIZE_SECONDS)
    standing_tokens = len(tokenized["tokens"])
    print(format_heading(*_COLUMNS))
    _report("shuffled", _send(llama, [_shuffle(pack) for pack in packs], questions), standing_tokens)
    return _report("stable", _send(llama, packs, questions), standing_tokens)


def _send(llama: ChatServer, packs: Sequence[str], questions: Sequence[str]) -> list[_Sample]:
    """Ask each question for one token. The first only fills the cache, and gives no sample."""
    samples = []
    for pack, question in zip(packs, questions, strict=True):
        started = time.perf_counter()
        reply = llama.complete(Prompt(pack, question, seconds=REPLY_SECONDS, max_tokens=1, slot=0))
        seconds = time.perf_counter() - started
        samples.append(_Sample(reply.cached_tokens or 0, reply.prompt_tokens or 0, seconds))
    return samples[1:]


def _report(order: str, samples: list[_Sample], standing_tokens: int) -> float:
    """Print a row, and return the mean share of the standing pack that was reused."""
    standing_share = mean(min(sample.cached_tokens / standing_tokens, 1) for sample in samples)
    prompt_tokens = mean(sample.prompt_tokens for sample in samples)
    whole_share = mean(sample.cached_tokens for sample in samples) / prompt_tokens
    seconds = median(sample.seconds for sample in samples)
    cells = (f"{prompt_tokens:.0f}", f"{standing_share:.1%}", f"{whole_share:.1%}", f"{seconds:.2f} s")
    print(format_row(order, *cells), flush=True)
    return standing_share


def _shuffle(pack: str) -> str:
    """Return the pack with its entries in another order, and the text between them in place."""
    entries = _ENTRY.findall(pack)
    if len(entries) < 2:
        raise SystemExit("The pack has no entries to shuffle. Make `_ENTRY` match their present form.")
    random.Random(pack).shuffle(entries)
    return _ENTRY.sub(lambda _: entries.pop(), pack)
