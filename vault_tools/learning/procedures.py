"""A procedure's steps, and the SKILL.md that it can become."""

import re
import textwrap
from collections.abc import Sequence

from vault_tools.text.display import one_line
from vault_tools.vault import naming
from vault_tools.vault.format import editing
from vault_tools.vault.format.documents import Document

_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


def body(premise: str, steps: Sequence[str], why: str) -> str:
    numbered = "\n".join(
        f"{number}. {textwrap.indent(step.strip(), '    ').lstrip()}" for number, step in enumerate(steps, 1)
    )
    parts = {"Premise": editing.protected(premise), "Steps": numbered, "Why": editing.protected(why)}
    return "\n\n".join(f"## {name}\n{text}" for name, text in parts.items() if text.strip())


def is_skill_name(name: str) -> bool:
    return len(name) <= 64 and bool(_NAME.fullmatch(name))


def skill_name(entry: Document) -> str:
    """The format allows only ASCII, so a title in another script gives way to the id."""
    words = re.findall("[a-z0-9]+", naming.stem(entry.title))
    words = words or ["procedure", *re.findall("[a-z0-9]+", (entry.id or entry.revision[:8]).lower())]
    return "-".join(words)[:64].rstrip("-")


def skill(entry: Document, name: str) -> str:
    """In the agentskills.io format. The description says when to use it, since clients choose by that."""
    from vault_tools.vault.format import sections

    blocks = sections.blocks(entry.text, entry.body_start)
    premise = next((block.parts["premise"].value for block in blocks if "premise" in block.parts), "")
    description = f"{entry.title.rstrip('.。')}." + f" Use when: {premise}" * bool(premise)
    head = editing.with_fields("", {"name": name, "description": one_line(description, 1_000)})
    return head + entry.body.strip() + "\n"
