"""What scripts may rely on, as a set of facts. A release may add to them, and never takes one away."""

import dataclasses
import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import vault_tools
from vault_tools import errors
from vault_tools.commands.table import COMMANDS, TASKS, Command
from vault_tools.core import requests
from vault_tools.core.requests import Parameter
from vault_tools.frontends.cli import parsers
from vault_tools.frontends.hooks import running
from vault_tools.frontends.mcp import tools

RELEASED = Path(__file__).with_name("released.txt")

_HEAD = "# The released surface. `python3 verify reference --release` writes it; nothing may leave it.\n"
_COMMON_FLAGS = [option.flag for option in parsers.COMMON_OPTIONS]


class Fact(NamedTuple):
    """One thing that a script may rely on: `search` has among its `flags` `--as-of`."""

    owner: str
    aspect: str
    item: str


def current() -> set[Fact]:
    """Return the facts of the code as it is now."""
    facts = {*_python_facts(), *_shared_facts(), *_tool_facts()}
    for command in COMMANDS.values():
        facts.update(_command_facts(command))
    for task_type, command in TASKS.items():
        facts.add(Fact(command.name, "tasks", task_type))
    return facts


def broken(released: set[Fact], now: set[Fact]) -> list[Fact]:
    """Return what is gone or has changed, and what an old command needs that it did not need then."""
    old_owners = {fact.owner for fact in released}
    gone = {fact for fact in released - now if fact.aspect != "needs"}
    new_needs = {fact for fact in now - released if fact.aspect == "needs" and fact.owner in old_owners}
    return sorted(gone | new_needs)


def render(facts: set[Fact]) -> str:
    """Return the text of released.txt: a line for each owner and aspect."""
    items: dict[str, list[str]] = defaultdict(list)
    for fact in sorted(facts):
        items[f"{fact.owner}\t{fact.aspect}"].append(fact.item)
    return _HEAD + "".join(f"{start}\t{' '.join(listed)}\n" for start, listed in items.items())


def parse(text: str) -> set[Fact]:
    """Return the facts in the text of released.txt."""
    facts: set[Fact] = set()
    _, *lines = text.splitlines()
    for line in lines:
        owner, aspect, items = line.split("\t")
        facts.update(_facts(owner, aspect, items.split()))
    return facts


def fields_of(shape: Any, place: str = "") -> Iterator[tuple[str, str]]:
    """Yield each place in a result, such as `hits[].path`, with its type and any values it is held to."""
    members = get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,)
    yield place, "|".join(sorted(map(_type_name, members)))
    for member in members:
        if dataclasses.is_dataclass(member):
            for name, inner in get_type_hints(member).items():
                yield from fields_of(inner, f"{place}.{name}".lstrip("."))
        elif get_origin(member) is Literal:
            for value in get_args(member):
                yield place, repr(value)
        elif get_origin(member) is list:
            [item_type] = get_args(member)
            yield from fields_of(item_type, place + "[]")
        elif get_origin(member) is dict:
            _, value_type = get_args(member)
            yield from fields_of(value_type, place + "{}")


def _type_name(member: Any) -> str:
    if dataclasses.is_dataclass(member):
        return "object"
    origin = get_origin(member) or member
    return {Literal: "str", NoneType: "null"}.get(origin) or str(origin.__name__)


def _facts(owner: str, aspect: str, items: Iterable[str]) -> list[Fact]:
    return [Fact(owner, aspect, item) for item in items]


def _python_facts() -> Iterator[Fact]:
    yield from _facts("python", "names", vault_tools.__all__)
    methods = [name for name in vars(vault_tools.Memory) if not name.startswith("_")]
    yield from _facts("python", "methods", methods)
    for position, option in enumerate(inspect.signature(vault_tools.Memory).parameters.values()):
        if option.kind is option.KEYWORD_ONLY:
            yield Fact("python", "options", option.name)
        else:
            yield Fact("python", "options", f"{position}={option.name}")


def _shared_facts() -> Iterator[Fact]:
    """Yield the facts that belong to no one command."""
    yield from _facts("error", "codes", errors.CODES)
    for error_type in errors.VaultError.__subclasses__():
        yield Fact("error", "exits", f"{error_type.__name__}={error_type.exit_code}")
    yield from _facts("hook", "events", running.DEADLINE_SECONDS)
    yield from _facts("common", "flags", _COMMON_FLAGS)


def _tool_facts() -> Iterator[Fact]:
    for tool, command in tools.tool_commands(read_only=False).items():
        yield Fact(command.name, "tool", tool)
        for key in tools.input_schema(command, is_confined=False)["properties"]:
            yield Fact(command.name, "tool", f"{tool}.{key}")


def _command_facts(command: Command) -> Iterator[Fact]:
    name = command.name
    yield Fact(name, "level", command.level)
    # No script can tell whether the resident process ran a command.
    yield from _facts(name, "ways", set(command.frontends) - {"socket"})
    yield from _facts(name, "aliases", [alias.replace(" ", "+") for alias in command.aliases])
    for position, parameter in enumerate(requests.parameters(command.request_type())):
        yield from _facts(name, "takes", _accepted_forms(parameter, position))
        if parameter.required:
            yield Fact(name, "needs", parameter.name)
    if "cli" in command.frontends:
        yield from _facts(name, "flags", parsers.parser_for(command).flags - {"-h", "--help", *_COMMON_FLAGS})
    for place, kind in fields_of(command.result_type()):
        if place:
            yield Fact(name, "gives", f"{place}:{kind}")


def _accepted_forms(parameter: Parameter, position: int) -> Iterator[str]:
    yield f"{parameter.name}:{parameter.kind.__name__}"
    if parameter.many:
        yield f"{parameter.name}:list"
    if parameter.positional:
        yield f"{position}={parameter.name}"
    for choice in parameter.choices:
        yield f"{parameter.name}:{choice!r}"
