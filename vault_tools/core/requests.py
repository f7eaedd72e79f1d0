"""How a request describes its fields, and the fields that many requests share."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from vault_tools.vault import limits

R = TypeVar("R", covariant=True)

# A field that takes one text or several.
Texts = str | Sequence[str]

# The name of the field by which any request reaches beyond its project.
ALL_PROJECTS = "all"
REPEATABLE = "may be repeated"

CONVERSATION_ID_CHARS = 500
# The longest path that Linux takes.
PATH_CHARS = 4096


class Request(Generic[R]):
    """A request whose result is an `R`. A field that may be passed by position is positional in the CLI."""


class Arg(NamedTuple):
    """A field's help text, spelling and marks. Pass what follows `metavar` by keyword."""

    help: str
    metavar: str = "TEXT"
    # Its options, where the one made from its name will not do.
    flags: tuple[str, ...] = ()
    limit: int = limits.ENTRY_CHARS
    # More help, which is true of the command line alone.
    cli_note: str = ""
    # Text that is worth keeping when the write fails.
    is_prose: bool = False
    # Text to its handler, which a caller may give as a list or an object.
    is_json: bool = False
    # A switch that also has a `--no-` form.
    is_negatable: bool = False
    # No MCP tool takes it, since a model may not vouch for a secret or say who it is.
    is_withheld: bool = False
    # A premise check. No MCP tool takes one that runs a command.
    is_check: bool = False

    @property
    def cli_help(self) -> str:
        """Its help on the command line."""
        return f"{self.help}; {self.cli_note}" if self.cli_note else self.help


class Parameter(NamedTuple):
    """One field of a request, as the frontends see it."""

    name: str
    arg: Arg
    kind: type
    many: bool
    choices: tuple[str, ...]
    positional: bool
    required: bool
    default: object

    @property
    def key(self) -> str:
        """Its name in JSON, where `global` is no reserved word."""
        return self.name.rstrip("_")

    @property
    def flags(self) -> tuple[str, ...]:
        """Its options on the command line."""
        return self.arg.flags or ("--" + self.key.replace("_", "-"),)

    @property
    def label(self) -> str:
        """What the command line's help and messages call it."""
        return self.arg.metavar if self.positional else self.flags[0]


Conversation = Annotated[str, Arg("the conversation's id", "ID", limit=CONVERSATION_ID_CHARS)]
Entry = Annotated[str, Arg("an entry's path or id, or a preference's key", "PATH", limit=PATH_CHARS)]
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
AllowSecret = Annotated[bool, Arg("write it although it looks like a secret", is_withheld=True)]
Kinds = Annotated[Texts, Arg("only this kind", "KIND", flags=("--kind",), cli_note=REPEATABLE)]
Tags = Annotated[Texts, Arg("only with this tag", "TAG", flags=("--tag", "--tags"), cli_note=REPEATABLE)]


@cache
def parameters(request_type: Any) -> tuple[Parameter, ...]:
    """Return a request's positional fields in order, then its own options, then those that it inherits."""
    own_names = vars(request_type).get("__annotations__", {})
    fields = dataclasses.fields(request_type)
    positional = [field for field in fields if not field.kw_only]
    own = [field for field in fields if field.kw_only and field.name in own_names]
    inherited = [field for field in fields if field.kw_only and field.name not in own_names]
    return tuple(_describe_field(field) for field in (*positional, *own, *inherited))


def texts(value: Texts | None) -> list[str]:
    """Return the value of a `Texts` field as a list."""
    if isinstance(value, str):
        return [value]
    return list(value or ())


def words(value: Texts | None) -> list[str]:
    """Return the kinds or tags in a field, whether its flag was repeated or they were joined by commas."""
    return [word.strip() for typed in texts(value) for word in typed.split(",") if word.strip()]


def has_any_tag(wanted: Texts, tags: Iterable[str]) -> bool:
    """Return whether `tags` pass the filter `wanted`. An empty filter passes everything."""
    asked = {tag.lstrip("#").casefold() for tag in words(wanted)}
    return not asked or any(tag.casefold() in asked for tag in tags)


def _describe_field(field: dataclasses.Field[Any]) -> Parameter:
    """Read a field of the form `Annotated[TYPE, Arg(...)]`. The first type of a union is its kind."""
    annotation, arg = get_args(field.type)
    is_union = get_origin(annotation) in (Union, UnionType)
    members = get_args(annotation) if is_union else (annotation,)

    kind = members[0]
    choices: tuple[str, ...] = ()
    if get_origin(kind) is Literal:
        choices = get_args(kind)
        kind = str
    required = field.default is dataclasses.MISSING
    return Parameter(
        name=field.name,
        arg=arg,
        kind=kind,
        many=Sequence[str] in members,
        choices=choices,
        positional=not field.kw_only,
        required=required,
        default=None if required else field.default,
    )
