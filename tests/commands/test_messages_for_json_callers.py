"""A task or a tool passes JSON keys, so every option that it is told of stands in a phrase."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

import vault_tools
from vault_tools.commands.table import COMMANDS
from vault_tools.frontends.cli.parsers import parser_for

ROOT = Path(vault_tools.__file__).parents[1]
OUR_FLAGS = set().union(*(parser_for(row).flags for row in COMMANDS.values() if "cli" in row.frontends))
FLAG = re.compile(r"--[a-z][a-z-]*")
# An option in a phrase, a quoted command, and a command that ends a line.
ALLOWED = re.compile(r"\{--[a-z-]+|`memory [^`]*`|(?:^ *|: )memory .*")
# Without a plain word a text is no message: it is a flag by itself, or part of a command line.
PLAIN_WORD = re.compile(r"(?:^|\s)[A-Za-z][a-z]+")
# How a commit was approved, which is stored and not shown; and a regular expression.
NOT_A_MESSAGE = re.compile(r"^(?:, )?with --[a-z-]+$|\(\?[:!]")
PHRASE_MAKERS = ("phrase", "sentences", "options")


class Name(NamedTuple):
    """A function, class or constant at the top of a module."""

    module: str
    name: str


class Module(NamedTuple):
    definitions: dict[str, ast.stmt]
    imports: dict[str, Name]


@cache
def read_module(dotted):
    """Return what one of our modules defines and imports, or None if there is no such module."""
    file = ROOT.joinpath(*dotted.split(".")).with_suffix(".py")
    if not file.is_file():
        return None
    tree = ast.parse(file.read_bytes())
    module = Module(definitions={}, imports={})
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            module.definitions[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                module.definitions[ast.unparse(target)] = node
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                module.imports[alias.asname or alias.name] = Name(node.module, alias.name)
    return module


def visible_nodes(node, sees_views):
    """Walk the code whose words a JSON caller can get. Only a tool is shown a result's `blocks`."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_cli_note = isinstance(node, ast.keyword) and node.arg == "cli_note"
    is_view = isinstance(node, ast.FunctionDef) and node.name == "blocks"
    if is_docstring or is_cli_note or (is_view and not sees_views):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from visible_nodes(child, sees_views)


def names_used(module_name, nodes):
    imports = read_module(module_name).imports
    for node in nodes:
        if isinstance(node, ast.Name):
            yield imports.get(node.id, Name(module_name, node.id))
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in imports:
            yield Name(".".join(imports[node.value.id]), node.attr)


def reachable_code(frontend):
    """Yield the module and the nodes of each definition that the frontend's commands use, by any route."""
    rows = [row for row in COMMANDS.values() if frontend in row.frontends]
    references = ["dispatch:dispatch", *(row.handler for row in rows)]
    if frontend == "mcp":
        references += ["dispatch:confirmation_question", *(row.question for row in rows if row.question)]
    pending = {Name(*f"vault_tools.commands.{reference}".split(":")) for reference in references}
    seen = set()
    while pending:
        current = pending.pop()
        seen.add(current)
        module = read_module(current.module)
        if module and current.name in module.definitions:
            nodes = list(visible_nodes(module.definitions[current.name], sees_views=frontend == "mcp"))
            pending |= set(names_used(current.module, nodes)) - seen
            yield current.module, nodes


def makes_phrase(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) in PHRASE_MAKERS


def has_bare_flag(text):
    if NOT_A_MESSAGE.search(text):
        return False
    rest = ALLOWED.sub("", text)
    return bool(OUR_FLAGS & set(FLAG.findall(rest)) and PLAIN_WORD.search(rest))


def faults_in(nodes):
    """Yield each node that names an option in plain text, or that turns a phrase into plain text."""
    pieces = set()
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            pieces.update(node.values)
            if has_bare_flag(
                "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
            ):
                yield node
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node not in pieces and has_bare_flag(node.value):
                yield node
        elif isinstance(node, ast.FormattedValue | ast.BinOp | ast.AugAssign):
            operands = ast.iter_child_nodes(node)
            if any(map(makes_phrase, operands)):
                yield node


@pytest.mark.parametrize("frontend", ["task", "mcp"])
def test_no_message_names_an_option_outside_a_phrase(frontend):
    code = list(reachable_code(frontend))
    assert {module for module, _ in code} >= {"vault_tools.core.validation", "vault_tools.vault.writer"}
    faults = [
        f"{module}:{node.lineno} {ast.unparse(node)}" for module, nodes in code for node in faults_in(nodes)
    ]
    assert sorted(faults) == []


@pytest.mark.parametrize(
    ("code", "is_fault"),
    [
        ('hint = "Pass --base."', True),
        ('hint = f"Pass `--base {revision}`."', True),
        ('hint = phrase("Pass {--to} or --base.")', True),
        ('hint = "Read it. " + phrase("Pass {--base}.")', True),
        ('Arg("the project; by default that of --slug")', True),
        ('Arg("the project", cli_note="by default that of --slug")', False),
        ('hint = phrase("Pass {--base:{revision}}.", revision=revision)', False),
        ('hint = f"Run `memory set {path} --base new`."', False),
        ('words = ["--base", f"--pwd {folder} --slug NAME"]', False),
    ],
)
def test_a_bare_flag_is_told_from_a_phrase_and_from_a_command(code, is_fault):
    assert bool(list(faults_in(visible_nodes(ast.parse(code), sees_views=True)))) is is_fault
