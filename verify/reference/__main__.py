"""Writes docs/commands.md from the table of operations; with --check, fails if that page is out of date."""

import argparse
import sys
from pathlib import Path

from vault_tools.commands.table import COMMANDS, Command
from vault_tools.core import requests
from vault_tools.core.fields import Fields
from vault_tools.core.requests import Parameter
from vault_tools.errors import CODES
from vault_tools.frontends.cli import arguments, help_pages
from verify.reference import surface

PAGE = Path(__file__).resolve().parents[2] / "docs" / "commands.md"

INTRODUCTION = """\
# Commands

<!-- Made by `python3 verify reference`. Change the table of operations, not this page. -->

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


def page() -> str:
    rows = [row for row in COMMANDS.values() if "cli" in row.frontends]
    scope = [
        f"| `{' '.join(filter(None, (flag, value)))}` | {text} |"
        for flag, value, text in arguments.SCOPE_FLAGS
    ]
    overview = [
        f"| [`{row.name}`](#{row.name.replace(' ', '-')}) | {row.level} | {row.summary} |" for row in rows
    ]
    parts = [
        INTRODUCTION,
        "| Command | Level | Does |\n| --- | --- | --- |\n" + "\n".join(overview) + "\n",
        "## Options of every command\n\n" + _table(scope),
        "## Entry fields\n\n" + _table([_row(parameter) for parameter in requests.parameters(Fields)]),
        "## Error codes\n\n" + _table([f"| `{code}` | {text} |" for code, text in CODES.items()], "Code"),
        *map(_section, rows),
        f"## completion\n\n`memory completion bash|zsh|tcsh|fish|powershell`\n\n{help_pages.COMPLETION}.\n",
    ]
    return "\n".join(parts)


def _section(operation: Command) -> str:
    usage = f"## {operation.name}\n\n`{arguments.usage(operation)}`\n"
    if operation.is_hook:
        return f"{usage}\n{arguments.HOOK_INPUT}\n"
    request = operation.request_type()
    shared = (
        {parameter.name for parameter in requests.parameters(Fields)}
        if issubclass(request, Fields)
        else set()
    )
    own = [_row(parameter) for parameter in requests.parameters(request) if parameter.name not in shared]
    fields = [
        name
        for name in operation.result_type().__dataclass_fields__
        if name not in ("warnings", "notice", "omitted")
    ]
    notes = [
        "Also takes the [entry fields](#entry-fields)." if shared else "",
        f"Also called {', '.join(f'`{alias}`' for alias in operation.aliases)}." if operation.aliases else "",
        f"JSON: {', '.join(f'`{name}`' for name in fields)}." if fields else "",
    ]
    note = " ".join(filter(None, notes))
    return "\n".join(filter(None, (usage, _table(own) if own else "", note and f"{note}\n")))


def _row(parameter: Parameter) -> str:
    value = "" if parameter.positional or parameter.kind is bool else f" {parameter.arg.metavar}"
    text = parameter.arg.help.replace("|", "\\|")
    others = parameter.arg.flags if parameter.positional else parameter.flags[1:]
    also = f"; also as `{others[0]}`" if others else ""
    return f"| `{parameter.label}{value}` | {text}{also} |"


def _table(rows: list[str], heading: str = "Argument") -> str:
    return "\n".join([f"| {heading} | Meaning |", "| --- | --- |", *rows, ""])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 verify reference", description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--release", action="store_true", help="also record the present surface as released")
    asked = parser.parse_args()
    if asked.release:
        surface.RELEASED.write_text(surface.render(surface.current()), encoding="utf-8")
    if not asked.check:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        print(f"{PAGE} is out of date. Run `python3 verify reference`.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
