"""Reads a command line into an operation's values, from the fields of its request."""

import argparse
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

from vault_tools.commands.table import SPELLINGS, Command
from vault_tools.core import requests
from vault_tools.core.caller import Scope
from vault_tools.core.requests import Parameter
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import resident_socket
from vault_tools.text.decoding import decode
from vault_tools.vault import limits

SCOPE_FLAGS = (
    ("--pwd", "FOLDER", "the absolute path of the folder you work in"),
    ("--slug", "NAME", "the project"),
    ("--here", None, "use the current folder, and the project it is bound to"),
    ("--workspace", "NAME", "the workspace, where no folder decides it"),
    ("--no-llm", None, "call no language model"),
    ("--json", None, "print one line of JSON"),
)
HOOK_INPUT = (
    "It takes no options. It reads a client's JSON (`cwd`, `session_id`, and `prompt` or `source`) on "
    "standard input, prints JSON for the client or nothing, and always exits 0."
)
_WIDTH = 80


class Parser(argparse.ArgumentParser):
    positional: Sequence[Parameter] = ()

    @property
    def flags(self) -> set[str]:
        return set(self._option_string_actions)

    def format_help(self) -> str:
        import textwrap

        width = _WIDTH - len("usage: ")
        page = argparse.ArgumentParser(
            self.prog,
            "\n         ".join(textwrap.wrap(self.usage or "", width, break_on_hyphens=False)),
            self.description,
            parents=[self],
            formatter_class=self.formatter_class,
            add_help=False,
        )
        for parameter in self.positional:
            page.add_argument(parameter.label, help=parameter.arg.help)
        return page.format_help()

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def operation_of(argv: list[str]) -> tuple[Command | None, list[str]]:
    """The operation that the first words name, and the remaining arguments."""
    for length in (3, 2, 1):
        operation = SPELLINGS.get(" ".join(argv[:length]))
        if (
            operation
            and len(argv) >= length
            and "cli" in operation.frontends
            and " " not in "".join(argv[:length])
        ):
            return operation, argv[length:]
    return None, argv


@cache
def parser_for(operation: Command) -> Parser:
    """For help and for the options. `parse` hands out the positional words itself."""
    parameters = requests.parameters(operation.request_type())
    parser = Parser(
        prog=f"memory {operation.name}",
        usage=usage(operation),
        description=f"{operation.summary}." + f" {HOOK_INPUT}" * operation.is_hook,
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
        # The default formatter imports shutil to ask for the width, even when no help is shown.
        formatter_class=lambda prog: argparse.HelpFormatter(prog, max_help_position=26, width=_WIDTH),
    )
    if operation.is_hook:
        return parser
    for parameter in parameters:
        if not parameter.positional or parameter.arg.flags:
            meaning = f"the same as {parameter.label}" if parameter.positional else parameter.arg.help
            parser.add_argument(*parameter.flags, dest=parameter.name, help=meaning, **_kind(parameter))
        if parameter is long_text(operation):
            if parameter.is_json:
                meaning = f"the same as {parameter.label}"
                parser.add_argument("--content", dest=parameter.name, metavar="TEXT", help=meaning)
            parser.add_argument(
                "--content-file", metavar="FILE", help="a file with the text; - is standard input"
            )
    scope = parser.add_argument_group("every command")
    for flag, metavar, text in SCOPE_FLAGS:
        shape: dict[str, Any] = {"metavar": metavar} if metavar else {"action": "store_true"}
        scope.add_argument(flag, help=text, **shape)
    if "all" not in (parameter.name for parameter in parameters):
        scope.add_argument("--all", dest="accepted", action="store_true", help=argparse.SUPPRESS)
    parser.positional = [parameter for parameter in parameters if parameter.positional]
    return parser


def long_text(operation: Command) -> Parameter | None:
    """The field that --content-file fills."""
    parameters = requests.parameters(operation.request_type())
    return next((p for p in parameters if p.name == "content" or p.is_json), None)


def usage(operation: Command) -> str:
    words = [f"memory {operation.name}"]
    for parameter in requests.parameters(operation.request_type()):
        if parameter.positional:
            word = parameter.label + "..." * parameter.many
            words.append(word if parameter.required else f"[{word}]")
        elif parameter.required:
            words.append(f"{parameter.label} {parameter.arg.metavar}")
    return " ".join([*words, "< JSON" if operation.is_hook else "[options]"])


