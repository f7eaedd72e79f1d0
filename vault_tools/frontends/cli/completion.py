"""`memory completion SHELL` prints a completion script, made from the table of operations."""

import argparse
from typing import Any

import shtab

from vault_tools.commands.table import SPELLINGS
from vault_tools.errors import UsageError
from vault_tools.frontends.cli import arguments, help_pages


def main(argv: list[str]) -> int:
    if argv in (["-h"], ["--help"]):
        print(f"usage: memory completion {'|'.join(shtab.SUPPORTED_SHELLS)}\n\n{help_pages.COMPLETION}.")
    elif len(argv) == 1 and argv[0] in shtab.SUPPORTED_SHELLS:
        print(shtab.complete(_tree(), argv[0]))
    else:
        raise UsageError(
            "`completion` needs the name of a shell.",
            f"Run `memory completion bash`, or name one of {', '.join(shtab.SUPPORTED_SHELLS)}.",
        )
    return 0


def _tree() -> argparse.ArgumentParser:
    """The commands as nested parsers, which is the form that shtab reads."""
    parsers = {"": argparse.ArgumentParser(prog="memory")}
    families: dict[str, Any] = {}
    for spelling, operation in SPELLINGS.items():
        words = spelling.split() if "cli" in operation.frontends else []
        for count, word in enumerate(words):
            parent, name = " ".join(words[:count]), " ".join(words[: count + 1])
            if name in parsers:
                continue
            if parent not in families:
                families[parent] = parsers[parent].add_subparsers()
            own = SPELLINGS.get(name)
            parsers[name] = families[parent].add_parser(
                word,
                help=own.summary if own else f"The {name} commands",
                parents=[arguments.parser_for(own)] if own else [],
                add_help=False,
            )
    return parsers[""]
