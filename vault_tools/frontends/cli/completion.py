"""`memory completion SHELL`: print a completion script, made from the table of commands."""

import argparse

import shtab

from vault_tools.commands.table import SPELLINGS
from vault_tools.errors import UsageError
from vault_tools.frontends.cli import help_pages
from vault_tools.frontends.cli.parsers import parser_for


def main(argv: list[str]) -> int:
    """Print the script for the shell that `argv` names, or this command's help."""
    shells = shtab.SUPPORTED_SHELLS
    if argv in (["-h"], ["--help"]):
        print(f"usage: memory completion {'|'.join(shells)}\n\n{help_pages.COMPLETION}.")
    elif len(argv) == 1 and argv[0] in shells:
        root = argparse.ArgumentParser(prog="memory")
        _add_subcommands(root, prefix=[])
        print(shtab.complete(root, argv[0]))
    else:
        hint = f"Run `memory completion bash`, or name one of {', '.join(shells)}."
        raise UsageError("`completion` needs the name of a shell.", hint)
    return 0


def _add_subcommands(parser: argparse.ArgumentParser, prefix: list[str]) -> None:
    """Nest under `parser` the commands that start with `prefix`, which is the form that shtab reads."""
    next_words = _words_after(prefix)
    if not next_words:
        return
    subparsers = parser.add_subparsers()
    for word in next_words:
        name = " ".join([*prefix, word])
        if name in SPELLINGS:
            command = SPELLINGS[name]
            options = parser_for(command)
            child = subparsers.add_parser(word, help=command.summary, parents=[options], add_help=False)
        else:
            child = subparsers.add_parser(word, help=f"The {name} commands", add_help=False)
        _add_subcommands(child, [*prefix, word])


def _words_after(prefix: list[str]) -> list[str]:
    """Return each word that can follow `prefix` in a command's name."""
    depth = len(prefix)
    names = [spelling.split() for spelling in help_pages.CLI_SPELLINGS]
    following = [words[depth] for words in names if len(words) > depth and words[:depth] == prefix]
    return list(dict.fromkeys(following))
