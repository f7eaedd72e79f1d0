"""Runs one operation for any way in: the strict gate, crash recovery, and the one error boundary."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from vault_tools.errors import UsageError, VaultError, WriteError
from vault_tools.operations import requests
from vault_tools.operations.session import Caller, Scope, Session
from vault_tools.operations.table import SPELLINGS, load
from vault_tools.vault import unfinished

if TYPE_CHECKING:
    from vault_tools.operations.questions import Question


def dispatch(name: str, values: Mapping[str, object], scope: Scope, caller: Caller) -> Any:
    """Returns the operation's result. Whatever goes wrong comes out as a VaultError."""
    with boundary(name):
        return _run(*_opened(name, values, scope, caller))


def question(name: str, values: Mapping[str, object], scope: Scope, caller: Caller) -> "Question":
    """What a person would have to confirm before this call. Asking it changes nothing."""
    with boundary(name):
        session, request = _opened(name, values, scope, caller)
        asked: Question = load(session.operation.question)(session, request)
        return asked


@contextmanager
def boundary(name: str) -> Iterator[None]:
    try:
        yield
    except VaultError:
        raise
    except OSError as error:
        message = f"{error.filename or 'A file'} could not be used: {error.strerror or error}."
        raise VaultError(
            "io", message, "Check that it exists, its permissions, and the disk's free space."
        ) from error
    except Exception as error:
        message = f"`{name}` failed unexpectedly: {type(error).__name__}: {error}."
        hint = "Run `memory doctor`. If it finds nothing this is a bug; AGENT_MEMORY_DEBUG=1 shows where."
        raise VaultError("internal", message, hint) from error


def _opened(name: str, values: Mapping[str, object], scope: Scope, caller: Caller) -> tuple[Session, Any]:
    operation = SPELLINGS.get(name)
    if operation is None or caller.way not in operation.ways:
        raise UsageError(f"There is no operation {name!r} here.", "See `memory help --all`.")
    request = requests.build(operation.name, operation.request_type(), values, caller.way)
    caller = caller._replace(source=getattr(request, "source", None) or caller.source)
    session = Session(operation, scope, caller)
    session.vault.require_known_format()
    return session, request


def _run(session: Session, request: Any) -> Any:
    operation, vault = session.operation, session.vault
    if vault.journal.exists():
        # A held lock means that the writer is alive; a read-only vault is still readable.
        with suppress(WriteError), session.writer.locked(seconds=0):
            pass
    if operation.strict == "proposes":
        session.only_proposes = session.lacks_a_yes()
    elif operation.strict == "refuses" or (operation.level == "P" and session.caller.way == "mcp"):
        session.require_a_yes()
    if operation.name != "forget" and (erasure := unfinished.of(vault.root)):
        session.warn(erasure.notice)
    if operation.level == "R" and not vault.root.is_dir():
        session.warn(f"There is no vault at {vault.root} yet. The first `memory capture` creates it.")
    try:
        result = operation.function()(session, request)
    except WriteError as error:
        from vault_tools.operations import drafts

        raise drafts.rescued(session, error, drafts.text_of(request)) from error
    if operation.name in ("search", "read", "context"):
        from vault_tools.learning import usage

        usage.note(
            vault, [i.path for name in ("hits", "files", "sources") for i in getattr(result, name, ())]
        )
    if session.wrote and operation.level == "P":
        _pack(session)
    return dataclasses.replace(result, warnings=[*session.warnings, *result.warnings])


def _pack(session: Session) -> None:
    """libgit2 leaves every object loose, and each commit in a large folder adds a large tree."""
    from vault_tools.vault.git import program

    if program.loose_bytes(session.vault.git_folder) > program.LOOSE_LIMIT_BYTES:
        with suppress(WriteError), session.writer.locked(seconds=0):
            if problem := program.repack(session.vault.root):
                session.warn(f"The write is saved, but the vault could not be packed: {problem}.")
