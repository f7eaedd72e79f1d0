"""Splits and normalizes words, the same way for every package."""

import re


def normalized_wording(text: str) -> str:
    """Alike for texts that differ only in spacing and in the case of plain words. Code stays exact."""
    text = text.strip().replace("\r\n", "\n")
    if "\n " in text or "\n\t" in text or "```" in text:
        return text
    words = re.findall(r"`[^`\n]*`|\S+", text.rstrip(".。"))
    return " ".join(word.casefold() if word.rstrip(".,;:!?").isalpha() else word for word in words)
