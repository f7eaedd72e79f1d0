"""The errors that callers see. Each names its cause in `message` and its fix in `hint`."""


class VaultError(Exception):
    """A request was refused or failed, and changed nothing."""

    exit_code = 1

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"


class WriteError(VaultError):
    """The request was fine, but the vault could not take it: a lock, a full disk, a merge in progress."""


class UsageError(VaultError):
    """The request itself is malformed or incomplete."""

    exit_code = 2

    def __init__(self, message: str, hint: str) -> None:
        super().__init__("usage", message, hint)
        self.args = (message, hint)


class NotFoundError(VaultError):
    """No such entry is in view. An entry that is hidden looks exactly the same."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__("not_found", message, hint)
        self.args = (message, hint)


class StaleError(VaultError):
    """The file is not at the revision that the caller last saw. `revision` is the current one."""

    exit_code = 3

    def __init__(self, message: str, hint: str, revision: str) -> None:
        super().__init__("stale", message, hint)
        self.args = (message, hint, revision)
        self.revision = revision
