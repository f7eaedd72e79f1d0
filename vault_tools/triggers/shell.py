"""Lists the simple commands in a shell line. Quoted text, comments and heredoc bodies are not commands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from vault_tools.triggers import wrappers

# The parser's time grows with the text. A longer line is a heredoc, and its commands are at the start.
MOST_CHARS = 200_000
# How many wrappers and `bash -c` lines are followed, one inside the other.
MOST_NESTING = 8

_PARSER = Parser(Language(tree_sitter_bash.language()))
# `export A=b` and `unset A` have node types of their own.
_COMMAND_TYPES = ("command", "declaration_command", "unset_command")
_REDIRECT_TYPES = ("file_redirect", "heredoc_redirect", "herestring_redirect")


class SimpleCommand(NamedTuple):
    """A program's name, and its arguments without their quotes."""

    program: str
    arguments: list[str]


class ShellLine(NamedTuple):
    """Each command in a line, and each that stands behind a wrapper."""

    commands: list[SimpleCommand]
    # If not, `commands` is only the parser's best guess.
    parses: bool


def parse_line(line: str, nesting: int = 0) -> ShellLine:
    """Parse a shell line that stands inside `nesting` other commands."""
    root = _PARSER.parse(line[:MOST_CHARS].encode(errors="replace")).root_node
    commands: list[SimpleCommand] = []
    for node in _command_nodes(root):
        commands += _with_wrapped(_words_of(node), nesting)
    return ShellLine(commands, parses=not root.has_error)


def _command_nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in _COMMAND_TYPES:
            yield node
        if node.type != "heredoc_body":
            waiting += reversed(node.children)


def _with_wrapped(words: list[str], nesting: int) -> list[SimpleCommand]:
    if not words or nesting > MOST_NESTING:
        return []
    command = SimpleCommand(wrappers.program_name(words[0]), words[1:])
    script = wrappers.wrapped_script(command.program, command.arguments)
    if script is not None:
        return [command, *parse_line(script, nesting + 1).commands]
    inner = wrappers.wrapped_command(command.program, command.arguments)
    return [command, *_with_wrapped(inner, nesting + 1)]


def _words_of(command: Node) -> list[str]:
    """Return the program and its arguments, as the program would get them."""
    if command.type != "command":
        return [_unquoted(child) for child in command.children]
    nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    # The grammar hands the words after a redirection to it, as in `git push 2>&1 --force`.
    for redirect in _redirects_after(command):
        nodes += redirect.children_by_field_name("destination")[1:]
        nodes += redirect.children_by_field_name("argument")
    return [_unquoted(node) for node in nodes]


def _redirects_after(command: Node) -> list[Node]:
    """Return the redirections that follow a command. They hang on the list or pipeline that it ends."""
    node = command
    while node.parent and node.parent.type in ("list", "pipeline") and node.next_sibling is None:
        node = node.parent
    if node.parent is None or node.parent.type != "redirected_statement":
        return []
    return [child for child in node.parent.children if child.type in _REDIRECT_TYPES]


def _unquoted(node: Node) -> str:
    text = (node.text or b"").decode(errors="replace")
    if node.type in ("command_name", "concatenation", "variable_assignment"):
        return "".join(_unquoted(child) for child in node.children)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string":
        return text[2:-1]
    if node.type == "string":
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    if node.type == "word":
        return re.sub(r"\\(.)", r"\1", text)
    return text
