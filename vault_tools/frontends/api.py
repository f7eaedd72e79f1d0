"""The Python API: one method for each row of the table that offers itself to it."""

import keyword
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.table import SPELLINGS, Command
from vault_tools.core import requests
from vault_tools.core.caller import Caller, Scope
from vault_tools.errors import UsageError
from vault_tools.frontends import other_tools

if TYPE_CHECKING:
    from vault_tools.commands import (
        capture,
        diff,
        handoff,
        history,
        inbox,
        index,
        log,
        move,
        propose,
        read,
        remember,
        retire,
        rollback,
        save,
        search,
        set,
    )
    from vault_tools.services import review, searching

    P = ParamSpec("P")
    R = TypeVar("R")

    def _typed(request: Callable[P, requests.Request[R]]) -> Callable[Concatenate["Memory", P], R]:
        """Give a method the arguments of a request and the type of its result."""


Location = str | os.PathLike[str] | None


class Memory:
    """A vault, seen from one project. `vault=None` is the configured one.

    Methods are named after the commands (`log write` is `log_write`) and take their flags as keywords.
    They return frozen dataclasses with the fields of `--json`, and raise `VaultError`.
    """

    def __init__(
        self,
        vault: Location = None,
        pwd: Location = None,
        slug: str | None = None,
        *,
        workspace: str | None = None,
        no_llm: bool = False,
    ) -> None:
        self._scope = Scope(
            vault=_to_text(vault),
            workspace=workspace,
            pwd=_to_text(pwd),
            slug=slug,
            global_ok=True,
            no_llm=no_llm,
        )

    if TYPE_CHECKING:
        # For editors and type checkers. At run time the table supplies these and all the others.
        search = _typed(search.Search)
        read = _typed(read.Read)
        index = _typed(index.Index)
        capture = _typed(capture.Capture)
        remember = _typed(remember.Remember)
        propose = _typed(propose.Propose)
        save = _typed(save.Save)
        set = _typed(set.Set)
        move = _typed(move.Move)
        retire = _typed(retire.Retire)
        log_write = _typed(log.WriteDecision)
        log_search = _typed(searching.Query)
        handoff_write = _typed(handoff.WriteHandoff)
        handoff_read = _typed(handoff.ReadHandoff)
        inbox = _typed(inbox.Inbox)
        review_accept = _typed(review.Accept)
        review_reject = _typed(review.Reject)
        history = _typed(history.History)
        diff = _typed(diff.Diff)
        rollback = _typed(rollback.Rollback)

        def __getattr__(self, name: str) -> Callable[..., Any]: ...


def method_name(command: str) -> str:
    """Return the name of a command's method: `log write` is `log_write`, and `import` is `import_`."""
    name = command.replace(" ", "_").replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def _to_text(location: Location) -> str | None:
    return None if location is None else os.fspath(location)


def _name_arguments(command: Command, arguments: tuple[object, ...]) -> dict[str, object] | None:
    """Return positional arguments by the names of their fields, or None if there are too many."""
    positional = [field for field in requests.parameters(command.request_type()) if field.positional]
    if len(arguments) <= len(positional):
        return {field.name: value for field, value in zip(positional, arguments, strict=False)}
    if not positional or not positional[-1].many:
        return None
    *singles, last = positional
    named = {field.name: value for field, value in zip(singles, arguments, strict=False)}
    named[last.name] = arguments[len(singles) :]
    return named


def _make_method(name: str, command: Command) -> Callable[..., Any]:
    def call(self: Memory, *arguments: object, **keywords: object) -> Any:
        named = _name_arguments(command, arguments)
        if named is None or named.keys() & keywords.keys():
            raise UsageError(f"`{name}` got too many arguments.", "Pass the options as keywords.")

        def run(values: dict[str, object]) -> Any:
            return dispatch(command.name, values, self._scope, Caller(frontend="api", source="api"))

        return run(other_tools.translate_keywords(command, named | keywords, run))

    call.__name__ = name
    call.__doc__ = f"{command.summary}. See `memory {command.name} --help`."
    return call


def _add_methods() -> None:
    for spelling, command in SPELLINGS.items():
        if "api" in command.frontends:
            name = method_name(spelling)
            setattr(Memory, name, _make_method(name, command))
    for name, spelling in other_tools.METHODS.items():
        setattr(Memory, name, _make_method(name, SPELLINGS[spelling]))


_add_methods()
