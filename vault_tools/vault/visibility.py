"""The one function that decides who sees what."""

from typing import Literal, NamedTuple

from vault_tools.vault import layout

CONFIDENTIALITIES = ("public", "personal", "internal", "restricted")

Purpose = Literal["recall", "outbound", "maintenance"]


class Access(NamedTuple):
    """What a file says about its own audience. Times are POSIX seconds, both ends inclusive.

    A confidentiality or a date that is in doubt is recorded as `restricted`.
    """

    confidentiality: str = "personal"
    valid_from: float | None = None
    valid_until: float | None = None


class View(NamedTuple):
    """Who is looking, when, and what for. `outbound` is recall whose text leaves this machine.

    `erasing` holds the targets of an unfinished erasure.
    """

    slug: str | None
    all_projects: bool
    as_of: float
    purpose: Purpose = "recall"
    erasing: frozenset[str] = frozenset()


def visible(view: View, path: str, access: Access) -> bool:
    """Whether the text of the file at `path` may be shown, counted or scored.

    The answer is the same for all files of one standing below one folder of `scan.folders`, since
    `scan.markdown` leaves out what is being erased.
    """
    area, slug = layout.area_of(path), layout.slug_of(path)
    if (
        area in (layout.INBOX, layout.RECORDS)
        or access.confidentiality == "restricted"
        or path in view.erasing
    ):
        return False
    if not view.all_projects and (area == layout.UNFILED or slug not in (None, view.slug)):
        return False
    if view.purpose == "maintenance":
        return True
    if view.purpose == "outbound" and access.confidentiality == "internal":
        return False
    started = access.valid_from is None or access.valid_from <= view.as_of
    return started and (access.valid_until is None or view.as_of <= access.valid_until)
