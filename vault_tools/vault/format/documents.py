"""A file of the vault, parsed: its fields, who may see it, and its sections.

Modules that load YAML are imported inside functions: a search whose index is current parses no file.
"""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode, with_line_feeds
from vault_tools.text.display import one_line
from vault_tools.vault import layout, limits, paths
from vault_tools.vault.format import conflict_markers, field_values, sections, when_field
from vault_tools.vault.format.field_values import Fields
from vault_tools.vault.format.sections import Block, Section
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.scan import Root
from vault_tools.vault.visibility import Access

if TYPE_CHECKING:
    from vault_tools.vault.format.front_matter import FrontMatter, Value

_OUR_FIELDS = {
    *("imported_from", "import_mark", "original_revision"),
    *("id", "kind", "title", "created", "date", "source", "check", "tags", "aliases", "pinned", "evidence"),
    *("confidentiality", "confidence", "valid_from", "valid_until", "pwd", "branch", "commit", "supersedes"),
}
_LIST_SEPARATORS = "[,，、;]"
_TAG_SEPARATORS = rf"{_LIST_SEPARATORS}|(?:^|\s)#"
_BASE64_LINES = r"(?:[A-Za-z0-9+/=]+\r?\n?)++"


class Problem(NamedTuple):
    """Something that `doctor` reports about a file. One that `withholds` makes it count as restricted."""

    line: int
    message: str
    withholds: bool = False


class Document(NamedTuple):
    """A parsed file. `extra` is the searchable text of the fields that are not ours."""

    path: str
    revision: str
    text: str
    body_start: int
    fields: "dict[str, Value]"
    title: str
    kind: str
    created: float | None
    access: Access
    sections: tuple[Section, ...]
    extra: str
    problems: tuple[Problem, ...]

    def field(self, key: str) -> str | None:
        """Return a field as one text, or None if it is missing or blank."""
        return field_values.as_text(self.fields, key)

    @property
    def body(self) -> str:
        """The text below the front matter."""
        return self.text[self.body_start :]

    @property
    def id(self) -> str | None:
        """The entry's id. A file written by hand may have none."""
        return self.field("id")

    @property
    def check(self) -> str | None:
        """The check of the whole file's premise. A section may have its own."""
        return self.field("check")

    @property
    def pinned(self) -> bool:
        """Whether the entry is pinned."""
        return (self.field("pinned") or "").lower() in ("true", "yes", "on", "1")

    @property
    def tags(self) -> tuple[str, ...]:
        """The tags, whether they were typed as a list, with commas or as `#a #b`."""
        return field_values.as_items(self.fields.get("tags", []), _TAG_SEPARATORS)

    @property
    def aliases(self) -> tuple[str, ...]:
        """Other words for the entry. An item of a YAML list may hold commas."""
        value = self.fields.get("aliases", [])
        if isinstance(value, str):
            return field_values.as_items(value, _LIST_SEPARATORS)
        return tuple(value)

    @property
    def when(self) -> tuple[str, ...]:
        """The triggers, well formed or not. Any other value of that field is someone else's."""
        return when_field.triggers(self.fields)

    @property
    def evidence(self) -> tuple[str, ...]:
        """What the entry rests on. A single text is one item, whatever commas it has."""
        value = self.fields.get("evidence") or []
        if isinstance(value, str):
            return (value,)
        return tuple(value)

    @property
    def restricted(self) -> bool:
        """Whether the file is marked restricted, or is in doubt."""
        return self.access.confidentiality == "restricted"

    @property
    def doubt(self) -> Problem | None:
        """Why the file counts as restricted although it does not plainly say so."""
        return next((problem for problem in self.problems if problem.withholds), None)

    @property
    def sealed(self) -> bool:
        """Whether the body is nothing but cipher text, whatever the fields claim."""
        return "sealed" in self.fields and bool(re.fullmatch(_BASE64_LINES, self.body))


def load(root: Root, path: str) -> Document:
    """Read and parse a file of the vault. Raises VaultError if it cannot be read as text."""
    data = paths.read(root, path)
    if data is None:
        raise VaultError("io", f"{path} is missing, or is a link to nothing.", "Restore or remove it.")
    return parse(path, data)


