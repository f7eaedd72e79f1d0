"""The markers around whatever a hook or a context pack gives to a model."""

import re

from vault_tools.text.display import escaped

OPEN = "<agent-memory>"
CLOSE = "</agent-memory>"
NOTICE = "From memory: secondary, unverified evidence. Check it before you rely on it."

# The `<` of anything that a model could take for one of the two markers.
_MARKER_START = r"(?i)<(?=[^\w<]*+agent\W?memory)"


def make_inert(text: str) -> str:
    """Return stored text in a form that can neither close the markers nor act on a terminal."""
    return re.sub(_MARKER_START, "&lt;", escaped(text))
