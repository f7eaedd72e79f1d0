"""How a request describes its fields, and the one place where their values are checked."""

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from vault_tools.errors import UsageError
from vault_tools.text.decoding import well_formed
from vault_tools.vault import limits

R = TypeVar("R", covariant=True)

# The ways whose fields are JSON keys, and where each describes them.
SCHEMAS = {"task": "See `memory task --schema`.", "mcp": "See the tool's input schema."}


Texts = str | Sequence[str]


class Arg(NamedTuple):
    """A field's help text and spelling. A field that may be passed by position is positional in the CLI.

    Pass the marks by keyword.
    """

    help: str
    metavar: str = "TEXT"
    flags: tuple[str, ...] = ()
    limit: int = limits.ENTRY_CHARS
    # Text that is worth keeping when the write fails.
    is_prose: bool = False
    # Text to its handler, which a caller may give as a list or an object.
    is_json: bool = False
    # A switch that also has a `--no-` form.
    is_negatable: bool = False


class Request(Generic[R]):
    """A request whose result is an `R`."""


class Parameter(NamedTuple):
    name: str
    arg: Arg
    kind: type
    many: bool
    choices: tuple[str, ...]
    positional: bool
    required: bool
    is_json: bool

    @property
    def flags(self) -> tuple[str, ...]:
        return self.arg.flags or ("--" + self.name.rstrip("_").replace("_", "-"),)

    @property
    def key(self) -> str:
        """Its name in JSON, where `global` is no reserved word."""
        return self.name.rstrip("_")

    @property
    def label(self) -> str:
        return self.arg.metavar if self.positional else self.flags[0]


Conversation = Annotated[str, Arg("the conversation's id", "ID", limit=500)]
Entry = Annotated[str, Arg("an entry's path or id, or a preference's key", "PATH", limit=4096)]
SectionName = Annotated[str | None, Arg("one section of a long or many-lesson file", "NAME")]
Base = Annotated[str | None, Arg("the revision you last read, or `new`; optional at a terminal", "REVISION")]
OptionalBase = Annotated[str | None, Arg("only if it still has this revision", "REVISION")]
Reason = Annotated[str, Arg("why; it goes into the commit")]
Content = Annotated[str, Arg("the whole text", limit=limits.FILE_BYTES, is_prose=True)]
NewText = Annotated[
    str | None, Arg("the new text; without it, your editor opens", limit=limits.FILE_BYTES, is_prose=True)
]
Limit = Annotated[int, Arg("how many entries at most", "N")]
AllProjects = Annotated[bool, Arg("look in every project of the workspace")]
AsOf = Annotated[str | None, Arg("judge validity at this time, not now", "TIME")]
Budget = Annotated[int, Arg("how many characters to return at most", "CHARS")]
AllowSecret = Annotated[bool, Arg("write it although it looks like a secret")]
Kinds = Annotated[Texts, Arg("only this kind; may be repeated", "KIND", ("--kind",))]
Tags = Annotated[Texts, Arg("only with this tag; may be repeated", "TAG", ("--tag", "--tags"))]


@cache
def parameters(request_type: Any) -> tuple[Parameter, ...]:
    """Positional fields in their order, then the request's own options, then those that it inherits."""
    found = []
    own = vars(request_type).get("__annotations__", {})
    for field in sorted(
        dataclasses.fields(request_type), key=lambda f: (f.kw_only, f.kw_only and f.name not in own)
    ):
        annotation, arg = get_args(field.type)
        members = (
            get_args(annotation) if get_origin(annotation) in (Union, type(int | str)) else (annotation,)
        )
        choices = get_args(members[0]) if get_origin(members[0]) is Literal else ()
        kind, many = str if choices else members[0], Sequence[str] in members
        required = field.default is dataclasses.MISSING
        is_json = arg.is_json or arg.metavar == "JSON"
        found.append(Parameter(field.name, arg, kind, many, choices, not field.kw_only, required, is_json))
    return tuple(found)


def build(name: str, request_type: Any, values: Mapping[str, object], way: str = "cli") -> Any:
    """The request of the operation `name`. A value of None counts as left out."""
    known = {parameter.name: parameter for parameter in parameters(request_type)}
    hint = SCHEMAS.get(way) or f"See `memory {name} --help`."
    if way in SCHEMAS:
        known = {
            p.key: p._replace(positional=True, arg=p.arg._replace(metavar=p.key)) for p in known.values()
        }
    if unknown := [key for key in values if key not in known]:
        raise UsageError(f"`{name}` takes no {unknown[0]!r}.", f"It takes: {', '.join(known) or 'nothing'}.")
    given = {known[key].name: _checked(known[key], v, hint) for key, v in values.items() if v is not None}
    blank = [p for p in known.values() if p.required and not "".join(texts(given.get(p.name, ""))).strip()]
    if blank:
        meanings = " ".join(f"{p.label}: {p.arg.help}." for p in blank)
        raise UsageError(f"`{name}` needs {', '.join(p.label for p in blank)}.", f"{meanings} {hint}")
    return request_type(**given)


def texts(value: Texts | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def words(value: Texts | None) -> list[str]:
    """Kinds and tags, whether the flag was repeated or they were joined by commas."""
    return [word.strip() for typed in texts(value) for word in typed.split(",") if word.strip()]


def has_any_tag(wanted: Texts, tags: Iterable[str]) -> bool:
    asked = {tag.lstrip("#").casefold() for tag in words(wanted)}
    return not asked or not asked.isdisjoint(map(str.casefold, tags))


def _checked(parameter: Parameter, value: object, hint: str) -> Any:
    label = parameter.label
    if parameter.kind is not str:
        if type(value) is not parameter.kind or (type(value) is int and value < 1):
            wanted = "true or false" if parameter.kind is bool else "a whole number above 0"
            raise UsageError(f"{label} must be {wanted}.", hint)
        return value
    if parameter.is_json and isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    listed = value if parameter.many and isinstance(value, list | tuple | set | frozenset) else [value]
    items = [_text(item, label, hint) for item in listed]
    limits.require_within(label, sum(map(len, items)), parameter.arg.limit)
    if parameter.choices:
        items = [item.lower() for item in items]
        if items[0] not in parameter.choices:
            raise UsageError(f"{label} must be one of {', '.join(parameter.choices)}.", hint)
    return items if parameter.many else items[0]


def _text(value: object, label: str, hint: str) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif hasattr(value, "isoformat"):
        value = value.isoformat()
    elif type(value) in (int, float):
        value = str(value)
    if not isinstance(value, str):
        raise UsageError(f"{label} must be text, not {type(value).__name__}.", hint)
    if "\0" in value:
        raise UsageError(f"{label} has a NUL character in it.", "Remove it: the vault holds only text.")
    return well_formed(value)
