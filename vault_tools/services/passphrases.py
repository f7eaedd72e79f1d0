"""Gets an encrypted pack's passphrase: from a flag, from a file, or from the person."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.text.decoding import decode
from vault_tools.text.phrases import phrase

# Far more than any passphrase, so that naming a huge file by mistake costs nothing.
_FILE_BYTES = 65_536


@dataclass(frozen=True, kw_only=True)
class PassphraseOptions:
    """The options of a command that needs a passphrase."""

    password_file: Annotated[str | None, Arg("a file whose first line is the pack's passphrase", "FILE")] = (
        None
    )
    password: Annotated[str | None, Arg("the passphrase itself; other programs can see it here")] = None


def get_passphrase(session: Session, request: PassphraseOptions, is_new: bool = False) -> str:
    """Return the passphrase that the request gives, or else ask for it: twice, if it `is_new`."""
    if request.password is not None and request.password_file is not None:
        message = phrase("{--password} and {--password-file} both give the passphrase.")
        raise UsageError(message, "Pass one of them.")
    given = request.password
    if request.password_file is not None:
        given = _read_first_line(request.password_file)
    elif given is None and session.caller.ask:
        given = _ask_hidden(session.caller.ask, is_new)
    if not given:
        hint = phrase("Type one at a terminal, or pass {--password-file} FILE.")
        raise UsageError("A pack needs a passphrase.", hint)
    return given


def _read_first_line(path: str) -> str:
    with open(os.path.expanduser(path), "rb") as file:
        text = decode(file.read(_FILE_BYTES), path)
    return text.partition("\n")[0].removesuffix("\r")


def _ask_hidden(ask: Callable[[str, bool], str], is_new: bool) -> str:
    typed = ask("Passphrase: ", True)
    if is_new and typed and ask("The same again: ", True) != typed:
        raise UsageError("The two passphrases differ.", "Nothing was written. Try again.")
    return typed
