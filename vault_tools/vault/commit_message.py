"""Writes and reads a commit's message: a subject and a reason for people, then trailers for programs."""

import re
from typing import NamedTuple

from vault_tools.text.display import escaped, one_line
from vault_tools.vault.format import format_1

# The values of the `Review:` trailer.
REVIEW_DECISIONS = ("accept", "reject", "merge", "supersede")
REVIEW_UNDO = "undo"

# Every trailer that we write. `Path` is added as the commit is made.
TRAILER_KEYS = ("Source", "Approved", "Review", "Allow-Secret", "Path")

_SUBJECT_CHARS = 100
# A line of the reason that looks like one of our trailers is stored behind one more space.
_LIKE_A_TRAILER = rf"(?= *(?i:{'|'.join(TRAILER_KEYS)}) *:)"


class Message(NamedTuple):
    """A commit's message. `str` gives its text."""

    subject: str
    reason: str = ""
    # Who made the call, and how a person agreed to it. Both are empty in a commit made with plain Git.
    source: str = "manual"
    approval: str = "not needed"
    # The review decision that the commit carries out, or `undo` if it takes one back.
    review: str | None = None
    # Whether the caller said that what looks like a secret in it is none.
    allows_secret: bool = False

    def __str__(self) -> str:
        trailers = f"Source: {one_line(self.source)}\nApproved: {self.approval}\n"
        if self.review:
            trailers += f"Review: {self.review}\n"
        if self.allows_secret:
            trailers += "Allow-Secret: yes\n"
        reason = re.sub(f"(?m)^{_LIKE_A_TRAILER}", " ", self.reason.strip().replace("\r\n", "\n"))
        paragraphs = (one_line(self.subject, _SUBJECT_CHARS), reason, trailers)
        # `git log` passes escape codes on to the terminal.
        return escaped("\n\n".join(paragraph for paragraph in paragraphs if paragraph))


def parse(text: str) -> Message:
    """Read any commit's message. One without `Source:` and `Approved:` trailers is all prose."""
    subject = text.partition("\n")[0]
    body = text.strip().partition("\n\n")[2]
    trailers = dict(_trailers(text))
    if "Source" not in trailers or "Approved" not in trailers:
        return Message(subject, reason=body, source="", approval="")
    return Message(
        subject,
        reason=re.sub(f"(?m)^ {_LIKE_A_TRAILER}", "", body.rpartition("\n\n")[0]),
        source=trailers["Source"],
        approval=trailers["Approved"],
        review=trailers.get("Review") or format_1.review_of(subject),
        allows_secret="Allow-Secret" in trailers or format_1.allows_secret(trailers["Approved"]),
    )


def listed_paths(text: str) -> list[str]:
    """Return the paths in a message's `Path:` trailers."""
    return [value for key, value in _trailers(text) if key == "Path"]


def _trailers(text: str) -> list[tuple[str, str]]:
    """Return the key and value of each trailer.

    The trailers are the last paragraph, if it is not the subject and has no other kind of line.
    Ours always follow the reason, so a line of the reason that looks like a trailer stays text.
    """
    _, separator, last_paragraph = text.rstrip("\n").rpartition("\n\n")
    if not separator:
        return []
    trailers = []
    for line in last_paragraph.split("\n"):
        key, colon, value = line.partition(":")
        if not colon or " " in key:
            return []
        trailers.append((key, value.removeprefix(" ")))
    return trailers
