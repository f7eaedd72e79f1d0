"""Parses a trigger: `run:PROGRAM WORD...`, `edit:GLOB[#TEXT]`, `path:GLOB` or `error:TEXT`."""

from vault_tools.text.trigger_kinds import kind_of
from vault_tools.triggers.patterns import Pattern

EXAMPLES = {
    "run": "run:npm install|i|ci",
    "edit": "edit:*.py#utcnow(",
    "path": "path:migrations/**",
    "error": "error:ERR_PNPM_OUTDATED_LOCKFILE",
}
MOST_CHARS = 1_000
# Each one multiplies the time of a glob that does not match.
MOST_GLOB_STARS = 10
MOST_GLOBS = 64

_SHELL_OPERATORS = ("&&", "||", "|", ";", "&")


class MalformedTrigger(ValueError):
    """Says why a trigger can never match."""


class RunTrigger:
    """A simple command with this program, all of `required` among its arguments, and none of `forbidden`."""

    kind = "run"

    def __init__(self, subject: str) -> None:
        program, *words = _split_words(subject)
        if program.startswith(("!", "-")) or "=" in program:
            raise MalformedTrigger(f"it has to start with a program's name, not {program!r}")
        # A program is known by its name, in any folder.
        self.program = _pattern("|".join(name.rpartition("/")[2] for name in program.split("|")))
        self.required = [_pattern(word) for word in words if not word.startswith("!")]
        self.forbidden = [_pattern(word[1:]) for word in words if word.startswith("!")]

    def matches(self, program: str, arguments: list[str]) -> bool:
        """Return whether a simple command is the one that is described."""
        flags = [argument.partition("=")[0] for argument in arguments if argument.startswith("-")]

        def is_given(word: Pattern) -> bool:
            return any(map(word.matches, arguments)) or any(map(word.matches, flags))

        is_program = self.program.matches(program)
        return is_program and all(map(is_given, self.required)) and not any(map(is_given, self.forbidden))


class EditTrigger:
    """A file that is about to be written, perhaps only with `content` in its new text."""

    kind = "edit"

    def __init__(self, subject: str) -> None:
        glob, mark, content = subject.partition("#")
        if mark and not content:
            raise MalformedTrigger("there is no text after the `#`")
        self.globs = _globs(glob)
        self.content = _pattern(content) if content else None


class PathTrigger:
    """A file that was read or written."""

    kind = "path"

    def __init__(self, subject: str) -> None:
        if "#" in subject:
            raise MalformedTrigger("only `edit:` takes a text after a `#`")
        self.globs = _globs(subject)


class ErrorTrigger:
    """A text in a command's output, in any letter case."""

    kind = "error"

    def __init__(self, subject: str) -> None:
        self.output = _pattern("|".join(text.strip() for text in subject.casefold().split("|")))


Trigger = RunTrigger | EditTrigger | PathTrigger | ErrorTrigger

_CLASSES: dict[str, type[Trigger]] = {
    "run": RunTrigger,
    "edit": EditTrigger,
    "path": PathTrigger,
    "error": ErrorTrigger,
}


def subject_of(text: str) -> str:
    """Return what follows a trigger's kind."""
    return text.partition(":")[2].strip()


def parse_trigger(text: str) -> Trigger:
    """Parse one trigger, or raise MalformedTrigger."""
    kind = kind_of(text)
    if kind is None:
        raise MalformedTrigger("it starts with none of run:, edit:, path: and error:")
    subject = subject_of(text)
    if not subject:
        raise MalformedTrigger("there is nothing after the colon")
    if len(subject) > MOST_CHARS:
        raise MalformedTrigger(f"it is longer than {MOST_CHARS:,} characters")
    if "\n" in subject:
        raise MalformedTrigger("it has several lines; use `*` for what lies between them")
    return _CLASSES[kind](subject)


def example_for(text: str) -> str:
    """Return a well-formed trigger of the kind that `text` seems to be."""
    return EXAMPLES[kind_of(text) or "run"]


def _pattern(text: str) -> Pattern:
    pattern = Pattern(text)
    if not all(alternative.strip() for alternative in pattern.alternatives):
        raise MalformedTrigger("a `|` or `!` has nothing beside it; for a literal one, write `*`")
    return pattern


def _split_words(subject: str) -> list[str]:
    """Split at spaces. Quotes around a whole word keep its spaces, as in a shell."""
    words = []
    rest = subject
    while rest:
        word, *others = rest.split(maxsplit=1)
        if word in _SHELL_OPERATORS:
            raise MalformedTrigger(f"it describes one simple command, with no `{word}`; write either as a|b")
        negation = "!" if word.startswith("!") else ""
        quote = word.removeprefix("!")[:1]
        if quote in ("'", '"'):
            quoted, closing, after = rest[len(negation) + 1 :].partition(quote)
            if closing and not after[:1].strip():
                word = negation + quoted
                others = [after]
        words.append(word)
        rest = "".join(others).strip()
    return words


def _globs(typed: str) -> list[str]:
    """Return the .gitignore patterns that a glob stands for. It may list several, as `a|b` or `*.{a,b}`."""
    globs = []
    for alternative in typed.split("|"):
        for glob in _without_braces(alternative.strip()):
            if not glob:
                raise MalformedTrigger("it names no files")
            if glob.startswith(("!", "~")) or ".." in glob.split("/"):
                raise MalformedTrigger(f"{glob!r} does not name files from the repository's root")
            if "\\" in glob.replace("\\[", "").replace("\\]", ""):
                raise MalformedTrigger("its folders have to be separated by `/`")
            if glob.replace("**", "*").count("*") > MOST_GLOB_STARS:
                raise MalformedTrigger(f"it has more than {MOST_GLOB_STARS} wildcards")
            globs.append(glob[1:] if glob.startswith("./") else glob)
    return globs


def _without_braces(glob: str) -> list[str]:
    before, _, rest = glob.partition("{")
    choices, closing, after = rest.partition("}")
    if not closing or "," not in choices:
        return [glob]
    endings = _without_braces(after)
    expanded = [before + choice.strip() + ending for choice in choices.split(",") for ending in endings]
    if len(expanded) > MOST_GLOBS:
        raise MalformedTrigger(f"its braces stand for more than {MOST_GLOBS} globs")
    return expanded
