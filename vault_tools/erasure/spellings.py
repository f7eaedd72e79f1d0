"""Finds the other spellings of a string that a search takes for the same: in case, accents and spacing."""

import re
from collections.abc import Iterator

from vault_tools.erasure import side_files, targets
from vault_tools.erasure.criteria import BLANK, fold
from vault_tools.erasure.selection import Selection
from vault_tools.local import stores


def learn_spellings(selection: Selection) -> None:
    """Give the criteria each other spelling of their strings that the vault has."""
    criteria = selection.criteria
    strings = [string for string, blank in criteria.blanks.items() if blank == BLANK]
    if not strings:
        return
    found = {spelling for text in _texts(selection) for string in strings for spelling in find(string, text)}
    others = [spelling for spelling in found.difference(strings) if spelling not in BLANK]
    criteria.spellings = sorted(others, key=lambda spelling: (-len(spelling), spelling))


def find(string: str, text: str) -> set[str]:
    """Return the spellings of `string` in `text`. One inside a longer word does not count."""
    words = fold(string).split()
    folded = fold(text)
    if not words or not all(word in folded for word in words):
        return set()
    pieces = [fold(character) for character in text]
    # For each character of the folded text, where it came from; and then the text's end.
    origins = [*(index for index, piece in enumerate(pieces) for _ in piece), len(text)]
    pattern = r"\s+".join(map(re.escape, words))
    matches = re.finditer(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", "".join(pieces))
    return {text[origins[match.start()] : origins[match.end()]] for match in matches} - {""}


def _texts(selection: Selection) -> Iterator[str]:
    for _, content in targets.searchable_versions(selection, "Searching"):
        yield content.readable
        yield from side_files.strings_in(content.document.fields if content.document else None)
    for commit in selection.inventory.commits:
        yield commit.message
    for record in stores.scan(selection.inventory.vault):
        yield from side_files.strings_in(record.value)
