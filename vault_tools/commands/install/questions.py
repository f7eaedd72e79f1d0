"""What `install` asks a person at a terminal. Enter always gives the answer that changes least."""

from typing import Literal

from vault_tools.services import installation
from vault_tools.services.installation import Ask


def review_mode(ask: Ask, unprompted: list[str]) -> Literal["ask", "strict"]:
    """Strict is the default where a client's prompts are off, since nothing else would guard guidance."""
    meaning = "With strict review, whatever an agent saves waits until you accept it in your own terminal."
    if not unprompted:
        return (
            "strict"
            if installation.agrees(ask, f"{meaning}\nChoose it if you skip permission prompts. Strict?")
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
    return "off" if installation.agrees(ask, question) else "keep"
