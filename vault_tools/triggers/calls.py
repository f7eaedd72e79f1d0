"""An agent's tool call and the reply to it, in the same form for every client."""

import os


class ToolCall:
    """What a call runs, writes or reads. Paths are absolute, or else from the repository's root."""

    def __init__(
        self,
        command: str = "",
        output: str = "",
        writes: dict[str, str] | None = None,
        reads: list[str] | None = None,
    ) -> None:
        self.command = command
        self.output = output
        # The new text of each file.
        self.writes = writes or {}
        self.reads = reads or []

    def from_root(self, root: str) -> "ToolCall":
        """Return the call with its paths from `root`, and without those that lie outside it."""
        writes = {}
        for path, text in self.writes.items():
            inside = _path_from_root(path, root)
            if inside:
                writes[inside] = text
        reads = []
        for path in self.reads:
            inside = _path_from_root(path, root)
            if inside:
                reads.append(inside)
        return ToolCall(self.command, self.output, writes, reads)


class ToolEvent:
    """A call that is about to be made or has been made, and who makes it."""

    def __init__(
        self,
        call: ToolCall,
        conversation: str,
        agent: str = "",
        call_id: str = "",
        tells_before: bool = True,
        failed: bool = False,
        reason_chars: int | None = None,
    ) -> None:
        self.call = call
        self.conversation = conversation
        # The subagent, if one makes the call.
        self.agent = agent
        self.call_id = call_id
        # Whether the client passes on context from the hook before a call.
        self.tells_before = tells_before
        # Whether the client says that the command failed. Not every client does.
        self.failed = failed
        # Where the client cuts the reason for a denial, if it leaves no room for a whole lesson.
        self.reason_chars = reason_chars


class Reply:
    """What the model is told, and whether the call is denied. `text` is empty if there is nothing to say."""

    def __init__(self, text: str = "", holds: bool = False, message: str = "") -> None:
        self.text = text
        self.holds = holds
        # What the person is told.
        self.message = message


def _path_from_root(path: str, root: str) -> str | None:
    """Return a path as a glob sees it, or None if it is outside `root`, which has no links in it."""
    typed = os.path.normpath(os.path.join(root, path))
    prefix = os.path.join(root, "")
    for spelling in (typed, os.path.realpath(typed)):
        if spelling.startswith(prefix):
            return spelling.removeprefix(prefix).replace(os.sep, "/")
    return None
