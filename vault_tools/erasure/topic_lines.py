"""Tells other clones which lines of the erased text had the topic, without saying what it was.

A tombstone lists them by number, under the time of the commit that wrote their file and the file's place
in that commit. Only a clone that still has the text can turn the numbers into lines.
"""

from collections.abc import Iterator

from vault_tools.erasure import quotations, tombstones
from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection


def locate(selection: Selection) -> list[str]:
    """Return the place of each taken line that has the whole topic."""
    return sorted({place for place, line in _taken_lines(selection) if selection.criteria.has_topic(line)})


def look_up(selection: Selection) -> set[str]:
    """Return, flattened, the taken lines that a tombstone lists and that are long enough to recognise."""
    inventory = selection.inventory
    places: set[str] = set()
    for version in inventory.versions:
        if version.path.startswith(f"{tombstones.FOLDER}/"):
            places |= tombstones.listed(inventory.data(version), "lines")
    listed = [line for place, line in _taken_lines(selection) if place in places]
    return quotations.long_lines("\n".join(listed))


def _taken_lines(selection: Selection) -> Iterator[tuple[str, str]]:
    """Yield each line of each committed entry that is taken, as its place and its text."""
    inventory = selection.inventory
    for commit in inventory.commits:
        for position, version in enumerate(inventory.written_by(commit.id)):
            if version in selection.taken:
                for number, line in enumerate(_body_lines(selection, version)):
                    yield f"{commit.time:.0f}:{position}:{number}", line


def _body_lines(selection: Selection, version: Version) -> list[str]:
    document = selection.inventory.document(version)
    return document.body.splitlines() if document else []
