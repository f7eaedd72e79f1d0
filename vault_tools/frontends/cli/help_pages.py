"""What `memory`, `memory --help` and `memory help ...` print."""

from vault_tools.commands.table import COMMANDS, SPELLINGS
from vault_tools.errors import ECHOED_CHARS, UsageError
from vault_tools.frontends import other_tools

# The commands on the first page, each with an example.
EVERYDAY = {
    "search": "memory search pnpm install",
    "capture": "memory capture --premise 'The repo pins pnpm.' \\\n"
    "              --guidance 'Run pnpm install.' --why 'npm broke CI.'",
    "remember": "memory remember 'Answer briefly.' --key output:style --global",
    "read": "memory read",
    "review": "memory review",
    "edit": "memory edit global/small-diffs.md",
    "retire": "memory retire global/small-diffs.md --reason 'No longer true.'",
    "log search": "memory log search postgres",
    "handoff read": "memory handoff read",
    "status": "memory status",
}

COMPLETION = "Print a completion script for a shell"
CLI_SPELLINGS = [spelling for spelling, command in SPELLINGS.items() if "cli" in command.frontends]

_HELP_FLAGS = ("-h", "--help")
_HELP_WORDS = ("help", *_HELP_FLAGS)
# The widths of the longest names in each list.
_NAME_WIDTH = 22
_EVERYDAY_NAME_WIDTH = 13


def requested_page(argv: list[str]) -> str | None:
    """Return the page that these arguments ask for, if they ask for nothing else."""
    if not argv or (len(argv) == 1 and argv[0] in _HELP_WORDS):
        return _everyday_page()
    if argv == ["--version"]:
        from importlib.metadata import version

        return f"memory {version('agent-memory-vault')}"
    if argv[0] in _HELP_WORDS and argv[1:] == ["--all"]:
        return _all_commands_page()
    if argv[0] == "help":
        return _command_page(" ".join(other_tools.translate_command_line(argv[1:])))
    if argv[-1] in _HELP_FLAGS:
        return _command_page(" ".join(argv[:-1]))
    return None


def unknown_command_error(argv: list[str]) -> UsageError:
    """Return the error for arguments that name no command, with the nearest one in its hint."""
    import difflib

    for prefix in (" ".join(argv[:2]), argv[0]):
        family = _family(prefix)
        if family:
            choices = dict.fromkeys(name.removeprefix(prefix).split()[0] for name in family)
            message = f"`memory {prefix}` needs one of: {', '.join(choices)}."
            return UsageError(message, f"See `memory help {prefix}`.")
    if argv[0].startswith("-"):
        message = f"{argv[0][:ECHOED_CHARS]} comes after the command."
        return UsageError(message, "For example: `memory search pnpm --here`.")

    typed = argv[1] if argv[0] == "help" else argv[0]
    close = difflib.get_close_matches(typed, [*CLI_SPELLINGS, "completion"], n=1)
    hint = f"Did you mean `memory {close[0]}`?" if close else "`memory help --all` lists the commands."
    return UsageError(f"There is no command {typed[:ECHOED_CHARS]!r}.", hint)


def _everyday_page() -> str:
    lines = ["One long-term memory for all your coding agents, kept as Markdown in Git.", ""]
    for name, example in EVERYDAY.items():
        lines.append(f"  {name:<{_EVERYDAY_NAME_WIDTH}} {COMMANDS[name].summary}")
        lines.append(f"      $ {example}")
    lines += [
        "",
        "The first time in a folder, name its project: --here --slug NAME.",
        "At a terminal, an entry's file name or title will do for its path.",
        "Scripts and agents pass --pwd ABSOLUTE --slug NAME, and --json if they like.",
        "`memory help --all` lists every command, `memory COMMAND --help` its options.",
    ]
    return "\n".join(lines)


def _all_commands_page() -> str:
    lines = [_summary_line(name) for name in COMMANDS if name in CLI_SPELLINGS]
    lines += [
        f"{'completion':<{_NAME_WIDTH}}   {COMPLETION}",
        "",
        "R reads. A adds something that is not guidance. P needs a person.",
    ]
    return "\n".join(lines)


def _command_page(name: str) -> str | None:
    """Return the options of the command `name`, then the commands below it. None if there are neither."""
    family = _family(name)
    lines = [_summary_line(member) for member in family]
    # `config` stands for `config get`, but whoever asks for its help wants the whole family.
    is_family_alias = family and name not in COMMANDS
    if name in CLI_SPELLINGS and not is_family_alias:
        from vault_tools.frontends.cli.parsers import parser_for

        lines.insert(0, parser_for(SPELLINGS[name]).format_help())
    return "\n".join(lines).rstrip() or None


def _family(prefix: str) -> list[str]:
    """Return the commands whose first words are `prefix`."""
    return [name for name in COMMANDS if name.startswith(f"{prefix} ") and name in CLI_SPELLINGS]


def _summary_line(name: str) -> str:
    command = COMMANDS[name]
    return f"{name:<{_NAME_WIDTH}} {command.level} {command.summary}"
