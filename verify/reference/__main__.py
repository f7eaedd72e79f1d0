"""Writes docs/commands.md from the table of commands; with --check, fails if that page is out of date."""

import argparse
import dataclasses
import sys
from collections.abc import Iterable
from pathlib import Path

from vault_tools.commands.table import COMMANDS, Command
from vault_tools.core import requests
from vault_tools.core.fields import Fields
from vault_tools.core.requests import Parameter
from vault_tools.errors import CODES
from vault_tools.frontends.cli import help_pages, parsers
from verify.reference import surface

PAGE = Path(__file__).resolve().parents[2] / "docs" / "commands.md"

INTRODUCTION = """\
# Commands

<!-- Made by `python3 verify reference`. Change the table of commands, not this page. -->

| Level | Meaning | In a coding client |
| --- | --- | --- |
| R | reads | allowed |
| A | adds something that is not guidance | allowed |
| P | changes guidance, erases, runs a program or sends data away | asks the person first |

Exit codes: 0 done (also with no hits), 1 refused or failed, 2 wrong usage, 3 stale revision.

A terminal gets tables, a pipe gets plain Markdown, and `--json` gets one line: `"ok": true` and the fields
listed below, with `warnings`, or `"ok": false` and `error: {code, message, hint}`. Results that hold stored
text add `notice`, and `omitted`: how many entries a limit left out.
Times in results are ISO 8601, in UTC. A later release may add commands, flags, fields and
[error codes](#error-codes); it removes none, and changes no type.

Text that starts with a dash goes after `--`. An id or a preference's key works wherever PATH does. `--base`
takes a whole revision, or the first 8 characters that a terminal shows. Several `--kind` or `--tag` filters,
repeated or joined by commas, select what has any of them. Where a command takes `--content` or JSON,
`--content-file FILE` reads that from a file, and `-` from standard input.
"""

# The introduction describes these once for all commands.
_COMMON_RESULT_FIELDS = ("warnings", "notice", "omitted")


def main() -> int:
    """Write or check the page, and record the released surface if asked to."""
    parser = argparse.ArgumentParser(prog="python3 verify reference", description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--release", action="store_true", help="also add the present surface to the released")
    options = parser.parse_args()
    if options.release:
        released = surface.parse(surface.RELEASED.read_text(encoding="utf-8"))
        surface.RELEASED.write_text(surface.render(released | surface.current()), encoding="utf-8")
    if not options.check:
        PAGE.write_text(render_page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != render_page():
        print(f"{PAGE} is out of date. Run `python3 verify reference`.", file=sys.stderr)
        return 1
    return 0


def render_page() -> str:
    """Return the whole reference page."""
    commands = [command for command in COMMANDS.values() if "cli" in command.frontends]
    overview = [_overview_row(command) for command in commands]
    common_options = [_common_option_row(option) for option in parsers.COMMON_OPTIONS]
    entry_fields = [_parameter_row(parameter) for parameter in requests.parameters(Fields)]
    error_codes = [[f"`{code}`", meaning] for code, meaning in CODES.items()]
    parts = [
        INTRODUCTION,
        _render_table(["Command", "Level", "Does"], overview),
        "## Options of every command\n",
        _render_table(["Argument", "Meaning"], common_options),
        "## Entry fields\n",
        _render_table(["Argument", "Meaning"], entry_fields),
        "## Error codes\n",
        _render_table(["Code", "Meaning"], error_codes),
        *map(_render_section, commands),
        f"## completion\n\n`memory completion bash|zsh|tcsh|fish|powershell`\n\n{help_pages.COMPLETION}.\n",
    ]
    return "\n".join(parts)


def _render_section(command: Command) -> str:
    """Return a command's usage, its own arguments, and notes on the rest."""
    heading = f"## {command.name}\n\n`{parsers.usage(command)}`\n"
    if command.is_hook:
        return f"{heading}\n{parsers.HOOK_INPUT}\n"

    parameters = list(requests.parameters(command.request_type()))
    notes = []
    if issubclass(command.request_type(), Fields):
        shared = {parameter.name for parameter in requests.parameters(Fields)}
        parameters = [parameter for parameter in parameters if parameter.name not in shared]
        notes.append("Also takes the [entry fields](#entry-fields).")
    if command.aliases:
        notes.append(f"Also called {_list_as_code(command.aliases)}.")
    result_fields = [field.name for field in dataclasses.fields(command.result_type())]
    own_fields = [name for name in result_fields if name not in _COMMON_RESULT_FIELDS]
    if own_fields:
        notes.append(f"JSON: {_list_as_code(own_fields)}.")

    parts = [heading]
    if parameters:
        parts.append(_render_table(["Argument", "Meaning"], list(map(_parameter_row, parameters))))
    if notes:
        parts.append(" ".join(notes) + "\n")
    return "\n".join(parts)


def _overview_row(command: Command) -> list[str]:
    anchor = command.name.replace(" ", "-")
    return [f"[`{command.name}`](#{anchor})", command.level, command.summary]


def _common_option_row(option: parsers.CommonOption) -> list[str]:
    if option.metavar:
        return [f"`{option.flag} {option.metavar}`", option.help]
    return [f"`{option.flag}`", option.help]


def _parameter_row(parameter: Parameter) -> list[str]:
    spelling = parameter.label
    if not parameter.positional and parameter.kind is not bool:
        spelling += f" {parameter.arg.metavar}"
    meaning = parameter.arg.cli_help.replace("|", "\\|")
    other_flags = [flag for flag in parameter.arg.flags if flag != parameter.label]
    if other_flags:
        meaning += f"; also as `{other_flags[0]}`"
    return [f"`{spelling}`", meaning]


def _render_table(columns: list[str], rows: list[list[str]]) -> str:
    rule = ["---" for _ in columns]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (columns, rule, *rows))


def _list_as_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    sys.exit(main())
