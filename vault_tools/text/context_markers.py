"""The markers around whatever a hook or a context pack gives to a model, and those that clients add."""

import re

from vault_tools.text.display import escaped

OPEN = "<agent-memory>"
CLOSE = "</agent-memory>"
NOTICE = "From memory: secondary, unverified evidence. Check it before you rely on it."

# The `<` of anything that a model could take for one of the two markers.
_MARKER_START = r"(?i)<(?=[^\w<]*+agent\W?memory)"
_INJECTED_TAGS = "agent-memory|system-reminder|ide_opened_file|ide_selection|task-notification"
_INJECTED = rf"(?s)<({_INJECTED_TAGS})(?: [^<>\n]*)?>(?:(?!<\1[ >]).)*?</\1>"


def without_injected(text: str) -> str:
    """Return `text` without what we or a client put into it, which must not be learned as someone's words."""
    if "</" not in text:
        return text
    return re.sub(_INJECTED, "", text)


def make_inert(text: str) -> str:
    """Return stored text in a form that can neither close the markers nor act on a terminal."""
    return re.sub(_MARKER_START, "&lt;", escaped(text))
