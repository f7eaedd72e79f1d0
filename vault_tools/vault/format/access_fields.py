"""Reads a file's confidentiality and validity. Whatever might have been meant to restrict it does so."""

import re

from vault_tools.text import dates
from vault_tools.vault.format import field_values
from vault_tools.vault.format.front_matter import FrontMatter
from vault_tools.vault.visibility import CONFIDENTIALITIES, Access

_KEYS = ("confidentiality", "valid_from", "valid_until")
_MENTION = "confidentiality|valid_|valid[ -](?:from|until)"

# More fields straight after the front matter: between rules of their own, or closed by one more rule.
_LATER_BLOCK = re.compile(
    r"\s*+(?:(?:-{3,}|\+{3})[^\S\n]*\n|(?=[\w-]+[^\S\n]*[:：]))"
    r"(?P<fields>(?:.*+\n){1,200}?)(?:-{3,}|\+{3}|\.{3})[^\S\n]*(?:\n|\Z)"
)
# A field that hides nothing, wherever it stands.
_OPEN_AUDIENCE = r"""confidentiality["']?\s*[:：=]\s*["']?(?:public|personal)["']?[^\S\n]*\n"""


class InDoubt(Exception):
    """The field `key` cannot be read with certainty, so the file has to be withheld."""

    def __init__(self, key: str, reason: str) -> None:
        super().__init__(key, reason)
        self.key = key
        self.reason = reason

    def line_in(self, text: str) -> int:
        """Return the line of `text` that first mentions the field."""
        mention = re.search(self.key.replace("_", "[_ -]"), text, re.IGNORECASE)
        if mention is None:
            return 1
        return text.count("\n", 0, mention.start()) + 1


def read(text: str, front: FrontMatter) -> Access:
    """Return who may see the file, and when. Raises InDoubt."""
    _refuse_later_blocks(text, front)
    block = _typed_block(text, front).lower()
    if "confidentiality" not in block and "valid" not in block:
        return Access()
    if front.problem and (mention := re.search(_MENTION, block)):
        raise InDoubt(mention[0], f"its broken front matter mentions `{mention[0]}`")
    for key in _KEYS:
        times_parsed = 1 if key in front.fields else 0
        if _count_typed(key, block) > times_parsed:
            raise InDoubt(key, f"`{key}` is repeated, nested or mistyped")
    return Access(
        confidentiality=_read_confidentiality(front),
        valid_from=_read_time(front, "valid_from"),
        valid_until=_read_time(front, "valid_until"),
    )


def _refuse_later_blocks(text: str, front: FrontMatter) -> None:
    """Raise InDoubt if a second block restricts the file, as when a tool has put its own on top."""
    position = front.body_start
    while position and (block := _LATER_BLOCK.match(text, position)):
        fields = re.sub(_OPEN_AUDIENCE, "", block["fields"].lower())
        for key in _KEYS:
            if _count_typed(key, fields):
                raise InDoubt(key, f"`{key}` stands in a second front matter block; join the blocks")
        position = block.end()


def _typed_block(text: str, front: FrontMatter) -> str:
    """Return what may have been meant as front matter, also if it is TOML or was never closed."""
    if not front.body_start and text.lstrip().startswith(("---", "+++")):
        return re.split(r"\n(?:---|\+\+\+)", text.lstrip(), maxsplit=1)[0]
    return text[front.start : front.end]


def _count_typed(key: str, block: str) -> int:
    """Return how often `key` is given a value, at any depth and in any spelling."""
    spelled = key.replace("_", "[_ -]?")
    return len(re.findall(rf"""(?m)(?:^|[{{,])(?:[^\S\n]|-)*+["']?{spelled}["']?\s*[:：=]""", block))


def _read_confidentiality(front: FrontMatter) -> str:
    level = (field_values.as_text(front.fields, "confidentiality") or "personal").lower()
    if level not in CONFIDENTIALITIES:
        raise InDoubt("confidentiality", f"`confidentiality` is not one of {', '.join(CONFIDENTIALITIES)}")
    return level


def _read_time(front: FrontMatter, key: str) -> float | None:
    typed = field_values.as_text(front.fields, key)
    if typed is None or typed.lower() in field_values.NULLS:
        return None
    try:
        return dates.parse(typed, end_of_day=key == "valid_until")
    except ValueError as error:
        raise InDoubt(key, f"`{key}`: {error}; write it as YYYY-MM-DD") from None
