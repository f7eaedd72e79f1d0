"""Runs one command for any frontend: checks the call, applies its row's policy, and words every failure."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from vault_tools.commands.table import SPELLINGS, Command, load
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.frontend_traits import TRAITS
from vault_tools.core.session import Session, open_session
from vault_tools.core.validation import build_request
from vault_tools.errors import UsageError, VaultError, WriteError
from vault_tools.text.phrases import CommandName, phrase
from vault_tools.vault import pending_erasure

if TYPE_CHECKING:
    from vault_tools.services.confirmations import Question

Values = Mapping[str, object]


def dispatch(name: str, values: Values, scope: Scope, caller: Caller, pins: Values | None = None) -> Any:
    """Run a command and return its result. Whatever goes wrong comes out as a VaultError.

    `pins` are those of the question that a person said yes to. They may set what the caller may not.
    """
    with error_boundary(name):
        command = _admit(name, values, scope, caller)
        session, request = _open(command, {**values, **(pins or {})}, scope, caller)
        return _run(command, session, request)


def confirmation_question(name: str, values: Values, scope: Scope, caller: Caller) -> "Question":
    """Return what a person would have to confirm before this call. Asking it changes nothing."""
    from vault_tools.services.confirmations import confirm_values

    with error_boundary(name):
        command = _admit(name, values, scope, caller)
        session, request = _open(command, values, scope, caller)
        if command.question is None:
            return confirm_values(session, request)
        own_question: Question = load(command.question)(session, request)
        return own_question


@contextmanager
def error_boundary(name: str) -> Iterator[None]:
    """Turn any exception of the command `name` into a VaultError."""
    try:
        yield
    except VaultError:
        raise
    except OSError as error:
        message = f"{error.filename or 'A file'} could not be used: {error.strerror or error}."
        hint = "Check that it exists, its permissions, and the disk's free space."
        raise VaultError("io", message, hint) from error
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        message = phrase("{command} failed unexpectedly: {cause}.", command=CommandName(name), cause=cause)
        hint = "Run `memory doctor`. If it finds nothing this is a bug; AGENT_MEMORY_DEBUG=1 shows where."
        raise VaultError("internal", message, hint) from error


def _admit(name: str, values: Values, scope: Scope, caller: Caller) -> Command:
    """Return the command's row, if this caller may call it with these values."""
    command = SPELLINGS.get(name)
    if command is None or caller.frontend not in (*command.frontends, *command.internal_to):
        raise UsageError(f"There is no command {name!r} here.", "See `memory help --all`.")
    if _is_model(caller):
        from vault_tools.services import tool_policy

        tool_policy.require_allowed(command, values, scope)
    return command


def _is_model(caller: Caller) -> bool:
    """Return whether the call comes straight from a model, with no command line that a person is shown."""
    return TRAITS[caller.frontend].always_needs_yes


def _open(command: Command, values: Values, scope: Scope, caller: Caller) -> tuple[Session, Any]:
    """Return the call's session and its checked request."""
    by_key = TRAITS[caller.frontend].passes_json_keys
    request = build_request(command.name, command.request_type(), values, by_key=by_key)
    # Who wrote an entry is also who the commit names.
    source = vars(request).get("source") or caller.source
    session = open_session(command, scope, caller._replace(source=source))
    session.vault.require_known_format()
    if scope.content_file and command.level != "P":
        _require_readable(session, scope.content_file)
    return session, request


def _require_readable(session: Session, file: str) -> None:
    """Refuse text from our private files or from another vault, since no person is shown this call."""
    from vault_tools.local import stores
    from vault_tools.vault import guarded_places

    # A write that failed keeps its text there, to be given again.
    unsaved = stores.UNSAVED_TEXT.path(session.vault)
    guarded_places.require_readable(file, session.vault.root, session.vault_roots, allowed=unsaved)


def _run(command: Command, session: Session, request: Any) -> Any:
    """Call the handler, with the steps that come before and after every command."""
    _recover_from_crash(session)
    if _refuses_without_a_yes(command, session.caller):
        session.require_a_yes()
    _warn_of_state(command, session, request)
    try:
        result = command.function()(session, request)
    except WriteError as error:
        from vault_tools.services import unsaved_text

        raise unsaved_text.keep_text(session, error, unsaved_text.text_of(request)) from error
    # Repacking runs the `git` program, which only a P command may do.
    if session.wrote and command.level == "P":
        _repack_if_large(session)
    return dataclasses.replace(result, warnings=[*session.warnings, *result.warnings])


def _recover_from_crash(session: Session) -> None:
    """Finish or undo a journalled write, which taking the lock does."""
    if session.vault.journal.exists():
        # A held lock means that the writer is alive; a read-only vault is still readable.
        with suppress(WriteError), session.writer.locked(seconds=0):
            pass


def _refuses_without_a_yes(command: Command, caller: Caller) -> bool:
    if command.strict == "runs":
        return command.level == "P" and _is_model(caller)
    return command.strict == "refuses"


def _warn_of_state(command: Command, session: Session, request: Any) -> None:
    """Warn of a folder that is bound to another project, an unfinished erasure, and a missing vault."""
    is_bound_elsewhere = session.slug and session.bound not in (None, session.slug)
    if session.checkout and is_bound_elsewhere and not command.rebinds:
        session.warn(f"{session.checkout.home} is bound to the project {session.bound}, not {session.slug}.")

    root = session.vault.root
    if not command.resumes_erasure:
        erasure = pending_erasure.find(root)
        if erasure:
            session.warn(erasure.notice)
    # A team's lessons need no vault.
    if command.level == "R" and not root.is_dir() and not vars(request).get("team") and not session.team:
        session.warn(f"There is no vault at {root} yet. The first `memory capture` creates it.")


def _repack_if_large(session: Session) -> None:
    """Put the vault's loose objects into a Git pack, once they have grown large.

    libgit2 leaves every object loose, and each commit in a large folder adds a large tree.
    """
    from vault_tools.vault.git import program

    if program.loose_bytes(session.vault.git_folder) <= program.LOOSE_LIMIT_BYTES:
        return
    with suppress(WriteError), session.writer.locked(seconds=0):
        problem = program.repack(session.vault.root)
        if problem:
            session.warn(f"The write is saved, but the vault could not be packed: {problem}.")
