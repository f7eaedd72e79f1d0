"""The optional front matter fields that every write command takes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.core.requests import Arg, Texts, texts, words
from vault_tools.core.session import moment
from vault_tools.errors import UsageError
from vault_tools.text import dates
from vault_tools.vault.format.editing import FieldValue

_LIMIT = 4_000


@dataclass(frozen=True, kw_only=True)
class Fields:
    tags: Annotated[Texts | None, Arg("a tag; may be repeated", "TAG", ("--tag", "--tags"), _LIMIT)] = None
    aliases: Annotated[
        Texts | None,
        Arg(
            "other words for it, in any language; may be repeated", "WORDS", ("--alias", "--aliases"), _LIMIT
        ),
    ] = None
    confidentiality: Annotated[
        Literal["public", "personal", "internal", "restricted"] | None,
        Arg("public, personal (the default), internal (never leaves) or restricted (sealed)", "LEVEL"),
    ] = None
    confidence: Annotated[str | None, Arg("how sure it is, such as confirmed or 0.8", limit=_LIMIT)] = None
    valid_from: Annotated[str | None, Arg("hide it before this date or time", "TIME")] = None
    valid_until: Annotated[str | None, Arg("hide it after this date or time", "TIME")] = None
    evidence: Annotated[
        Texts | None, Arg("a quotation, commit or link; may be repeated", limit=_LIMIT * 4)
    ] = None
    pinned: Annotated[
        bool | None, Arg("put it first, and never offer it for retirement as unused", is_negatable=True)
    ] = None
    source: Annotated[str | None, Arg("who wrote it; by default the calling client", "NAME", limit=200)] = (
        None
    )

    def front_matter(self) -> dict[str, FieldValue]:
        """The fields that were given. An empty one maps to None, which removes it."""
        start = moment(self.valid_from, "--valid-from") if self.valid_from else None
        end = moment(self.valid_until, "--valid-until", end_of_day=True) if self.valid_until else None
        if start is not None and end is not None and end < start:
            raise UsageError("--valid-until is before --valid-from.", "Swap them, or leave one out.")
        evidence = _listed(self.evidence)
        given: dict[str, FieldValue] = {
            "source": self.source,
            "tags": _listed(self.tags and words(self.tags)),
            "aliases": _listed(self.aliases),
            "confidentiality": self.confidentiality,
            "confidence": self.confidence,
            "valid_from": self.valid_from if start is None else dates.iso(start).removesuffix("T00:00:00Z"),
            "valid_until": self.valid_until if end is None else dates.iso(end).removesuffix("T23:59:59Z"),
            "evidence": evidence[0] if evidence and len(evidence) == 1 else evidence,
            "pinned": self.pinned,
        }
        return {key: value or None for key, value in given.items() if value is not None}


Check = Annotated[
    str | None,
    Arg(
        "how to test the premise: file:PATH[#TEXT], absent:PATH, test:NAME or cmd:COMMAND",
        "CHECK",
        limit=_LIMIT,
    ),
]
Title = Annotated[str | None, Arg("a short title", limit=_LIMIT, is_prose=True)]


def check_field(check: str | None) -> dict[str, FieldValue]:
    if check is None:
        return {}
    from vault_tools.guards.premises import evaluation

    if problem := evaluation.problem(check):
        raise UsageError(f"--check could never be tested: {problem}.", "Correct it, or leave it out.")
    return {"check": check.strip() or None}


def _listed(typed: Texts | None) -> list[str] | None:
    return None if typed is None else list(dict.fromkeys(filter(None, map(str.strip, texts(typed)))))
