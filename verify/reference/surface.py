"""What scripts may rely on, as a set of facts. A release may add to them, and never takes one away."""

import dataclasses
import inspect
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import vault_tools
from vault_tools import errors
from vault_tools.commands.table import COMMANDS, TASKS, Command
from vault_tools.core import requests
from vault_tools.frontends import hooks
from vault_tools.frontends.cli import arguments
from vault_tools.frontends.mcp import tools

RELEASED = Path(__file__).with_name("released.txt")

_HEAD = "# The released surface. `python3 verify reference --release` writes it; nothing may leave it.\n"


class Fact(NamedTuple):
    owner: str
    aspect: str
    item: str


def current() -> set[Fact]:
    facts = {
        Fact(name, aspect, item) for name, row in COMMANDS.items() for aspect, item in _of_operation(row)
    }
    facts |= {Fact(row.name, "tasks", name) for name, row in TASKS.items()}
    for name, row in tools.operations(read_only=False).items():
        taken = tools.input_schema(row, has_project=False)["properties"]
        facts |= {Fact(row.name, "tool", item) for item in (name, *(f"{name}.{key}" for key in taken))}
    methods = (name for name in vars(vault_tools.Memory) if not name.startswith("_"))
    options = enumerate(inspect.signature(vault_tools.Memory).parameters.values())
    listed: dict[tuple[str, str], Iterable[str]] = {
        ("python", "names"): vault_tools.__all__,
        ("python", "methods"): methods,
        ("python", "options"): (
            o.name if o.kind is o.KEYWORD_ONLY else f"{at}={o.name}" for at, o in options
        ),
        ("error", "codes"): errors.CODES,
        ("error", "exits"): (f"{its.__name__}={its.exit_code}" for its in errors.VaultError.__subclasses__()),
        ("hook", "events"): hooks.DEADLINE_SECONDS,
        ("common", "flags"): (flag for flag, _, _ in arguments.SCOPE_FLAGS),
    }
    return facts | {Fact(*row, item) for row, items in listed.items() for item in items}


def broken(released: set[Fact], now: set[Fact]) -> list[Fact]:
    """What is gone or has changed, and what an old command needs that it did not need then."""
    owners = {fact.owner for fact in released}
    gone = {fact for fact in released - now if fact.aspect != "needs"}
    return sorted(gone | {fact for fact in now - released if fact.aspect == "needs" and fact.owner in owners})


def render(facts: set[Fact]) -> str:
    rows = groupby(sorted(facts), key=lambda fact: fact[:2])
    return _HEAD + "".join(f"{o}\t{a}\t{' '.join(fact.item for fact in its)}\n" for (o, a), its in rows)


def parse(text: str) -> set[Fact]:
    rows = (line.split("\t") for line in text.splitlines()[1:])
    return {Fact(owner, aspect, item) for owner, aspect, items in rows for item in items.split()}


def fields_of(shape: Any, place: str = "") -> Iterator[tuple[str, str]]:
    """Each place in a result, such as `hits[].path`, with its type and any values that it is held to."""
    members = get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,)
    yield place, "|".join(sorted(map(_type_name, members)))
    for member in members:
        if dataclasses.is_dataclass(member):
            for name, inner in get_type_hints(member).items():
                yield from fields_of(inner, f"{place}.{name}".lstrip("."))
        elif get_origin(member) is Literal:
            yield from ((place, repr(value)) for value in get_args(member))
        elif get_origin(member) in (list, dict):
            yield from fields_of(get_args(member)[-1], place + ("[]" if get_origin(member) is list else "{}"))


def _type_name(member: Any) -> str:
    origin = get_origin(member) or member
    if dataclasses.is_dataclass(member):
        return "object"
    return {Literal: "str", NoneType: "null"}.get(origin) or str(origin.__name__)


def _of_operation(row: Command) -> Iterator[tuple[str, str]]:
    yield "level", row.level
    yield from (("ways", way) for way in row.frontends if way != "socket")
    yield from (("aliases", alias.replace(" ", "+")) for alias in row.aliases)
    for position, parameter in enumerate(requests.parameters(row.request_type())):
        name = parameter.name
        yield "takes", f"{name}:{parameter.kind.__name__}"
        yield from [("takes", f"{name}:list")] * parameter.many
        yield from [("takes", f"{position}={name}")] * parameter.positional
        yield from (("takes", f"{name}:{choice!r}") for choice in parameter.choices)
        yield from [("needs", name)] * parameter.required
    if "cli" in row.frontends:
        common = {"-h", "--help", *(flag for flag, _, _ in arguments.SCOPE_FLAGS)}
        yield from (("flags", flag) for flag in arguments.parser_for(row).flags - common)
    yield from (("gives", f"{place}:{kind}") for place, kind in fields_of(row.result_type()) if place)
