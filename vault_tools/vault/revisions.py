"""A revision is the Git blob id of a file's bytes."""

import hashlib

NEW = "new"


def revision_of(data: bytes | None) -> str:
    """Return the Git blob id of these bytes, or `new` for a file that does not exist."""
    if data is None:
        return NEW
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
