"""Finds what is worth bringing up unasked for a prompt: guidance, and pointers to decisions and chats."""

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


class Relevant(NamedTuple):
    """What bears on a prompt, best first. For most prompts that is nothing."""

    guidance: list[Hit]
    # One line for each decision or chat, with none of its words.
    pointers: list[str]


def find_relevant(session: Session, view: View, prompt_text: str, conversation: str) -> Relevant:
    """Return what clearly bears on a prompt of this conversation."""
    prompt = prompts.parse(prompt_text)
    if not prompt.questions and not prompt.error_names:
        return Relevant(guidance=[], pointers=[])
    guidance = session.index.guidance_for(view, prompt, _GUIDANCE_SECONDS)
    evidence = session.index.evidence_for(view, prompt, _EVIDENCE_SECONDS)
    pointers = [_point_to(session, file) for file in evidence if not _is_of(session, conversation, file)]
    return Relevant(guidance=guidance, pointers=list(dict.fromkeys(pointers)))


def _is_of(session: Session, conversation: str, file: IndexedFile) -> bool:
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
