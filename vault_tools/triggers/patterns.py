"""The patterns in a trigger's words and texts: `a|b` is either, `*` is any text, and all else is literal."""


class Pattern:
    """A parsed pattern. Matching takes linear time, whatever the pattern."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.alternatives = text.split("|")
        self._pieces = [alternative.split("*") for alternative in self.alternatives]

    def matches(self, word: str) -> bool:
        """Return whether the whole of `word` is one of the alternatives."""
        return any(_is_whole(pieces, word) for pieces in self._pieces)

    def occurs_in(self, text: str) -> bool:
        """Return whether one of the alternatives stands anywhere in `text`."""
        return any(_in_order(pieces, text) for pieces in self._pieces)

    @property
    def keywords(self) -> list[str]:
        """The longest literal piece of each alternative. Whatever matches holds one of them."""
        return [max(pieces, key=len) for pieces in self._pieces]


def _is_whole(pieces: list[str], word: str) -> bool:
    if len(pieces) == 1:
        return word == pieces[0]
    first, *middle, last = pieces
    if len(word) < len(first) + len(last) or not word.startswith(first) or not word.endswith(last):
        return False
    return _in_order(middle, word[len(first) : len(word) - len(last)])


def _in_order(pieces: list[str], text: str) -> bool:
    position = 0
    for piece in pieces:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True
