"""Reads a command line into a command, its values and its scope."""

from typing import Any

from vault_tools.commands.table import SPELLINGS, Command
from vault_tools.core import requests
from vault_tools.core.caller import Scope
from vault_tools.errors import ECHOED_CHARS, UsageError, VaultError
from vault_tools.frontends import caller_input, other_tools
from vault_tools.frontends.cli.parsers import UNUSED_ALL, Parser, content_parameter, parser_for
from vault_tools.text.decoding import decode
from vault_tools.vault import limits

# As in `restricted key export`.
_MAX_NAME_WORDS = 3
# Every flag starts with two dashes, so difflib's usual 0.6 would find them all alike.
_FLAG_SIMILARITY = 0.8


def find_command(argv: list[str]) -> tuple[Command | None, list[str]]:
    """Return the command that the first words name, and the remaining arguments."""
    argv = other_tools.translate_command_line(argv)
    for length in range(min(len(argv), _MAX_NAME_WORDS), 0, -1):
        words = argv[:length]
        command = SPELLINGS.get(" ".join(words))
        has_quoted_words = any(" " in word for word in words)
        if command and "cli" in command.frontends and not has_quoted_words:
            return command, argv[length:]
    return None, argv


def parse(command: Command, argv: list[str], content: bytes | None = None) -> tuple[dict[str, object], Scope]:
    """Return the values and the scope in a command's arguments.

    `content` is what --content-file names, if that has been read already.
    """
    parser = parser_for(command)
    options, words = _separate_options(parser, argv)
    values = vars(parser.parse_args(options))
    _assign_words(command, words, values)
    scope = _pop_scope(values)
    _read_content(command, values, content)
    return values, scope


def positional_words(command: Command, argv: list[str]) -> list[str]:
    """Return the arguments that are neither an option nor its value."""
    _, words = _separate_options(parser_for(command), argv)
    return words


def read_text(file: str, alternative: str, data: bytes | None = None) -> str:
    """Return the text of a file that the caller named, whose bytes are `data` if it has been read already.

    `alternative` is the argument that takes the text itself.
    """
    try:
        if data is None:
            data = caller_input.read_file(file)
    except (OSError, AttributeError) as error:
        # With standard input closed, `sys.stdin` is None.
        reason = error.strerror if isinstance(error, OSError) else "it is closed"
        hint = f"Check the path, or pass the text with {alternative}."
        raise VaultError("io", f"{file} cannot be read: {reason}.", hint) from None
    if len(data) > limits.FILE_BYTES:
        message = f"{file} is over the limit of {limits.FILE_BYTES:,} bytes."
        raise VaultError("too_large", message, "Shorten it, or split it into several.")
    return decode(data, file)


def _separate_options(parser: Parser, argv: list[str]) -> tuple[list[str], list[str]]:
    """Return the options and the positional words.

    Each option is joined to its value, so that the value may start with a dash.
    """
    options: list[str] = []
    words: list[str] = []
    remaining = iter(argv)
    for word in remaining:
        flag, equals, value = word.partition("=")
        if word == "--":
            words.extend(remaining)
        elif flag in parser.value_flags:
            if not equals:
                value = next(remaining, "--")
            if value == "--" or (value in parser.flags and not equals):
                hint = f"If the value is a flag's name, write {flag}=VALUE."
                raise UsageError(f"{flag} needs a value.", hint)
            options.append(f"{flag}={value}")
        elif flag in parser.flags:
            options.append(word)
        elif _looks_like_option(word):
            raise _unknown_option_error(parser, flag[:ECHOED_CHARS])
        else:
            words.append(word)
    return options, words


def _looks_like_option(word: str) -> bool:
    return word.startswith("-") and word != "-" and not any(character.isspace() for character in word)


def _assign_words(command: Command, words: list[str], values: dict[str, Any]) -> None:
    """Hand the words to the positional fields that no option has filled."""
    remaining = list(words)
    for parameter in requests.parameters(command.request_type()):
        if not remaining or not parameter.positional or parameter.name in values:
            continue
        if parameter.many:
            values[parameter.name] = remaining
            remaining = []
        else:
            values[parameter.name] = remaining.pop(0)
    if remaining:
        raise _extra_word_error(command, remaining[0][:ECHOED_CHARS])


def _read_content(command: Command, values: dict[str, Any], content: bytes | None) -> None:
    """Fill the content field from --content-file, or from standard input where `-` stands for JSON."""
    parameter = content_parameter(command)
    if parameter is None:
        return
    file = values.pop("content_file", None)
    if file is not None and parameter.name in values:
        raise UsageError(f"{parameter.label} and --content-file both give the text.", "Pass one of them.")
    if parameter.arg.is_json and values.get(parameter.name) == "-":
        file = "-"
    if file is not None:
        values[parameter.name] = read_text(file, parameter.label, content)


def _pop_scope(values: dict[str, Any]) -> Scope:
    """Take the options of every command out of `values`, and return the scope that they name."""
    values.pop("json", None)
    values.pop(UNUSED_ALL, None)
    return Scope(
        workspace=values.pop("workspace", None),
        pwd=values.pop("pwd", None),
        slug=values.pop("slug", None),
        here=values.pop("here", False),
        no_llm=values.pop("no_llm", False),
        content_file=values.get("content_file"),
    )


def _extra_word_error(command: Command, word: str) -> UsageError:
    takes_text = any(
        parameter.kind is str and (parameter.positional or parameter.arg.metavar == "TEXT")
        for parameter in requests.parameters(command.request_type())
    )
    if takes_text:
        hint = f"Put quotes around text with spaces. See `memory {command.name} --help`."
    else:
        hint = f"See `memory help {command.name.split()[0]}`."
    return UsageError(f"`{command.name}` does not expect {word!r}.", hint)


def _unknown_option_error(parser: Parser, flag: str) -> UsageError:
    import difflib

    close = difflib.get_close_matches(flag, parser.flags, n=1, cutoff=_FLAG_SIMILARITY)
    hint = f"Did you mean {close[0]}?" if close else f"`{parser.prog} --help` lists them."
    message = f"`{parser.prog.removeprefix('memory ')}` has no option {flag}."
    return UsageError(message, f"{hint} If it is your text, put `--` before it, after all options.")
