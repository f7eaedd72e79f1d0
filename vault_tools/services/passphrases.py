"""Gets a pack's passphrase: from a flag, from a file, or from the person."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.text.decoding import decode


@dataclass(frozen=True, kw_only=True)
class Passphrase:
    password_file: Annotated[str | None, Arg("a file whose first line is the pack's passphrase", "FILE")] = (
        None
    )
    password: Annotated[str | None, Arg("the passphrase itself; other programs can see it here")] = None


def passphrase(session: Session, request: Passphrase, is_new: bool = False) -> str:
    typed = request.password
    if request.password_file is not None:
        if typed is not None:
            raise UsageError("--password and --password-file both give the passphrase.", "Pass one of them.")
        with Path(request.password_file).expanduser().open("rb") as file:
            typed = decode(file.read(65_536), request.password_file).partition("\n")[0].removesuffix("\r")
    elif typed is None and (ask := session.caller.ask):
        typed = ask("Passphrase: ", True)
        if is_new and typed and ask("The same again: ", True) != typed:
            raise UsageError("The two passphrases differ.", "Nothing was written. Try again.")
    if not typed:
        raise UsageError(
            "A pack needs a passphrase.", "Type one at a terminal, or pass --password-file FILE."
        )
    return typed
