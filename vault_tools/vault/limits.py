"""Size limits, each far above real use, so that absurd input is refused before it costs anything."""

from vault_tools.errors import VaultError

ENTRY_CHARS = 100_000
FILE_BYTES = 8 * 1024 * 1024
ORIGINAL_BYTES = 100_000_000
QUERY_CHARS = 10_000
FRONT_MATTER_CHARS = 65_536
FRONT_MATTER_DEPTH = 16
FRONT_MATTER_ALIASES = 32
SECTIONS = 20_000
OUTPUT_CHARS = 24_000


def file_bytes(path: str) -> int:
    """An imported original is never read as a note, so it may be as large as Git hosts accept."""
    return ORIGINAL_BYTES if path.startswith("imports/") and not path.lower().endswith(".md") else FILE_BYTES


def require_within(what: str, size: int, limit: int, unit: str = "characters") -> None:
    if size > limit:
        raise VaultError(
            "too_large",
            f"{what} has {size:,} {unit}, and the limit is {limit:,}.",
            "Shorten it, or split it into several.",
        )