def parse(path: str, data: bytes) -> Document:
    """Parse the bytes of the file at `path`. Raises VaultError if they are empty or binary."""
    text = with_line_feeds(decode(data, path))
    if not text.strip():
        raise VaultError("bad_input", f"{path} is empty.", "Write something in it, or remove it.")

    from vault_tools.vault.format import front_matter

    front = front_matter.read(text)
    blocks = sections.blocks(text, front.body_start)
    declared_kind = _declared_kind(path, front.fields)
    whole = Section(
        name=None,
        title=_choose_title(path, front.fields, blocks),
        kind=declared_kind or _infer_kind(blocks),
        start=front.body_start,
        end=len(text),
        check=field_values.as_text(front.fields, "check"),
        parts={},
        fingerprint="",
    )
    access, doubt = _read_access(text, front)
    conflict = _find_conflict(path, text)
    if conflict:
        access = Access(confidentiality="restricted")
    problems = (conflict, _broken_front_matter(front), doubt, _too_many_sections(text, blocks))
    return Document(
        path=path,
        revision=revision_of(data),
        text=text,
        body_start=front.body_start,
        fields=front.fields,
        title=whole.title,
        kind=whole.kind,
        created=_read_created(front.fields),
        access=access,
        sections=sections.split(text, blocks, whole, is_declared=declared_kind is not None),
        extra=_foreign_text(text, front),
        problems=tuple(problem for problem in problems if problem),
    )


def try_parse(path: str, data: bytes) -> Document | None:
    """Return a file as `parse` does, or None if it cannot be read."""
    try:
        return parse(path, data)
    except VaultError:
        return None


def _declared_kind(path: str, fields: Fields) -> str | None:
    """Return the kind that the folder gives, or else the one that the field does."""
    area = layout.area_of(path)
    if area in layout.AREA_KINDS:
        return layout.AREA_KINDS[area]
    if layout.preference_key(path):
        return "preference"
    typed = (field_values.as_text(fields, "kind") or "").lower()
    if typed in layout.GUIDANCE_KINDS:
        return typed
    return None


def _infer_kind(blocks: list[Block]) -> str:
    if any(block.is_lesson for block in blocks):
        return "lesson"
    return "note"


def _choose_title(path: str, fields: Fields, blocks: list[Block]) -> str:
    """Return the title field, or else a heading, a preference's key or the file's name."""
    file_stem = path.rpartition("/")[2][: -len(".md")]
    typed = field_values.as_text(fields, "title") or _main_heading(blocks)
    return one_line(typed or layout.preference_key(path) or file_stem, limits.TITLE_CHARS)


def _main_heading(blocks: list[Block]) -> str:
    """Return the first `#` heading, or else any heading that the body starts with."""
    for block in blocks:
        if block.level == 1:
            return block.title
    return blocks[0].title if blocks else ""


def _read_created(fields: Fields) -> float | None:
    from vault_tools.text import dates

    for key in ("date", "created"):
        typed = field_values.as_text(fields, key)
        if typed:
            with suppress(ValueError):
                return dates.parse(typed)
    return None


def _read_access(text: str, front: "FrontMatter") -> tuple[Access, Problem | None]:
    """Return who may see the file. If that is in doubt, it is restricted, and the problem says why."""
    from vault_tools.vault.format import access_fields

    try:
        return access_fields.read(text, front), None
    except access_fields.InDoubt as doubt:
        problem = Problem(doubt.line_in(text), f"It is withheld, since {doubt.reason}.", withholds=True)
        return Access(confidentiality="restricted"), problem


def _foreign_text(text: str, front: "FrontMatter") -> str:
    """Return what a search should see of the fields that are not ours, or of a broken block."""
    if front.problem:
        # A block that was never closed is part of the body already.
        return text[front.start : front.end] if front.body_start else ""
    foreign = when_field.without_triggers(front.fields)
    keys = [key for key in foreign if key not in _OUR_FIELDS]
    lines = [field_values.as_text(foreign, key) for key in keys]
    if not text[front.body_start :].strip():
        # In a file that is only front matter, such as a template, the keys are all that it says.
        lines = [*keys, *lines]
    return "\n".join(line for line in lines if line)


def _broken_front_matter(front: "FrontMatter") -> Problem | None:
    if front.problem is None:
        return None
    return Problem(front.problem.line, f"The front matter is broken: {front.problem.reason}.")


def _find_conflict(path: str, text: str) -> Problem | None:
    line = conflict_markers.unresolved_line(path, text)
    if line is None:
        return None
    message = f"It is withheld, since it has Git conflict markers: {conflict_markers.ADVICE}."
    return Problem(line, message, withholds=True)


def _too_many_sections(text: str, blocks: list[Block]) -> Problem | None:
    if len(blocks) < limits.SECTIONS or blocks[-1].title != sections.THE_REST:
        return None
    message = f"It has over {limits.SECTIONS:,} sections, so from here on it counts as one. Split it."
    return Problem(text.count("\n", 0, blocks[-1].start) + 1, message)