def parse(
    operation: Command, argv: list[str], content: bytes | None = None
) -> tuple[dict[str, object], Scope]:
    """`content` is what --content-file names, if that has been read already."""
    parser = parser_for(operation)
    options, words = _separated(parser, argv)
    values = vars(parser.parse_args(options))
    for parameter in requests.parameters(operation.request_type()):
        if parameter.positional and words and parameter.name not in values:
            values[parameter.name], words = (words, []) if parameter.many else (words[0], words[1:])
    if words:
        hint = f"See `memory help {operation.name.partition(' ')[0]}`."
        if any(
            p.positional or p.arg.metavar == "TEXT"
            for p in requests.parameters(operation.request_type())
            if p.kind is str
        ):
            hint = f"Put quotes around text with spaces. See `memory {operation.name} --help`."
        raise UsageError(f"`{operation.name}` does not expect {words[0][:100]!r}.", hint)
    if text := long_text(operation):
        if (file := values.pop("content_file", None)) is not None:
            if text.name in values:
                raise UsageError(f"{text.label} and --content-file both give the text.", "Pass one of them.")
            values[text.name] = read_text(file, text.label, content)
        elif text.is_json and values.get(text.name) == "-":
            values[text.name] = read_text("-", text.label, content)
    workspace, pwd, slug, here, no_llm, _, _ = (
        values.pop(k, None) for k in ("workspace", "pwd", "slug", "here", "no_llm", "json", "accepted")
    )
    return values, Scope(None, workspace, pwd, slug, bool(here), no_llm=bool(no_llm))


def _kind(parameter: Parameter) -> dict[str, Any]:
    if parameter.kind is bool:
        return {"action": argparse.BooleanOptionalAction if parameter.arg.is_negatable else "store_true"}
    return {
        "action": "append" if parameter.many else "store",
        "metavar": parameter.arg.metavar,
        "type": _number if parameter.kind is int else str,
    }


def _number(typed: str) -> int | str:
    """Anything else is left for the request's own check to refuse."""
    return int(typed) if typed.isdecimal() else typed


def _separated(parser: Parser, argv: list[str]) -> tuple[list[str], list[str]]:
    """Options, each joined to its value so that text may start with a dash, and the positional words."""
    actions = parser._option_string_actions
    options, words, rest = list[str](), list[str](), iter(argv)
    for word in rest:
        flag, equals, value = word.partition("=")
        if word == "--":
            words += rest
        elif flag in actions and actions[flag].nargs != 0:
            value = value if equals else next(rest, flag)
            if value == "--" or (value in actions and not equals):
                raise UsageError(
                    f"{flag} needs a value.", f"If the value is a flag's name, write {flag}=VALUE."
                )
            options.append(f"{flag}={value}")
        elif flag in actions:
            options.append(word)
        elif word.startswith("-") and len(word) > 1 and not any(character.isspace() for character in word):
            raise _unknown_option(parser, flag[:100])
        else:
            words.append(word)
    return options, words


def _unknown_option(parser: Parser, flag: str) -> UsageError:
    import difflib

    close = difflib.get_close_matches(flag, parser.flags, 1, cutoff=0.8)
    hint = f"Did you mean {close[0]}?" if close else f"`{parser.prog} --help` lists them."
    message = f"`{parser.prog.removeprefix('memory ')}` has no option {flag}."
    return UsageError(message, f"{hint} If it is your text, put `--` before it, after all options.")


def read_text(file: str, flag: str, data: bytes | None = None) -> str:
    try:
        data = resident_socket.read_file(file) if data is None else data
    except (OSError, AttributeError) as error:
        message = f"{file} cannot be read: {getattr(error, 'strerror', 'it is closed')}."
        raise VaultError("io", message, f"Check the path, or pass the text with {flag}.") from None
    if len(data) > limits.FILE_BYTES:
        raise VaultError(
            "too_large",
            f"{file} is over the limit of {limits.FILE_BYTES:,} bytes.",
            "Shorten it, or split it into several.",
        )
    return decode(data, file)
