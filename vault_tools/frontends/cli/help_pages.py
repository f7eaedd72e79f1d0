"""What `memory`, `memory --help` and `memory help ...` print."""

from vault_tools.commands.table import COMMANDS, SPELLINGS
from vault_tools.errors import UsageError

EVERYDAY = {
    "search": "memory search pnpm install --here",
    "capture": "memory capture --here --premise 'The repo pins pnpm.' \\\n"
    "              --guidance 'Run pnpm install.' --why 'npm broke CI.'",
    "remember": "memory remember 'Answer briefly.' --key output:style --global",
    "read": "memory read --here",
    "review": "memory review",
    "edit": "memory edit global/small-diffs.md",
    "retire": "memory retire global/small-diffs.md --reason 'No longer true.'",
    "log search": "memory log search postgres --here",
    "handoff read": "memory handoff read --here",
    "status": "memory status",
}

COMPLETION = "Print a completion script for a shell"

_COMMANDS = [spelling for spelling, row in SPELLINGS.items() if "cli" in row.frontends]
_HELP = ("-h", "--help")


def asked_for(argv: list[str]) -> str | None:
    """The page that these arguments ask for, unless it is one command's own, which argparse prints."""
    if not argv or argv in (["help"], ["-h"], ["--help"]):
        return _everyday()
    if argv == ["--version"]:
        from importlib.metadata import version

        return f"memory {version('agent-memory-vault')}"
    if argv[0] in ("help", *_HELP) and argv[1:] == ["--all"]:
        rows = _listing([name for name in COMMANDS if name in _COMMANDS])
        levels = "R reads. A adds something that is not guidance. P needs a person."
        return f"{rows}\n{'completion':<24} {COMPLETION}\n\n{levels}"
    if argv[0] != "help" and argv[-1] not in _HELP:
        return None
    name = " ".join(argv[1:] if argv[0] == "help" else argv[:-1])
    own = ""
    if name in _COMMANDS and (name in COMMANDS or not _family(name)):
        from vault_tools.frontends.cli import arguments

        own = arguments.parser_for(SPELLINGS[name]).format_help()
    return "\n".join(filter(None, (own, _listing(_family(name))))).rstrip() or None


def unknown(argv: list[str]) -> UsageError:
    import difflib

    for length in (2, 1):
        if family := _family(prefix := " ".join(argv[:length])):
            choices = dict.fromkeys(name.removeprefix(prefix).split()[0] for name in family)
            return UsageError(
                f"`memory {prefix}` needs one of: {', '.join(choices)}.", f"See `memory help {prefix}`."
            )
    if argv[0].startswith("-"):
        return UsageError(
            f"{argv[0][:100]} comes after the command.", "For example: `memory search pnpm --here`."
        )
    typed = argv[1] if argv[0] == "help" else argv[0]
    close = difflib.get_close_matches(typed, [*_COMMANDS, "completion"], 1)
    hint = f"Did you mean `memory {close[0]}`?" if close else "`memory help --all` lists the commands."
    return UsageError(f"There is no command {typed[:100]!r}.", hint)


def _family(prefix: str) -> list[str]:
    return [name for name in COMMANDS if name.startswith(f"{prefix} ") and name in _COMMANDS]


def _listing(names: list[str]) -> str:
    return "\n".join(f"{name:<22} {COMMANDS[name].level} {COMMANDS[name].summary}" for name in names)


def _everyday() -> str:
    commands = (
        f"  {name:<13} {COMMANDS[name].summary}\n      $ {example}" for name, example in EVERYDAY.items()
    )
    return "\n".join(
        [
            "One long-term memory for all your coding agents, kept as Markdown in Git.\n",
            *commands,
            "\nThe first time in a folder, name its project: --here --slug NAME.",
            "Scripts and agents pass --pwd ABSOLUTE --slug NAME, and --json if they like.",
            "`memory help --all` lists every command, `memory COMMAND --help` its options.",
        ]
    )
