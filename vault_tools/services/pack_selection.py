"""Sorts the guidance in force by what a context pack gives of it: its text, its title or nothing."""

from functools import cached_property
from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.local import machine_settings
from vault_tools.search.results import IndexedFile
from vault_tools.services.loading import load_visible
from vault_tools.vault import layout, preference_override
from vault_tools.vault.visibility import View

# Stands for any file of the folder in which the conversation starts.
_ANY_FILE = "_"


class Selection:
    """The guidance for one pack, each list in the order of `_priority`.

    `client` is the one whose hook asks. Without it, nothing is known to bring a lesson or a rule otherwise.
    """

    def __init__(self, session: Session, view: View, client: str | None) -> None:
        self._session = session
        self._view = view
        self._client = client
        # All that is in force, but for what the client has already.
        self.files = [file for file in _list_in_force(session, view) if not self._is_loaded_by_client(file)]
        self.in_full: list[IndexedFile] = []
        self.by_title: list[IndexedFile] = []
        for file in self.files:
            self._place(file)

    def _place(self, file: IndexedFile) -> None:
        """Add a file to the list that suits it. One that is only for other folders is in neither."""
        if file.pinned or file.kind == "preference" or not file.when:
            self.in_full.append(file)
            return

        from vault_tools.triggers.calls import ToolCall
        from vault_tools.triggers.compiling import compile_triggers

        # A malformed trigger is left out here, as it is when a call is matched.
        matcher = compile_triggers([file.when])
        kinds = {kind for kind, keywords in matcher.keywords.items() if keywords}
        read_in_cwd = ToolCall(reads=[str(self._cwd / _ANY_FILE)]).from_root(str(self._root))
        if not kinds or not self._session.checkout or matcher.matches(read_in_cwd, ["path"]):
            self.in_full.append(file)
        elif kinds == {"path"}:
            return
        elif self._triggers_fire:
            self.by_title.append(file)
        else:
            self.in_full.append(file)

    def _is_loaded_by_client(self, file: IndexedFile) -> bool:
        """Return whether an imported rule stands, word for word, in a file that the client loads."""
        if not file.imported or not self._client_rules:
            return False
        entries = load_visible(self._session, self._view, [file.path])
        return any(entry.body.strip() in self._client_rules for entry in entries)

    @cached_property
    def _client_rules(self) -> set[str]:
        if not self._client:
            return set()
        from vault_tools.exchange import client_rules

        return client_rules.load_rules(self._client, self._root, self._cwd)

    @cached_property
    def _triggers_fire(self) -> bool:
        from vault_tools.triggers.firing import HOLD, TELL

        # With a value that is no mode, the tool hooks fail and bring nothing.
        return bool(self._client) and machine_settings.load().get("triggers") in (None, HOLD, TELL)

    @cached_property
    def _cwd(self) -> Path:
        return Path(self._session.scope.pwd or "").resolve()

    @property
    def _root(self) -> Path:
        checkout = self._session.checkout
        return checkout.root if checkout else self._cwd


def is_global(file: IndexedFile) -> bool:
    """Return whether a file is guidance for every project."""
    return layout.area_of(file.path) == "global"


def is_team(file: IndexedFile) -> bool:
    """Return whether a file is one of the team's lessons."""
    return layout.is_team(file.path)


def _list_in_force(session: Session, view: View) -> list[IndexedFile]:
    """Return the guidance in view, without overridden preferences."""
    files = session.file_index.files(view, layout.GUIDANCE)
    overridden = preference_override.overridden([file.path for file in files if file.kind == "preference"])
    return sorted((file for file in files if file.path not in overridden), key=_priority)


def _priority(file: IndexedFile) -> tuple[float, ...]:
    """Return the sort key: own before the team's, then pinned, written, the project's, no note, newest."""
    return (
        is_team(file),
        not file.pinned,
        file.imported,
        is_global(file),
        file.kind == "note",
        -(file.created or 0),
    )
