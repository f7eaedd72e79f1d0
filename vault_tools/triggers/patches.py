"""Reads the patch format of Codex's `apply_patch` as the files that it writes."""

_START = "*** Begin Patch"
_FILE_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def is_patch(text: str) -> bool:
    """Return whether `text` is a patch, or a shell line that only passes one to `apply_patch`."""
    start = text.lstrip()
    return start.startswith(_START) or (start.startswith("apply_patch") and _START in start)


def written_files(patch: str) -> dict[str, str]:
    """Return the lines that the patch adds, by the path of each file that it touches."""
    added: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.splitlines():
        if line.startswith(_FILE_HEADERS):
            lines = added.setdefault(line.partition(":")[2].strip(), [])
        elif line.startswith("+"):
            lines.append(line[1:])
    return {path: "\n".join(its_lines) for path, its_lines in added.items()}
