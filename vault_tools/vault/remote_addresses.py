"""Gives every spelling of a Git remote's URL one form: its host and path, with no credentials."""

import os
import re
from pathlib import Path

_URL = r"(?!file:)[\w+.-]+://(?:.*@)?(?P<host>\[.*?\]|[^/:]+)(?::\d*)?(?P<path>[^?#]*).*"
# `git@host:path`. One letter before the colon is a drive.
_SSH_SHORTHAND = r"(?!file:)(?:[^/]*@)?(?P<host>[^/:]{2,}):(?P<path>.*)"


def normalize(url: str, checkout: Path) -> str:
    """Return `host/path` in lower case, or for a remote on this machine its real path."""
    found = re.fullmatch(_URL, url) or re.fullmatch(_SSH_SHORTHAND, url)
    if found:
        address = f"{found['host']}/{found['path'].strip('/')}".lower()
    else:
        address = Path(os.path.realpath(checkout / url.removeprefix("file://"))).as_posix()
    return address.removesuffix(".git").rstrip("/")
