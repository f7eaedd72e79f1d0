"""The optional front matter fields that every write command takes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.core.requests import REPEATABLE, Arg, Texts, texts, words
from vault_tools.core.times import parse_time_option
from vault_tools.errors import UsageError
from vault_tools.text import dates
from vault_tools.text.phrases import phrase
from vault_tools.vault.format.editing import FieldValue

# Far above real use, and together well inside the limit on a file's front matter.
_FIELD_CHARS = 4_000
_EVIDENCE_CHARS = 16_000
_SOURCE_CHARS = 200

# A time that a bare date stands for is stored as that date.
_START_OF_DAY = "T00:00:00Z"
_END_OF_DAY = "T23:59:59Z"

_TAGS = Arg("a tag", "TAG", flags=("--tag", "--tags"), limit=_FIELD_CHARS, cli_note=REPEATABLE)
_ALIASES = Arg(
    "a request that a person might type when it matters, in any language",
    "WORDS",
    flags=("--alias", "--aliases"),
    limit=_FIELD_CHARS,
    cli_note=REPEATABLE,
)
_WHEN = Arg(
    "what brings it: run:PROGRAM WORD..., edit:GLOB[#TEXT], path:GLOB or error:TEXT",
    "TRIGGER",
    limit=_FIELD_CHARS,
    cli_note=REPEATABLE,
)
_CONFIDENTIALITY = Arg(
    "public, personal (the default), internal (never leaves) or restricted (sealed)", "LEVEL"
)
_CONFIDENCE = Arg("how sure it is, such as confirmed or 0.8", limit=_FIELD_CHARS)
_EVIDENCE = Arg("a quotation, commit or link", limit=_EVIDENCE_CHARS, cli_note=REPEATABLE)
_PINNED = Arg("put it first, and never offer it for retirement as unused", is_negatable=True)
_SOURCE = Arg("who wrote it; by default the calling client", "NAME", limit=_SOURCE_CHARS, is_withheld=True)
_CHECK = Arg(
    "how to test the premise: file:PATH[#TEXT], absent:PATH, test:NAME or cmd:COMMAND",
    "CHECK",
    limit=_FIELD_CHARS,
    is_check=True,
)

Check = Annotated[str | None, _CHECK]
Title = Annotated[str | None, Arg("a short title", limit=_FIELD_CHARS, is_prose=True)]


@dataclass(frozen=True, kw_only=True)
class Fields:
    """The part of a request that becomes front matter. None leaves a field as it is."""

    tags: Annotated[Texts | None, _TAGS] = None
    aliases: Annotated[Texts | None, _ALIASES] = None
    when: Annotated[Texts | None, _WHEN] = None
    confidentiality: Annotated[
        Literal["public", "personal", "internal", "restricted"] | None, _CONFIDENTIALITY
    ] = None
    confidence: Annotated[str | None, _CONFIDENCE] = None
    valid_from: Annotated[str | None, Arg("hide it before this date or time", "TIME")] = None
    valid_until: Annotated[str | None, Arg("hide it after this date or time", "TIME")] = None
    evidence: Annotated[Texts | None, _EVIDENCE] = None
    pinned: Annotated[bool | None, _PINNED] = None
    source: Annotated[str | None, _SOURCE] = None

    def front_matter(self) -> dict[str, FieldValue]:
        """Return the fields that were given. An empty one maps to None, which removes it."""
        valid_from, valid_until = self._validity()
        given: dict[str, FieldValue] = {
            "source": self.source,
            "tags": _distinct(self.tags and words(self.tags)),
            "aliases": _distinct(self.aliases),
            "when": self._triggers(),
            "confidentiality": self.confidentiality,
            "confidence": self.confidence,
            "valid_from": valid_from,
            "valid_until": valid_until,
            "evidence": self._evidence(),
            "pinned": self.pinned,
        }
        return {key: value or None for key, value in given.items() if value is not None}

    def _triggers(self) -> list[str] | None:
        """Return the triggers. Refuse one that could never match."""
        triggers = _distinct(self.when)
        if triggers:
            from vault_tools.triggers import explaining

            for trigger in triggers:
                if problem := explaining.problem(trigger):
                    raise UsageError(problem, phrase("Correct that {--when}, or leave it out."))
        return triggers

    def _validity(self) -> tuple[str | None, str | None]:
        """Return `valid_from` and `valid_until` as they are stored."""
        valid_from = self.valid_from
        valid_until = self.valid_until
        start = end = None
        if valid_from:
            start = parse_time_option(valid_from, "--valid-from")
            valid_from = dates.iso(start).removesuffix(_START_OF_DAY)
        if valid_until:
            end = parse_time_option(valid_until, "--valid-until", end_of_day=True)
            valid_until = dates.iso(end).removesuffix(_END_OF_DAY)
        if start is not None and end is not None and end < start:
            message = phrase("{--valid-until} is before {--valid-from}.")
            raise UsageError(message, "Swap them, or leave one out.")
        return valid_from, valid_until

    def _evidence(self) -> FieldValue:
        """Return the evidence as it is stored: one piece as text, several as a list."""
        evidence = _distinct(self.evidence)
        if evidence and len(evidence) == 1:
            return evidence[0]
        return evidence


def check_field(check: str | None) -> dict[str, FieldValue]:
    """Return the front matter for a `check` that was given. Refuse one that could never be tested."""
    if check is None:
        return {}
    from vault_tools.guards.premises import evaluation

    problem = evaluation.find_problem(check)
    if problem:
        message = phrase("{--check} could never be tested: {problem}.", problem=problem)
        raise UsageError(message, "Correct it, or leave it out.")
    return {"check": check.strip() or None}


def _distinct(typed: Texts | None) -> list[str] | None:
    """Return the texts stripped, without blanks and repeats; None if the field was not given."""
    if typed is None:
        return None
    stripped = [text.strip() for text in texts(typed)]
    return list(dict.fromkeys(text for text in stripped if text))
