"""Messages that keep their parts, so that each frontend can spell options and commands its own way.

    phrase("{path} has changed. Pass {--base:{revision}}.", path=path, revision=revision)

A phrase is a `str` in the command line's wording. A frontend whose callers pass JSON keys
renders its parts again. Whatever is given as a value stays exactly as it is.
"""

from typing import NamedTuple


class Option(NamedTuple):
    """A mention of an option, perhaps with the value to pass."""

    flag: str
    value: str = ""

    def __str__(self) -> str:
        return f"`{self.flag} {self.value}`" if self.value else self.flag


class CommandName(NamedTuple):
    """The name of the command that was called."""

    name: str

    def __str__(self) -> str:
        return f"`{self.name}`"


class SeeHelp(NamedTuple):
    """A sentence that says where a command's options are described."""

    command: str

    def __str__(self) -> str:
        return f"See `memory {self.command} --help`."


Part = str | Option | CommandName | SeeHelp


class Phrase(str):
    """A message and the parts of each of its sentences."""

    sentences: list[list[Part]]


def phrase(template: str, /, **values: object) -> Phrase:
    """Fill in `template`, in which `{--flag}` and `{--flag:value}` mention options.

    A value may itself be a part or a phrase.
    """
    # Every command imports this module, and most never make a phrase.
    from string import Formatter

    parts: list[Part] = []
    for literal, name, value, conversion in Formatter().parse(template):
        parts.append(literal)
        if name is None:
            continue
        if name.startswith("--"):
            parts.append(Option(name, (value or "").format(**values)))
        elif conversion == "r":
            parts.append(repr(values[name]))
        else:
            parts += _parts_of(values[name])
    return _from_sentences([parts])


def sentences(*given: str | SeeHelp) -> Phrase:
    """Join sentences into a hint. A caller who cannot pass an option is not shown the sentence about it."""
    joined: list[list[Part]] = []
    for sentence in given:
        if isinstance(sentence, Phrase):
            joined += sentence.sentences
        elif sentence:
            joined.append([sentence])
    return _from_sentences(joined)


def options(flags: list[str], separator: str = ", ") -> Phrase:
    """Return a list of options, for use as a value in a phrase."""
    parts: list[Part] = []
    for flag in flags:
        if parts:
            parts.append(separator)
        parts.append(Option(flag))
    return _from_sentences([parts])


def _parts_of(value: object) -> list[Part]:
    """Return the parts that a value adds to the sentence that it stands in."""
    if isinstance(value, Option | CommandName | SeeHelp):
        return [value]
    if not isinstance(value, Phrase):
        return [str(value)]
    parts: list[Part] = []
    for sentence in value.sentences:
        if parts:
            parts.append(" ")
        parts += sentence
    return parts


def _from_sentences(parts: list[list[Part]]) -> Phrase:
    """Return the phrase that has these sentences, in the command line's wording."""
    texts = ["".join(map(str, sentence)) for sentence in parts]
    made = Phrase(" ".join(texts))
    made.sentences = parts
    return made
