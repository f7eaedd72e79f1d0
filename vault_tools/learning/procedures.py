"""Formats a procedure: as the body of an entry, and as a SKILL.md."""

import re
import textwrap
from collections.abc import Sequence

from vault_tools.text.display import one_line
from vault_tools.vault import naming
from vault_tools.vault.format import editing
from vault_tools.vault.format.documents import Document

# The agentskills.io format allows a name of 64 characters, and a description of 1,024.
SKILL_NAME_CHARS = 64
_DESCRIPTION_CHARS = 1_000
# How much of its revision names a procedure that has no id.
_REVISION_CHARS = 8

_SKILL_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_NAME_WORD = re.compile(r"[a-z0-9]+")


def render_body(premise: str, steps: Sequence[str], why: str) -> str:
    """Return a procedure's Markdown, with numbered steps and without the parts that are empty."""
    numbered = []
    for number, step in enumerate(steps, 1):
        indented = textwrap.indent(step.strip(), "    ").lstrip()
        numbered.append(f"{number}. {indented}")
    parts = {
        "Premise": editing.fence_if_needed(premise),
        "Steps": "\n".join(numbered),
        "Why": editing.fence_if_needed(why),
    }
    return "\n\n".join(f"## {name}\n{text}" for name, text in parts.items() if text.strip())


def is_skill_name(name: str) -> bool:
    """Return whether the skill format allows `name`."""
    return len(name) <= SKILL_NAME_CHARS and bool(_SKILL_NAME.fullmatch(name))


def default_skill_name(entry: Document) -> str:
    """Return a skill name made from the procedure's title.

    The format allows only ASCII, so a title in another script gives way to the id.
    """
    words = _NAME_WORD.findall(naming.stem(entry.title))
    if not words:
        identifier = entry.id or entry.revision[:_REVISION_CHARS]
        words = ["procedure", *_NAME_WORD.findall(identifier.lower())]
    return "-".join(words)[:SKILL_NAME_CHARS].rstrip("-")


def render_skill(entry: Document, name: str) -> str:
    """Return the procedure as a SKILL.md.

    The description says when to use it, since clients choose a skill by that.
    """
    description = f"{entry.title.rstrip('.。')}."
    if premise := _find_premise(entry):
        description += f" Use when: {premise}"
    fields: dict[str, editing.FieldValue] = {
        "name": name,
        "description": one_line(description, _DESCRIPTION_CHARS),
    }
    return editing.with_fields("", fields) + entry.body.strip() + "\n"


def _find_premise(entry: Document) -> str:
    from vault_tools.vault.format import sections

    for block in sections.blocks(entry.text, entry.body_start):
        if "premise" in block.parts:
            return block.parts["premise"].value
    return ""
