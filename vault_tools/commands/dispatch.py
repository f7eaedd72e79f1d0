"""Runs one operation for any way in: the strict gate, crash recovery, and the one error boundary."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from vault_tools.commands.table import SPELLINGS, load
from vault_tools.core import requests
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.session import Session, open_session
from vault_tools.errors import UsageError, VaultError, WriteError
from vault_tools.vault import pending_erasure

if TYPE_CHECKING:
    from vault_tools.services.confirmations import Question


def dispatch(name: str, values: Mapping[str, object], scope: Scope, caller: Caller) -> Any:
    """Returns the operation's result. Whatever goes wrong comes out as a VaultError."""
    with boundary(name):
        return _run(*_opened(name, values, scope, caller))


def question(name: str, values: Mapping[str, object], scope: Scope, caller: Caller) -> "Question":
    """What a person would have to confirm before this call. Asking it changes nothing."""
    from vault_tools.services.confirmations import confirm_values

    with boundary(name):
        session, request = _opened(name, values, scope, caller)
        own = SPELLINGS[name].question
        word = load(own) if own else confirm_values
        asked: Question = word(session, request)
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
    if operation is None or caller.frontend not in operation.frontends:
        raise UsageError(f"There is no operation {name!r} here.", "See `memory help --all`.")
    request = requests.build(operation.name, operation.request_type(), values, caller.frontend)
    caller = caller._replace(source=getattr(request, "source", None) or caller.source)
    session = open_session(operation, scope, caller)
    session.vault.require_known_format()
    return session, request


def _run(session: Session, request: Any) -> Any:
    operation, vault = SPELLINGS[session.command.name], session.vault
    if vault.journal.exists():
        # A held lock means that the writer is alive; a read-only vault is still readable.
        with suppress(WriteError), session.writer.locked(seconds=0):
            pass
    if (
        session.checkout
        and session.slug
        and session.bound not in (None, session.slug)
        and not operation.rebinds
    ):
        session.warn(f"{session.checkout.home} is bound to the project {session.bound}, not {session.slug}.")
    is_over_mcp = operation.level == "P" and session.caller.frontend == "mcp"
    if operation.strict == "refuses" or (is_over_mcp and operation.strict != "proposes"):
        session.require_a_yes()
    if not operation.resumes_erasure and (erasure := pending_erasure.find(vault.root)):
        session.warn(erasure.notice)
    if operation.level == "R" and not vault.root.is_dir():
        session.warn(f"There is no vault at {vault.root} yet. The first `memory capture` creates it.")
    try:
        result = operation.function()(session, request)
    except WriteError as error:
        from vault_tools.services import unsaved_text

        raise unsaved_text.keep_text(session, error, unsaved_text.text_of(request)) from error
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
