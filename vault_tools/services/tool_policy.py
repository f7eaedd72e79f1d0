"""What a model may pass to an MCP tool. `dispatch` enforces it, and the tools' schemas describe it."""

from collections.abc import Mapping
from typing import Any, Protocol

from vault_tools.core import requests
from vault_tools.core.caller import Scope
from vault_tools.core.requests import Parameter
from vault_tools.errors import ECHOED_CHARS, UsageError
from vault_tools.guards.premises.syntax import looks_like_command
from vault_tools.services import lookup
from vault_tools.vault import layout, paths

# The key by which a call that is not confined names its project.
SLUG_KEY = "slug"


class Row(Protocol):
    """The columns of the table of commands that limit a tool."""

    @property
    def withheld(self) -> tuple[str, ...]: ...
    @property
    def unscoped_paths(self) -> str | None: ...
    def request_type(self) -> Any: ...


def offered_parameters(command: Row, is_confined: bool) -> list[Parameter]:
    """Return the fields of a command's request that its tool takes."""
    withheld = set(command.withheld)
    if is_confined:
        withheld.add(requests.ALL_PROJECTS)
    return [
        parameter
        for parameter in requests.parameters(command.request_type())
        if parameter.name not in withheld and not parameter.arg.is_withheld
    ]


def offered_keys(command: Row, is_confined: bool) -> list[str]:
    """Return every key that a command's tool takes."""
    keys = [parameter.key for parameter in offered_parameters(command, is_confined)]
    if not is_confined:
        keys.append(SLUG_KEY)
    return keys


def require_allowed(command: Row, values: Mapping[str, object], scope: Scope) -> None:
    """Refuse a withheld field, a check that runs a command, and a path outside a confined call's project."""
    keys = offered_keys(command, scope.is_confined)
    unknown = values.keys() - keys
    if unknown:
        raise UsageError(
            f"This tool takes no {min(unknown)[:ECHOED_CHARS]!r}.", f"It takes: {', '.join(keys)}."
        )

    for parameter in requests.parameters(command.request_type()):
        if parameter.arg.is_check and looks_like_command(str(values.get(parameter.key))):
            raise UsageError("No tool takes a command.", "Use a file:, absent: or test: check, or none.")

    if scope.is_confined and command.unscoped_paths:
        _require_in_project(values.get(command.unscoped_paths), scope.slug)


def _require_in_project(given: object, slug: str | None) -> None:
    """Treat a path in another project as one that does not exist. `given` is one name or a list."""
    names = given if isinstance(given, list) else [given]
    for name in names:
        if not isinstance(name, str) or not lookup.is_path(name):
            continue
        if layout.slug_of(paths.clean(name)) not in (None, slug):
            raise lookup.not_found_error(name)
