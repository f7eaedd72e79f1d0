"""The errors that callers see. Each names its cause in `message` and its fix in `hint`.

Either may be a phrase (`text/phrases.py`), which a JSON frontend renders in its own terms.
Every command imports this module, so it imports nothing.
"""

# How much of a caller's own word a message repeats: enough to recognise it, however long it is.
ECHOED_CHARS = 100

# A script branches on the code, so causes that it would handle alike share one. The message has the rest.
CODES = {
    "usage": "the request is malformed or incomplete",
    "stale": "the file or the plan has changed since it was read; `revision` is the current one",
    "not_found": "no such entry, version, candidate, project or workspace is in view",
    "bad_input": "a text, file, event, answer or model name cannot be used as it is",
    "bad_path": "the path is outside what this command may read or write",
    "bad_passphrase": "the pack does not open with this passphrase, or was changed",
    "bad_settings": "vault.yaml or a settings file on this machine needs mending",
    "damaged": "a sealed entry, key, pack, receipt or model is not intact",
    "too_large": "a stated limit on size or time was passed",
    "exists": "something else is already there, and was left alone",
    "secret": "the text seems to hold a secret",
    "restricted": "the entry is restricted, and only the `restricted` commands handle it",
    "missing_key": "the sealing key is not on this machine",
    "append_only": "a decision is never changed",
    "held_back": "a hand edit that cannot be committed is in the way",
    "needs_person": "only a person may confirm this",
    "cancelled": "the person said no, or left the editor blank",
    "paused": "the project is paused",
    "wrong_scope": "it belongs to another project or workspace",
    "locked": "another process holds a lock; try again",
    "git_busy": "the vault is in a merge or a rebase, or on a detached HEAD",
    "git_failed": "Git cannot use the vault's repository",
    "remote_failed": "the Git remote could not be fetched from or pushed to",
    "io": "a file or a port could not be used: it is missing, not permitted, or the disk is full",
    "newer_format": "a newer version wrote the vault",
    "unfinished": "an erasure has to be resumed first",
    "not_erased": "an erasure found a place that it cannot clear",
    "unavailable": "a model, editor, remote or system feature that this needs is not there",
    "missing_extra": "an optional library is not installed",
    "model_failed": "a model, its endpoint or the model hub gave no usable answer",
    "no_server": "the resident process is required, and does not answer",
    "reply_lost": "the resident process took the command, which may have been applied",
    "install_failed": "the runtime could not be built, or does not work",
    "internal": "a bug",
}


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
