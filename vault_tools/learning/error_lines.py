"""Finds the lines of a command's output that name an error, in a form that is the same each time."""

# Tools say what went wrong at the start or at the end.
_END_CHARS = 4_000
# More lines than this are the consequences of the first.
_MAX_LINES = 3
_LINE_CHARS = 300
# A shorter last line, such as "2 failed" or "Exit code 1", says only that something failed.
_FEWEST_WORDS = 4

# Every line that `_ERROR_LINE` matches has one of these, and looking for them needs no import.
_KEYWORDS = ("err", "fatal", "panic", "exception", "not found")
_ERROR_LINE = (
    r"(?i:^\W*(?:\S+: )?(?:error|fatal|panic)(?:\[\w+\]| [a-z]+\d+)?: \S)"  # error: ..., ld: fatal: ...
    r"|^(?:E +)?[\w.]+(?:Error|Exception): \S"  # KeyError: ...
    r"|^\W*(?:npm (?:ERR!|error) |ERR_[A-Z])"
    r"|^\S+: .*command not found"
)
_COLOUR_CODE = r"\x1b\[[0-9;]*[A-Za-z]"
# Numbers, hashes and the folders of an absolute path differ between two runs that fail alike.
_VARYING = r"(?<![\w.])/\S+/|\b\d[\w.]*|\b[0-9a-f]{7,}\b"


def find_error_lines(output: str, failed: bool) -> list[str]:
    """Return the first lines that have the form of an error, or else the last line of a failed command.

    The form counts even if the command is not known to have failed: a pipe hides that, and so does Codex.
    """
    if len(output) > 2 * _END_CHARS:
        output = f"{output[:_END_CHARS]}\n{output[-_END_CHARS:]}"
    lowered = output.lower()
    if not failed and not any(keyword in lowered for keyword in _KEYWORDS):
        return []

    import re

    lines = [line[:_LINE_CHARS] for line in re.sub(_COLOUR_CODE, "", output).strip().splitlines()]
    found = list(filter(re.compile(_ERROR_LINE).match, lines))
    if failed and not found:
        found = [line for line in lines[-1:] if len(re.findall(r"[^\W\d]{2,}", line)) >= _FEWEST_WORDS]
    return [" ".join(re.sub(_VARYING, "#", line).split()) for line in found[:_MAX_LINES]]
