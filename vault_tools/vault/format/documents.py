"""A file of the vault, parsed: its fields, its standing and its sections."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode, with_line_feeds
from vault_tools.text.display import one_line
from vault_tools.vault import layout, limits, paths
from vault_tools.vault.format import sections
from vault_tools.vault.format.sections import Section
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.scan import Root
from vault_tools.vault.visibility import CONFIDENTIALITIES, Access

if TYPE_CHECKING:
    from vault_tools.vault.format.front_matter import FrontMatter, Value

_OURS = {
    *("imported_from", "import_mark", "original_revision"),
    *("id", "kind", "title", "created", "date", "source", "check", "tags", "aliases", "pinned", "evidence"),
    *("confidentiality", "confidence", "valid_from", "valid_until", "pwd", "branch", "commit", "supersedes"),
}
_GUARDED = ("confidentiality", "valid_from", "valid_until")


class Problem(NamedTuple):
    line: int
    message: str
    withholds: bool = False


class Document(NamedTuple):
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
        return _text(self.fields, key)

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def id(self) -> str | None:
        return self.field("id")

    @property
    def check(self) -> str | None:
        return self.field("check")

    @property
    def pinned(self) -> bool:
        return (self.field("pinned") or "").lower() in ("true", "yes", "on", "1")

    @property
    def tags(self) -> tuple[str, ...]:
        return _items(self.fields.get("tags", []), r"[,，、;]|(?:^|\s)#")

    @property
    def aliases(self) -> tuple[str, ...]:
        value = self.fields.get("aliases", [])
        return _items(value, "[,，、;]") if isinstance(value, str) else tuple(value)

    @property
    def evidence(self) -> tuple[str, ...]:
        value = self.fields.get("evidence") or []
        return (value,) if isinstance(value, str) else tuple(value)

    @property
    def restricted(self) -> bool:
        return self.access.confidentiality == "restricted"

    @property
    def doubt(self) -> Problem | None:
        """Why the file counts as restricted although it does not plainly say so."""
        return next((problem for problem in self.problems if problem.withholds), None)

    @property
    def sealed(self) -> bool:
        """Whether the body is nothing but cipher text, whatever the fields claim."""
        return "sealed" in self.fields and bool(re.fullmatch(r"(?:[A-Za-z0-9+/=]+\r?\n?)++", self.body))


def load(root: Root, path: str) -> Document:
    """Raises VaultError for a file that cannot be read as text."""
    data = paths.read(root, path)
    if data is None:
        raise VaultError("io", f"{path} is missing, or is a link to nothing.", "Restore or remove it.")
    return parse(path, data)


def parse(path: str, data: bytes) -> Document:
    text = with_line_feeds(decode(data, path))
    if not text.strip():
        raise VaultError("bad_input", f"{path} is empty.", "Write something in it, or remove it.")

    from vault_tools.vault.format import front_matter

    front = front_matter.read(text)
    fields = front.fields
    found = sections.blocks(text, front.body_start)
    kind, declared = _kind(path, _text(fields, "kind"), any(block.is_lesson for block in found))
    first = next((block.title for block in found if block.level == 1), found[0].title if found else "")
    name = layout.preference_key(path) or path.rpartition("/")[2][:-3]
    title = one_line(_text(fields, "title") or first or name, 500)
    whole = Section(None, title, kind, front.body_start, len(text), _text(fields, "check"), {}, "")
    access, problems = _standing(text, front)
    if front.problem:
        problems.insert(0, Problem(front.problem[0], f"The front matter is broken: {front.problem[1]}."))
    if (marker := f"\n{text}".find("\n<<<<<<< ")) >= 0 and text.find("\n>>>>>>> ", marker) > 0:
        problems.append(Problem(text.count("\n", 0, marker) + 1, "It has Git conflict markers."))
    if found and found[-1].title == sections.THE_REST and len(found) >= limits.SECTIONS:
        message = f"It has over {limits.SECTIONS:,} sections, so from here on it counts as one. Split it."
        problems.append(Problem(text.count("\n", 0, found[-1].start) + 1, message))
    pieces = sections.split(text, found, whole, declared)
    return Document(
        path,
        revision_of(data),
        text,
        front.body_start,
        fields,
        title,
        kind,
        _created(fields),
        access,
        pieces,
        _extra(text, front),
        tuple(problems),
    )


def _text(fields: "dict[str, Value]", key: str) -> str | None:
    value = fields.get(key, "")
    return (value if isinstance(value, str) else ", ".join(value)).strip() or None


def _items(value: "Value", separators: str) -> tuple[str, ...]:
    typed = [value.strip("[]")] if isinstance(value, str) else value
    items = (piece.strip() for item in typed for piece in re.split(separators, item))
    return tuple(dict.fromkeys(item for item in items if item not in ("", "~", "null")))


def _kind(path: str, typed: str | None, has_lesson: bool) -> tuple[str, bool]:
    """The kind, and whether it was declared. The folder outranks the field."""
    if kind := layout.AREA_KINDS.get(layout.area_of(path)):
        return kind, True
    if layout.preference_key(path):
        return "preference", True
    if typed and typed.lower() in layout.GUIDANCE_KINDS:
        return typed.lower(), True
    return "lesson" if has_lesson else "note", False


def _created(fields: "dict[str, Value]") -> float | None:
    from vault_tools.text import dates

    for key in ("date", "created"):
        if typed := _text(fields, key):
            with suppress(ValueError):
                return dates.parse(typed)
    return None


def _extra(text: str, front: "FrontMatter") -> str:
    if front.problem:
        return text[front.start : front.end] if front.body_start else ""
    foreign = [key for key in front.fields if key not in _OURS]
    # In a file that is only front matter, such as a template, the keys are all that it says.
    keys = [] if text[front.body_start :].strip() else foreign
    return "\n".join(filter(None, (*keys, *(_text(front.fields, key) for key in foreign))))


def _standing(text: str, front: "FrontMatter") -> tuple[Access, list[Problem]]:
    """Fails closed: whatever might have been meant to restrict the file does restrict it."""
    from vault_tools.text import dates

    block = text[front.start : front.end].lower()
    if not front.body_start and text.lstrip()[:3] in ("---", "+++"):
        block = re.split(r"\n(?:---|\+\+\+)", text.lstrip(), maxsplit=1)[0].lower()
    if "confidentiality" not in block and "valid" not in block:
        return Access(), []

    def withheld(key: str, reason: str) -> tuple[Access, list[Problem]]:
        where = re.search(key.replace("_", "[_ -]"), text, re.IGNORECASE)
        line = text.count("\n", 0, where.start() if where else 0) + 1
        return Access("restricted"), [Problem(line, f"It is withheld, since {reason}.", withholds=True)]

    if front.problem and (mention := re.search("confidentiality|valid_|valid[ -](?:from|until)", block)):
        return withheld(mention[0], f"its broken front matter mentions `{mention[0]}`")
    for key in _GUARDED:
        spelled = key.replace("_", "[_ -]?")
        count = len(re.findall(rf"""(?m)(?:^|[{{,])(?:[^\S\n]|-)*+["']?{spelled}["']?\s*[:：=]""", block))
        if count > (key in front.fields):
            return withheld(key, f"`{key}` is repeated, nested or mistyped")
    level = (_text(front.fields, "confidentiality") or "personal").lower()
    if level not in CONFIDENTIALITIES:
        return withheld("confidentiality", f"`confidentiality` is not one of {', '.join(CONFIDENTIALITIES)}")
    times: list[float | None] = []
    for key in _GUARDED[1:]:
        typed = _text(front.fields, key)
        try:
            empty = typed is None or typed.lower() in ("~", "null")
            times.append(None if empty else dates.parse(typed or "", end_of_day=key == "valid_until"))
        except ValueError as error:
            return withheld(key, f"`{key}`: {error}; write it as YYYY-MM-DD")
    return Access(level, *times), []
