"""One flag, one field and one code for each idea, and a fix in every error."""

import ast
import re
import shlex
from collections import defaultdict
from pathlib import Path
from string import Formatter
from typing import NamedTuple

import pytest

import vault_tools
from vault_tools import UsageError, errors
from vault_tools.commands import table
from vault_tools.core import requests
from vault_tools.frontends.cli import arguments, help_pages
from vault_tools.frontends.cli.parsers import parser_for
from vault_tools.text.phrases import Option, SeeHelp, phrase
from verify.reference.surface import fields_of

COMMANDS = [row for row in table.COMMANDS.values() if "cli" in row.frontends]
PACKAGE = Path(vault_tools.__file__).parent
ERRORS = {kind.__name__ for kind in (errors.VaultError, *errors.VaultError.__subclasses__())}
ERRORS_WITH_A_CODE = {"VaultError", "WriteError"}
# Where one field counts what another of its name lists or describes.
COUNTED = {"candidates", "entries", "sent"}
OTHER_PROGRAMS = {"--slot-save-path", "--wait"}
VALUE = "X"


class Raised(NamedTuple):
    place: str
    kind: str
    code: str | None
    # Each wording of its message and its hint that the source shows.
    texts: list[str]


@pytest.fixture(scope="module")
def trees():
    return {file.relative_to(PACKAGE): ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py")}


@pytest.fixture(scope="module")
def source(trees):
    return [(name, node) for name, tree in trees.items() for node in ast.walk(tree)]


@pytest.fixture(scope="module")
def raised(trees):
    return [error for name, tree in trees.items() for error in errors_in(name, tree)]


@pytest.fixture(scope="module")
def known_flags():
    return OTHER_PROGRAMS.union(*(parser_for(row).flags for row in COMMANDS))


def called_name(node):
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", None) or getattr(node.func, "attr", None)
    return None


def text_of(node):
    """Return what a literal, an f-string or a phrase says, with VALUE for what is filled in."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(text_of(part) or VALUE for part in node.values)
    if called_name(node) == "SeeHelp":
        return str(SeeHelp(text_of(node.args[0]) or VALUE))
    if called_name(node) == "sentences":
        return " ".join(text_of(sentence) or VALUE for sentence in node.args)
    if called_name(node) == "phrase" and (template := text_of(node.args[0])):
        return "".join(literal + filled_in(name) for literal, name, _, _ in Formatter().parse(template))
    return None


def filled_in(name):
    if name is None:
        return ""
    return name if name.startswith("--") else VALUE


def assignments_in(nodes):
    assigned = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            assigned[node.targets[0].id].append(node.value)
    return assigned


def errors_in(file, tree):
    """Yield each error that a module makes, following a message or a hint back to its variable."""
    constants = assignments_in(tree.body)
    for definition in tree.body:
        assigned = constants | assignments_in(ast.walk(definition))
        for node in ast.walk(definition):
            if called_name(node) not in ERRORS:
                continue
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            code = text_of(given.pop(0)) if called_name(node) in ERRORS_WITH_A_CODE else None
            wordings = []
            for argument in given[:2]:
                wordings += assigned.get(argument.id, []) if isinstance(argument, ast.Name) else [argument]
            texts = [text for text in map(text_of, wordings) if text is not None]
            yield Raised(f"{file}:{node.lineno}", called_name(node), code, texts)


def fault_in(command):
    """Return why `memory COMMAND` would not be understood. A mere mention may leave out what is needed."""
    words = [word.partition("|")[0] for word in shlex.split(command) if word not in ("...", "COMMAND")]
    if not words or words[0] in (VALUE, "help", "--help", "completion"):
        return None
    if words[:2] in (["hook", "EVENT"], ["hook", "NAME"]):
        return None
    row, rest = arguments.find_command(words)
    if row is None:
        return "no such command"
    if rest and all(word.startswith("--") for word in rest):
        return set(rest) - parser_for(row).flags or None
    try:
        arguments.parse(row, rest)
    except UsageError as error:
        return error.message
    return None


def test_a_flag_has_one_name_type_and_metavar():
    shapes = defaultdict(set)
    spellings = defaultdict(set)
    for parameter in (p for row in COMMANDS for p in requests.parameters(row.request_type())):
        if not parameter.positional or parameter.arg.flags:
            spellings[parameter.name].add(parameter.flags)
            for flag in parameter.flags:
                shapes[flag].add((parameter.name, parameter.kind, parameter.arg.metavar, parameter.choices))
    assert {key: found for key, found in (shapes | spellings).items() if len(found) > 1} == {}


def test_a_field_has_one_type_in_every_request_and_in_every_result():
    taken = defaultdict(set)
    given = defaultdict(set)
    for row in table.COMMANDS.values():
        for parameter in requests.parameters(row.request_type()):
            taken[parameter.name].add(parameter.kind)
        for place, kind in fields_of(row.result_type()):
            if place[-1:].isalpha() and not kind.startswith("'"):
                given[place.rpartition(".")[2]] |= set(kind.split("|")) - {"null"}
    assert {name for name, kinds in taken.items() if len(kinds) > 1} == set()
    assert {name for name, kinds in given.items() if len(kinds) > 1} == COUNTED


def test_text_from_a_file_can_also_be_given_directly():
    rows = [row for row in COMMANDS if "--content-file" in parser_for(row).flags]
    assert rows
    for row in rows:
        assert list(arguments.parse(row, ["--content", "[]"])[0].values()) == ["[]"], row.name


def test_help_fits_in_80_columns():
    asked = [[], ["help", "--all"], *(["help", *row.name.split()] for row in COMMANDS)]
    lines = [line for words in asked for line in help_pages.requested_page(words).splitlines()]
    assert [line for line in lines if len(line) > 80] == []


def test_the_codes_in_use_are_those_that_are_listed(raised):
    used = {error.code for error in raised if error.code}
    classes = errors.UsageError("", ""), errors.NotFoundError("", ""), errors.StaleError("", "", "")
    assert not used & {error.code for error in classes}, "raise the class that has this code"
    assert used | {error.code for error in classes} == set(errors.CODES)


def test_every_message_and_hint_ends_as_a_sentence_and_names_only_real_flags(raised, known_flags):
    for error in raised:
        assert all(text.rstrip(")").endswith((".", "?", VALUE)) for text in error.texts), error
        assert set(re.findall(r"--[a-z][a-z-]+", " ".join(error.texts))) <= known_flags, error


def test_the_checks_see_inside_variables_and_phrases():
    module = """
def refuse(path):
    hint = sentences("Read it.", phrase("Pass {--base:{now}}", now=1), SeeHelp("set"))
    raise UsageError(phrase("{path} needs {--to}.", path=path), hint)
"""
    [error] = errors_in("x.py", ast.parse(module))
    assert error.texts == ["X needs --to.", "Read it. Pass --base See `memory set --help`."]


def test_every_phrase_has_its_values_and_names_only_real_flags(source, known_flags):
    calls = [(name, node) for name, node in source if called_name(node) == "phrase"]
    assert calls
    for name, node in calls:
        template = node.args[0]
        assert not isinstance(template, ast.JoinedStr), f"{name}:{node.lineno}: pass the values by keyword"
        keywords = [keyword.arg for keyword in node.keywords]
        if isinstance(template, ast.Constant) and None not in keywords:
            [parts] = phrase(template.value, **dict.fromkeys(keywords, VALUE)).sentences
            assert {part.flag for part in parts if isinstance(part, Option)} <= known_flags, name


def test_every_command_that_a_message_quotes_is_understood(source):
    quoted = {
        command: f"{name}:{node.lineno}"
        for name, node in source
        for command in re.findall(r"`memory ([^`]+)`", text_of(node) or "")
    }
    assert len(quoted) > 50
    faults = {f"{place} {command}": fault_in(command) for command, place in quoted.items()}
    assert {where: fault for where, fault in faults.items() if fault} == {}
    assert all(map(fault_in, ["serach x", "log", "sync --force", "forget --resume X --now", "status now"]))


@pytest.mark.parametrize(
    ("typed", "code", "fix"),
    [
        ("search x --limt 3", "usage", "Did you mean --limit?"),
        ("search x --limit many", "usage", "`memory search --help`"),
        ("review acept x", "usage", "`memory help review`"),
        ("retire style", "usage", "--reason: why"),
        ("set style --text New.", "usage", "`memory read`"),
        ("set style --text New. --base 12345678", "stale", "--base "),
        ("rollback style 9", "not_found", "`memory history projects/shop/preferences/style.md`"),
        ("review accept nothing", "not_found", "`memory inbox`"),
        ("status --workspace work", "not_found", "`memory workspace add work --under FOLDER`"),
        ("save ../x.md --base new --content x --reason r", "bad_path", "`memory index`"),
        ("remember AKIAIOSFODNN7QWERTYU", "secret", "--confidentiality restricted"),
        ("config set model missing", "unavailable", "`memory model fetch missing`"),
        ("sync", "unavailable", "`memory sync --remote URL`"),
        ("reflect apply chat --answer no", "not_found", "`memory checkpoint`"),
        ("observe {}", "bad_input", '"source"'),
    ],
)
def test_a_common_mistake_is_told_its_fix(cli, memory, typed, code, fix):
    memory.remember("Brief.", key="style")
    error = cli(*typed.split(), "--json").json["error"]
    assert error["code"] == code, error
    assert fix in error["hint"], error
    assert not any(map(fault_in, re.findall(r"`memory ([^`]+)`", error["hint"])))


def test_the_command_that_ends_a_pause_works_as_it_is_printed(cli, memory):
    memory.remember("A fact.")
    memory.project_pause()
    hint = cli("propose", "--text", "An idea.", "--json").json["error"]["hint"]
    assert cli(*re.findall(r"`memory ([^`]+)`", hint)[0].split(), scoped=False).code == 0
    assert memory.propose(text="An idea.").status == "candidate"
