"""Makes a command's argparse parser and help page from the fields of its request."""

import argparse
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, NoReturn

from vault_tools.commands.table import Command
from vault_tools.core import requests
from vault_tools.core.requests import Parameter
from vault_tools.errors import UsageError


class CommonOption(NamedTuple):
    """An option of every command. One without a metavar is a switch."""

    flag: str
    metavar: str | None
    help: str


COMMON_OPTIONS = (
    CommonOption("--pwd", "FOLDER", "the absolute path of the folder you work in"),
    CommonOption("--slug", "NAME", "the project"),
    CommonOption("--here", None, "use the current folder, and the project it is bound to"),
    CommonOption("--workspace", "NAME", "the workspace, where no folder decides it"),
    CommonOption("--no-llm", None, "call no language model"),
    CommonOption("--json", None, "print one line of JSON"),
)
HOOK_INPUT = (
    "It reads a client's JSON on standard input, prints JSON for the client or nothing, and always exits 0. "
    "It answers in Claude Code's form, unless the JSON or `--client NAME` shows another client."
)
# Where `--all` goes for a command that has no use for it, and accepts it all the same.
UNUSED_ALL = "unused_all"

_PAGE_WIDTH = 80
_HELP_COLUMN = 26
_USAGE_INDENT = " " * len("usage:   ")


class Parser(argparse.ArgumentParser):
    """Parses a command's options. Its positional words are handed out by `arguments.parse`."""

    def __init__(self, command: Command) -> None:
        description = f"{command.summary}."
        if command.is_hook:
            description += f" {HOOK_INPUT}"
        super().__init__(
            prog=f"memory {command.name}",
            usage=usage(command),
            description=description,
            formatter_class=_make_formatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
            add_help=False,
        )
        self.flags: set[str] = set()
        self.value_flags: set[str] = set()
        self.positional: Sequence[Parameter] = ()

    def note_flags(self, action: argparse.Action) -> None:
        """Note the flags of an option that was added."""
        self.flags.update(action.option_strings)
        if action.nargs != 0:
            self.value_flags.update(action.option_strings)

    def add_option(self, *flags: str, **settings: Any) -> None:
        """Add an option, and note its flags."""
        self.note_flags(self.add_argument(*flags, **settings))

    def format_help(self) -> str:
        """Return the help page, which also describes the positional words."""
        import textwrap

        usage_lines = textwrap.wrap(self.usage or "", _PAGE_WIDTH - len("usage: "), break_on_hyphens=False)
        page = argparse.ArgumentParser(
            prog=self.prog,
            usage=f"\n{_USAGE_INDENT}".join(usage_lines),
            description=self.description,
            parents=[self],
            formatter_class=self.formatter_class,
            add_help=False,
        )
        for parameter in self.positional:
            page.add_argument(parameter.label, help=parameter.arg.cli_help)
        return page.format_help()

    def error(self, message: str) -> NoReturn:
        """Raise argparse's complaint as a UsageError."""
        raise UsageError(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


@cache
def parser_for(command: Command) -> Parser:
    """Return a command's parser."""
    parser = Parser(command)
    parser.add_option("-h", "--help", action="help", help="show this help message and exit")
    if command.is_hook:
        return parser

    parameters = requests.parameters(command.request_type())
    parser.positional = [parameter for parameter in parameters if parameter.positional]
    content = content_parameter(command)
    for parameter in parameters:
        _add_field_option(parser, parameter)
        if parameter is content:
            _add_content_options(parser, parameter)
    has_all = any(parameter.name == requests.ALL_PROJECTS for parameter in parameters)
    _add_common_options(parser, has_all)
    return parser


def content_parameter(command: Command) -> Parameter | None:
    """Return the field that --content and --content-file fill."""
    for parameter in requests.parameters(command.request_type()):
        if "--content" in parameter.flags or parameter.arg.is_json:
            return parameter
    return None


def usage(command: Command) -> str:
    """Return a command's usage line: its positional words and the options that it needs."""
    words = [f"memory {command.name}"]
    for parameter in requests.parameters(command.request_type()):
        if parameter.positional:
            word = f"{parameter.label}..." if parameter.many else parameter.label
            words.append(word if parameter.required else f"[{word}]")
        elif parameter.required:
            words.append(f"{parameter.label} {parameter.arg.metavar}")
    words.append("< JSON" if command.is_hook else "[options]")
    return " ".join(words)


def _make_formatter(prog: str) -> argparse.HelpFormatter:
    """Return a formatter of fixed width. The default one imports shutil, even when no help is shown."""
    return argparse.HelpFormatter(prog, max_help_position=_HELP_COLUMN, width=_PAGE_WIDTH)


def _add_field_option(parser: Parser, parameter: Parameter) -> None:
    """Add a field's option. A positional field has one only if its `Arg` names flags."""
    if not parameter.positional:
        meaning = parameter.arg.cli_help
    elif parameter.arg.flags:
        meaning = f"the same as {parameter.label}"
    else:
        return
    parser.add_option(*parameter.flags, dest=parameter.name, help=meaning, **_value_settings(parameter))


def _value_settings(parameter: Parameter) -> dict[str, Any]:
    """Return the arguments of `add_argument` that say what value a field's option takes."""
    if parameter.arg.is_negatable:
        return {"action": argparse.BooleanOptionalAction}
    if parameter.kind is bool:
        return {"action": "store_true"}
    convert: Callable[[str], object] = _to_number if parameter.kind is int else str
    action = "append" if parameter.many else "store"
    return {"action": action, "metavar": parameter.arg.metavar, "type": convert}


def _to_number(typed: str) -> int | str:
    """Return digits as a number. Anything else is left for the request's own check to refuse."""
    return int(typed) if typed.isdecimal() else typed


def _add_content_options(parser: Parser, parameter: Parameter) -> None:
    if parameter.arg.is_json:
        meaning = f"the same as {parameter.label}"
        parser.add_option("--content", dest=parameter.name, metavar="TEXT", help=meaning)
    parser.add_option("--content-file", metavar="FILE", help="a file with the text; - is standard input")


def _add_common_options(parser: Parser, has_all: bool) -> None:
    group = parser.add_argument_group("every command")
    for option in COMMON_OPTIONS:
        if option.metavar:
            parser.note_flags(group.add_argument(option.flag, metavar=option.metavar, help=option.help))
        else:
            parser.note_flags(group.add_argument(option.flag, action="store_true", help=option.help))
    if not has_all:
        unused = group.add_argument("--all", dest=UNUSED_ALL, action="store_true", help=argparse.SUPPRESS)
        parser.note_flags(unused)
