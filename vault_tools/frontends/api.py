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

    def _typed(request: Callable[P, requests.Request[R]]) -> Callable[Concatenate["Memory", P], R]: ...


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
        root, folder = (None if place is None else os.fspath(place) for place in (vault, pwd))
        self._scope = Scope(root, workspace, folder, slug, global_ok=True, no_llm=no_llm)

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
    name = command.replace(" ", "_").replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def _method(name: str, operation: Command) -> Callable[..., Any]:
    def call(self: Memory, *arguments: object, **keywords: object) -> Any:
        positional = [p for p in requests.parameters(operation.request_type()) if p.positional]
        if positional and positional[-1].many and len(arguments) > len(positional):
            arguments = (*arguments[: len(positional) - 1], arguments[len(positional) - 1 :])
        given = {parameter.name: value for parameter, value in zip(positional, arguments, strict=False)}
        if len(given) < len(arguments) or given.keys() & keywords.keys():
            raise UsageError(f"`{name}` got too many arguments.", "Pass the options as keywords.")
        return dispatch(operation.name, given | keywords, self._scope, Caller("api", "api"))

    call.__name__, call.__doc__ = name, f"{operation.summary}. See `memory {operation.name} --help`."
    return call


for _spelling, _operation in SPELLINGS.items():
    if "api" in _operation.frontends:
        setattr(Memory, method_name(_spelling), _method(method_name(_spelling), _operation))
