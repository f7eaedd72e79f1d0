"""Words a lesson for a model without the layout that it has in its file."""

from vault_tools.vault import naming
from vault_tools.vault.format import labels, markdown
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section

# What stands before each part.
_LABELS = {"premise": "", "guidance": "-> ", "why": "Why: "}


def compact_lesson(entry: Document, section: Section) -> str | None:
    """Return a lesson's parts in a row, or None if it has any other text, which would then be lost."""
    if section.kind != "lesson" or not section.parts or not set(section.parts) <= {*_LABELS, "check"}:
        return None
    other_lines = _list_other_lines(entry, section)
    headings = [markdown.heading(line) for line in other_lines]
    if not all(heading and heading.title == section.title for heading in headings):
        return None
    texts = [
        f"{label}{section.parts[name].value}" for name, label in _LABELS.items() if name in section.parts
    ]
    is_named_by_place = section.name or entry.path.endswith(f"/{naming.stem(section.title)}.md")
    if headings and not is_named_by_place:
        texts.insert(0, f"{section.title}.")
    separator = "\n" if any("\n" in text for text in texts) else " "
    return separator.join(texts).replace("\r\n", "\n")


def _list_other_lines(entry: Document, section: Section) -> list[str]:
    """Return the lines of a section that are neither a part nor its label."""
    gaps = []
    start = section.start
    for part in sorted(section.parts.values(), key=lambda part: part.start):
        *above, label_line = entry.text[start : part.start].rstrip().split("\n")
        gaps += above
        if not _is_label(label_line):
            gaps.append(label_line)
        start = part.end
    gaps += entry.text[start : section.end].split("\n")
    return [line.rstrip() for line in gaps if line.strip()]


def _is_label(line: str) -> bool:
    return labels.find(line, is_heading=markdown.heading(line) is not None) is not None
