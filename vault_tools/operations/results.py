"""What many operations return. A result's fields are its JSON fields."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

T = TypeVar("T")

NOTICE = "From memory: secondary, unverified evidence. Check it before you rely on it."
# How much of a revision or a commit a terminal shows.
SHORT_REVISION = 8

Status = Literal["active", "candidate", "duplicate", "retired", "rejected"]
CheckState = Literal["holds", "fails", "unchecked"]


@dataclass(frozen=True, kw_only=True)
class Result:
    warnings: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return 0


@dataclass(frozen=True, kw_only=True)
class Recalled(Result):
    """Holds stored text. `omitted` counts what a limit or the size cap left out."""

    omitted: int = 0
    notice: str = NOTICE


@dataclass(frozen=True)
class Done(Result):
    message: str


@dataclass(frozen=True)
class Skipped:
    item: str
    reason: str


@dataclass(frozen=True)
class Conflict:
    path: str
    relation: Literal["duplicate", "contradicts", "refines"]
    section: str | None = None


@dataclass(frozen=True)
class Written(Result):
    """`revision` is `new` once the file is gone."""

    workspace: str
    path: str
    revision: str
    commit: str
    id: str | None
    status: Status
    conflicts: list[Conflict]


def capped(items: Iterable[T], size: Callable[[T], int], budget: int, skips: int = 0) -> list[T]:
    """The first items that fit in `budget`, passing over up to `skips` that do not.

    An entry is never cut, so if none fits the first comes whole.
    """
    kept: list[T] = []
    passed: list[T] = []
    for item in items:
        if (needed := size(item)) <= budget:
            kept.append(item)
            budget -= needed
        else:
            passed.append(item)
            if len(passed) > skips:
                break
    return kept or passed[:1]
