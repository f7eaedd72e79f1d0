"""What is taken out of text from a conversation or a tool before it is kept."""

import re
from collections.abc import Collection

from vault_tools.text.decoding import well_formed
from vault_tools.vault.format.conversations import without_injected
from vault_tools.vault.secrets.detection import mask_secrets

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff]")


def cleaned(text: str, mask: Collection[str]) -> str:
    """Without terminal codes, secrets, or the context that we injected ourselves."""
    return mask_secrets(without_injected(_ESCAPES.sub("", well_formed(text))), mask).strip()
