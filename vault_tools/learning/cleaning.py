"""Cleans text from a conversation or a tool before it is kept."""

import re
from collections.abc import Collection

from vault_tools.text.context_markers import without_injected
from vault_tools.text.decoding import well_formed
from vault_tools.vault.secrets.detection import mask_secrets

_INVISIBLE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # a terminal's escape sequence
    r"|[\x00-\x08\x0b-\x1f\x7f]"  # a control character other than tab and line feed
    r"|[\u200b\ufeff]"  # a space of no width
)


def clean_text(text: str, mask: Collection[str]) -> str:
    """Return `text` without terminal codes, secrets, or the context that we injected ourselves."""
    printable = _INVISIBLE.sub("", well_formed(text))
    return mask_secrets(without_injected(printable), mask).strip()
