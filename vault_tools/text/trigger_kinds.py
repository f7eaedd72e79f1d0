"""The four prefixes by which a value of `when` is known to be a trigger."""

KINDS = ("run", "edit", "path", "error")


def kind_of(text: str) -> str | None:
    """Return the kind that `text` starts with. Any other value of `when` is someone else's."""
    kind, colon, _ = text.partition(":")
    kind = kind.strip().lower()
    return kind if colon and kind in KINDS else None
