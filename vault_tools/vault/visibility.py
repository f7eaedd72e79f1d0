"""The one function that decides who sees what."""

from typing import Literal, NamedTuple

from vault_tools.vault import layout

# From the widest audience to the narrowest.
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

    `erasing` holds the targets of an unfinished erasure. `team` is the folder that holds a copy of the
    team's lessons in force, if there are any to see.
    """

    slug: str | None
    all_projects: bool
    as_of: float
    purpose: Purpose = "recall"
    erasing: frozenset[str] = frozenset()
    team: str | None = None


def visible(view: View, path: str, access: Access) -> bool:
    """Return whether the text of the file at `path` may be shown, counted or scored.

    The answer is the same for all files with equal access below one folder of `scan.folders`, since
    `scan.markdown` leaves out what is being erased.
    """
    area = layout.area_of(path)
    if area in (layout.INBOX, layout.RECORDS):
        return False
    if access.confidentiality == "restricted" or path in view.erasing:
        return False
    is_in_project = area != layout.UNFILED and layout.slug_of(path) in (None, view.slug)
    if not is_in_project and not layout.is_team(path) and not view.all_projects:
        return False
    if view.purpose == "maintenance":
        return True
    if view.purpose == "outbound" and access.confidentiality == "internal":
        return False
    has_started = access.valid_from is None or access.valid_from <= view.as_of
    has_expired = access.valid_until is not None and access.valid_until < view.as_of
    return has_started and not has_expired
