"""The versions of one entry, each beside what it changed."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.binding import BindingType

from vault_tools.core.blocks import Line
from vault_tools.frontends.app import drawing
from vault_tools.frontends.app.changes import Changes, done
from vault_tools.frontends.app.commands import EVERYTHING, Commands
from vault_tools.frontends.app.key_bar import key
from vault_tools.frontends.app.row_list import Row
from vault_tools.frontends.app.view import MOVING_KEYS, View
from vault_tools.vault.revisions import NEW

if TYPE_CHECKING:
    from vault_tools.commands.history import Version


class VersionsView(View, inherit_bindings=False):
    """Opens over a list of entries, and rolls one back."""

    NAME = "versions"
    EMPTY = "It was never committed."
    BINDINGS: ClassVar[list[BindingType]] = [
        key("b", "roll_back", "bring this version back"),
        *MOVING_KEYS,
        key("escape,q", "close", "back", "esc"),
    ]

    def __init__(self, commands: Commands, changes: Changes, entry: Row) -> None:
        super().__init__(commands, changes)
        self.is_everywhere = True
        self._entry = entry
        self._versions: dict[str, Version] = {}
        self._changed: dict[str, Text] = {}

    async def load(self) -> None:
        found = await self.commands.run_on("history", self._entry.key, budget=EVERYTHING)
        self._versions = {str(version.version): version for version in reversed(found.versions)}
        if found.warnings:
            self.say(Line(" ".join(found.warnings), "yellow"))

    def all_rows(self) -> list[Row]:
        heading = f"Versions of {self._entry.title}"
        return [
            Row(number, f"{number} {version.subject}", heading) for number, version in self._versions.items()
        ]

    async def load_details(self, row: Row) -> None:
        version = self._versions[row.key]
        earlier = self._versions.get(str(version.version - 1))
        path = self._entry.key
        if version.revision == NEW:
            self._changed[row.key] = drawing.plain("It was removed.", "red")
        elif earlier is None or earlier.revision == NEW:
            [file] = (await self.commands.run_on("read", path, at=row.key)).files
            self._changed[row.key] = drawing.plain(file.text, "green")
        else:
            found = await self.commands.run_on("diff", path, a=str(earlier.version), b=row.key)
            self._changed[row.key] = drawing.diff_text(found.diff)

    def show_details(self, row: Row) -> None:
        version = self._versions[row.key]
        facts = drawing.plain(f"{version.time} · {version.author}\n{version.reason}".strip(), "dim")
        self.upper.show(f"Version {row.key}", facts, "", self._changed.get(row.key, ""), subject=row.key)
        self.lower.display = False

    def offers(self, action: str) -> bool:
        if action == "roll_back":
            line = self.list.current
            return isinstance(line, Row) and self._versions[line.key].revision != NEW
        return super().offers(action)

    def action_roll_back(self) -> None:
        row = self.list.current
        assert isinstance(row, Row)
        latest = next(iter(self._versions.values()))
        base = NEW if latest.revision == NEW else self._entry.revision

        async def roll_back() -> Line:
            result = await self.commands.run_on("rollback", self._entry.key, version=row.key, base=base)
            self._entry = self._entry._replace(revision=result.revision)
            return done(f"Brought back version {row.key}.", result)

        self.confirm(f"Bring back version {row.key}?", [self._entry], partial(self.change, roll_back))

    def action_close(self) -> None:
        self.dismiss()
