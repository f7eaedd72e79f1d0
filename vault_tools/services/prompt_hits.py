"""Fetches a prompt's hits from the index, and words those on decisions and chats as pointers.

Which entries count as hits, and so whether the hook stays silent, is decided in `search/prompt_relevance.py`.
"""

import re
import shlex
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.search import prompts
from vault_tools.search.results import Hit, IndexedFile
from vault_tools.text import dates
from vault_tools.vault.visibility import View

# How long a prompt may spend building the index. With start-up, both fit in the hook's own deadline.
_GUIDANCE_SECONDS = 1.2
_EVIDENCE_SECONDS = 0.4

# An id like ours, or a file name of digits. Any other would put words that nobody approved before the model.
_WORDLESS_ID = re.compile(r"[a-z\d]{1,16}|[\da-f-]{1,36}", re.ASCII)
_WORDLESS_PATH = re.compile(r"\w+/[\w.-]+/[\da-f/-]+\.md", re.ASCII)


class PromptHits(NamedTuple):
    """A prompt's hits, best first. Most prompts have none."""

    guidance: list[Hit]
    # One line for each decision or chat, with none of its words.
    pointers: list[str]


def fetch(session: Session, view: View, prompt_text: str, conversation: str) -> PromptHits:
    """Return the hits for a prompt, without the checkpoints of its own conversation."""
    prompt = prompts.parse(prompt_text)
    if not prompt.questions and not prompt.error_names:
        return PromptHits(guidance=[], pointers=[])
    guidance = session.index.guidance_for(view, prompt, _GUIDANCE_SECONDS)
    evidence = session.index.evidence_for(view, prompt, _EVIDENCE_SECONDS)
    pointers = [
        _point_to(session, file) for file in evidence if not _is_checkpoint_of(session, conversation, file)
    ]
    return PromptHits(guidance=guidance, pointers=list(dict.fromkeys(pointers)))


def _is_checkpoint_of(session: Session, conversation: str, file: IndexedFile) -> bool:
    """Return whether the file is a checkpoint of this very conversation."""
    from vault_tools.services.saved_conversations import checkpoint_folder

    return file.path.startswith(checkpoint_folder(session.project(), conversation) + "/")


def _point_to(session: Session, file: IndexedFile) -> str:
    """Return the line that names a decision or chat by kind, date and id, in the command that reads it."""
    command = ["memory", "search", "WORDS", "--kind", file.kind]
    if file.id and _WORDLESS_ID.fullmatch(file.id):
        command = ["memory", "read", file.id]
    elif _WORDLESS_PATH.fullmatch(file.path):
        command = ["memory", "read", file.path]
    command += ["--pwd", session.scope.pwd or ".", "--slug", session.project()]
    named = f"A {file.kind}"
    if file.created is not None:
        named += f" of {dates.iso(file.created).partition('T')[0]}"
    return f"{named} may bear on this: `{shlex.join(command)}`"
