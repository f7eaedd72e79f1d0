"""The one reader of what format 1 recorded only in words: commit subjects, notes and rules' context.

Each fact now has a trailer or a field, and these functions are asked only where that is absent.
They describe what is already stored, so they do not change when a message is reworded.
"""

import re

_DECISION_SUBJECT = re.compile(r"(?P<undo>undo )?(?P<verb>accept|reject|merge|supersede):")
_BATCH_NOTE = re.compile(r"Imported in the batch (?P<batch>\w+)\.")
_QUOTING_NOTE = re.compile(r"(?:Merges in|It repeats) (?P<path>.+)\.", re.DOTALL)
_RULE = re.compile(
    r"(?s)(?:(?P<lead>.*?[:：][*_]*)\n\n(?!```|~~~|[-*+|] |1\. ))?"
    r"(?P<words>.*?)(?:\n\nContext: (?P<headings>[^\n]*))?"
)


def review_of(subject: str) -> str | None:
    """Return the review decision that a subject names, `undo`, or None.

    Anyone can write such a subject, so ask only about a commit with `Source:` and `Approved:` trailers.
    """
    found = _DECISION_SUBJECT.match(subject)
    if found is None:
        return None
    return "undo" if found["undo"] else found["verb"]


def allows_secret(approval: str) -> bool:
    """Return whether an `Approved:` trailer says that a secret was let in on purpose."""
    return approval.endswith(", with --allow-secret")


def batch_of(note: str) -> str | None:
    """Return the id of the import that a candidate's note names."""
    found = _BATCH_NOTE.fullmatch(note)
    return found["batch"] if found else None


def is_about_failed_premise(note: str) -> bool:
    """Return whether a retirement's note gives a failed premise as the cause."""
    return note.startswith("Its premise fails on the default branch")


def quoted_entry(note: str) -> str | None:
    """Return the path of the other entry in a proposed merge, as a candidate's note names it."""
    found = _QUOTING_NOTE.fullmatch(note)
    return found["path"] if found else None


def split_rule(body: str) -> tuple[str, str]:
    """Return an imported rule's context and its own words. The lead-in came first, the headings last."""
    found = _RULE.fullmatch(body)
    assert found, "every part of the expression is optional"
    return f"{found['headings'] or ''}\n{found['lead'] or ''}".strip(), found["words"]
