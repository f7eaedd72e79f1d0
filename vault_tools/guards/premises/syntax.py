"""The syntax of a premise check: `file:PATH[#TEXT]`, `absent:PATH`, `test:NAME` or `cmd:COMMAND`."""

from typing import NamedTuple

FORMS = ("file", "absent", "test", "cmd")


class ParsedCheck(NamedTuple):
    """A check's form and what follows the colon. Both are empty for free text."""

    form: str
    subject: str

    @property
    def command(self) -> str | None:
        """The command of a `cmd:` check."""
        return self.subject if self.form == "cmd" else None

    @property
    def file(self) -> str | None:
        """The path of a `file:` check, without its text."""
        return self.subject.partition("#")[0].strip() if self.form == "file" else None


def parse_check(check: str) -> ParsedCheck:
    """Split a check into its form and its subject."""
    form, colon, subject = check.strip().partition(":")
    if colon and form.lower() in FORMS:
        return ParsedCheck(form.lower(), subject.strip())
    return ParsedCheck("", "")


def looks_like_command(check: str) -> bool:
    """Return whether a check is a `cmd:` check, or would be but for a space before its colon."""
    return check.partition(":")[0].strip().lower() == "cmd"
