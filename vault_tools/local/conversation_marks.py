"""What has fired in one conversation, as empty files. Creating one is atomic, so parallel hooks need no lock.

Every tool call reads this, so it imports next to nothing.
"""

import os
import time

from vault_tools.local import hook_files
from vault_tools.text.checksums import checksum

# A conversation that has been idle for a month is unlikely to be resumed.
KEPT_SECONDS = 30 * 24 * 3600
# The mark of an agent that has been given the context pack with a tool's result. Other marks are paths.
SESSION_CONTEXT = "session context"

_LAST_HOLD = "last-hold.json"


class ConversationMarks:
    """The marks of one agent: the main one of a conversation, or one of its subagents."""

    def __init__(self, store: str, conversation: str, agent: str = "") -> None:
        self._is_known = bool(conversation)
        self._folder = os.path.join(store, checksum(conversation, agent))

    def claim(self, name: str) -> bool:
        """Set a mark, and return whether it is new. Raise OSError if it cannot be recorded."""
        if not self._is_known:
            raise FileNotFoundError("the client did not name its conversation")
        hook_files.make_folder(self._folder)
        try:
            os.close(os.open(self._file(checksum(name)), os.O_CREAT | os.O_EXCL, hook_files.PRIVATE_FILE))
        except FileExistsError:
            return False
        return True

    def has(self, name: str) -> bool:
        """Return whether a mark is set."""
        return os.path.exists(self._file(checksum(name)))

    def note_hold(self, hold: dict[str, object]) -> None:
        """Keep the facts of a held call until the next call settles them."""
        import json

        hook_files.replace(
            self._file(_LAST_HOLD), json.dumps(hold, ensure_ascii=False).encode(errors="replace")
        )

    def has_hold(self) -> bool:
        """Return whether the last call was held."""
        return os.path.exists(self._file(_LAST_HOLD))

    def take_hold(self, call_id: str) -> object:
        """Return and remove what `note_hold` kept. None if another hook took it, or it is of this very call.

        A client may run the hook twice for one call, from its own settings and from Claude Code's.
        """
        import json

        try:
            with open(self._file(_LAST_HOLD), "rb") as stream:
                hold = json.load(stream)
            if call_id and hold["call_id"] == call_id:
                return None
            os.unlink(self._file(_LAST_HOLD))
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return hold

    def clear(self) -> None:
        """Remove all marks, since the model no longer has what it was told."""
        import shutil

        shutil.rmtree(self._folder, ignore_errors=True)

    def _file(self, name: str) -> str:
        return os.path.join(self._folder, name)


def drop_idle(store: str) -> None:
    """Remove the marks of conversations that have long been idle."""
    oldest = time.time() - KEPT_SECONDS
    try:
        with os.scandir(store) as folders:
            idle = [folder.path for folder in folders if folder.stat().st_mtime < oldest]
    except OSError:
        return
    for folder in idle:
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
