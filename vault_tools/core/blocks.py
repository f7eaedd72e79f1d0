"""The few shapes that any result is shown as, and how stored text is kept from taking effect."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_tools.text.display import escaped


class Line(NamedTuple):
    """One line of our own words. `style` is a `rich` style, which only a terminal shows."""

    text: str
    style: str = ""


class Revision(NamedTuple):
    """The fact that a file has this revision. A terminal shows only its start."""

    id: str


Fact = str | Revision


class Facts(NamedTuple):
    """A line of short facts about what came before it."""

    facts: tuple[Fact, ...]


class Table(NamedTuple):
    """Rows under named columns. If every name is empty there is no header."""

    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]


class Quote(NamedTuple):
    """Stored text under a heading. `alert` is something that the reader must not miss."""

    heading: str
    facts: tuple[Fact, ...]
    text: str
    alert: str = ""
    is_diff: bool = False


Block = Line | Facts | Table | Quote


def inert(text: str) -> str:
    """Return `text` with nothing in it that a terminal would act on."""
    return escaped(text.replace("\r\n", "\n"))


def inert_line(text: str) -> str:
    """Return `text` inert and on one line."""
    return inert(text).replace("\n", " ")


def join_facts(facts: Iterable[Fact], revision_chars: int | None = None) -> str:
    """Return the facts as one line, with each revision cut to `revision_chars`."""
    texts = []
    for fact in facts:
        if isinstance(fact, Revision):
            texts.append(f"revision {fact.id[:revision_chars]}")
        else:
            texts.append(fact)
    return " · ".join(texts)


def place(path: str, section: str | None) -> str:
    """Return `path#section`, or without a section the path alone."""
    return f"{path}#{section}" if section else path


def bullet_lines(paths: list[str], details: dict[str, str], also: list[str]) -> Iterator[Block]:
    """Yield a bullet for each path with its detail, then one for each of `also`.

    They are lines and not a table, which a narrow terminal could cut short.
    """
    for path in paths:
        if path in details:
            yield Line(f"- {path}: {details[path]}")
        else:
            yield Line(f"- {path}")
    for other in also:
        yield Line(f"- {other}")


def facts_table(**facts: object) -> Table:
    """Return a table of names and values, without those that are empty."""
    rows: list[tuple[str, ...]] = [
        (name.replace("_", " "), str(value)) for name, value in facts.items() if value
    ]
    return Table(columns=("", ""), rows=rows)
