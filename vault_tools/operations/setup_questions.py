"""What `install` asks a person at a terminal. Enter always gives the answer that changes least."""

from collections.abc import Callable
from typing import Literal

Ask = Callable[[str, bool], str]


def agrees(ask: Ask, question: str) -> bool:
    return ask(f"{question} [y/N] ", False).strip().lower() in ("y", "yes")


def review_mode(ask: Ask, unprompted: list[str]) -> Literal["ask", "strict"]:
    """Strict is the default where a client's prompts are off, since nothing else would guard guidance."""
    meaning = "With strict review, whatever an agent saves waits until you accept it in your own terminal."
    if not unprompted:
        return (
            "strict"
            if agrees(ask, f"{meaning}\nChoose it if you skip permission prompts. Strict?")
            else "ask"
        )
    question = (
        f"{meaning}\nPrompts are off in {' and '.join(unprompted)}, so it is recommended. Strict? [Y/n] "
    )
    return "ask" if ask(question, False).strip().lower() in ("n", "no") else "strict"


def work_folders(ask: Ask) -> list[str]:
    question = "A folder of work repositories that should have a vault of their own (Enter for no more): "
    return list(iter(lambda: ask(question, False).strip(), ""))


def claude_memory(ask: Ask) -> Literal["keep", "off"]:
    question = 'Claude Code has its own memory, which takes "remember this" for itself. Turn it off?'
    return "off" if agrees(ask, question) else "keep"
