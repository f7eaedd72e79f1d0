"""Size limits, each far above real use, so that absurd input is refused before it costs anything."""

from vault_tools.errors import VaultError

ENTRY_CHARS = 100_000
TITLE_CHARS = 500
FILE_BYTES = 8 * 1024 * 1024
# A hook's input. JSON may spell one character of a tool's output in six.
HOOK_BYTES = 8 * FILE_BYTES
# An imported original is never read as a note, so it may be as large as Git hosts accept.
ORIGINAL_BYTES = 100_000_000
QUERY_CHARS = 10_000
FRONT_MATTER_CHARS = 65_536
FRONT_MATTER_DEPTH = 16
FRONT_MATTER_ALIASES = 32
SECTIONS = 20_000
OUTPUT_CHARS = 24_000


def file_bytes(path: str) -> int:
    """Return the largest size allowed for the file at `path`."""
    is_original = path.startswith("imports/") and not path.lower().endswith(".md")
    return ORIGINAL_BYTES if is_original else FILE_BYTES


def require_within(what: str, size: int, limit: int, unit: str = "characters") -> None:
    """Raise VaultError, naming `what`, if `size` is over `limit`."""
    if size > limit:
        message = f"{what} has {size:,} {unit}, and the limit is {limit:,}."
        raise VaultError("too_large", message, "Shorten it, or split it into several.")
