"""What `memory install` asks a person at a terminal. Enter always gives a safe answer."""

from typing import Literal

from vault_tools.services.installation import Ask, ask_yes_or_no

_STRICT_MEANS = "With strict review, whatever an agent saves waits until you accept it in your own terminal."


def ask_review_mode(ask: Ask, without_prompts: list[str]) -> Literal["ask", "strict"]:
    """Ask for the review mode.

    Strict is the default if any client is `without_prompts`, since nothing else would guard guidance.
    """
    advice = "Choose it if you skip permission prompts."
    if without_prompts:
        advice = f"Prompts are off in {' and '.join(without_prompts)}, so it is recommended."
    is_strict = ask_yes_or_no(ask, f"{_STRICT_MEANS}\n{advice} Strict?", default=bool(without_prompts))
    return "strict" if is_strict else "ask"


def ask_work_folders(ask: Ask) -> list[str]:
    """Ask for folders of work repositories, until the answer is empty."""
    question = "A folder of work repositories that should have a vault of their own (Enter for no more): "
    folders = []
    while folder := ask(question, False).strip():
        folders.append(folder)
    return folders


def ask_claude_memory(ask: Ask) -> Literal["keep", "off"]:
    """Ask whether to turn off Claude Code's own memory."""
    question = 'Claude Code has its own memory, which takes "remember this" for itself. Turn it off?'
    return "off" if ask_yes_or_no(ask, question) else "keep"
