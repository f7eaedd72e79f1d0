"""A stand-in model that makes the tool calls it is told to, and keeps what it was sent."""

from collections.abc import Iterator

from verify.integration.clients.model_server import RESPONSES, Call, JsonObject, ModelServer

# Clients also ask for titles and the like. Such a request offers few tools, and must not use up a call.
_MOST_TOOLS_OF_A_SIDE_REQUEST = 2


class StandIn(ModelServer):
    """Answers each turn of a conversation with the next of `calls`, and with "ok" once none is left."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self._endpoint = ""

    def start_conversation(self, endpoint: str, calls: list[Call]) -> None:
        """Forget the last conversation, and expect the next at `endpoint`."""
        self._endpoint = endpoint
        self.turns = []
        self.calls = calls

    def reply(self, path: str, request: JsonObject) -> Call | str:
        is_turn = path == RESPONSES or len(request.get("tools", ())) > _MOST_TOOLS_OF_A_SIDE_REQUEST
        if path == self._endpoint and is_turn:
            self.turns.append(request)
            if self.calls:
                return self.calls.pop(0)
        return "ok"

    def heard(self, turn: int = -1) -> str:
        """Return all the text of a turn, which repeats the earlier ones. Empty if there was no such turn."""
        try:
            return "\n".join(_find_strings(self.turns[turn]))
        except IndexError:
            return ""

    def follows_call(self, call: int, text: str) -> bool:
        """Return whether `text` came with the result of the call at that position, and not just before."""
        return self.heard(call + 1).count(text) > self.heard(call).count(text)


def _find_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _find_strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _find_strings(item)
