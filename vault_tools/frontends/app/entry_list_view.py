"""What the views that list entries share: the entry in sight, and the keys that change entries."""

from collections.abc import Callable
from functools import partial

from rich.console import RenderableType

from vault_tools.core.blocks import Line
from vault_tools.core.caller import Scope
from vault_tools.core.entry_results import File
from vault_tools.frontends.app import drawing
from vault_tools.frontends.app.changes import Changes, done
from vault_tools.frontends.app.commands import Commands
from vault_tools.frontends.app.dialogs import Ask
from vault_tools.frontends.app.key_bar import key
from vault_tools.frontends.app.row_list import Row
from vault_tools.frontends.app.versions_view import VersionsView
from vault_tools.frontends.app.view import View
from vault_tools.text.display import one_line
from vault_tools.vault import layout

# Rendering more than this, as of a long conversation, would make the cursor lag.
_RENDERED_CHARS = 8_000
# A title of this length leaves a question or the status on one line.
_NAMED_TITLE_CHARS = 30
_DEFAULT_REASON = "Retired in `memory browse`."

ENTRY_KEYS = [key("e", "edit", "edit"), key("r", "retire", "retire"), key("v", "versions", "versions")]


class EntryListView(View, inherit_bindings=False):
    """A view whose rows, or some of them, are entries."""

    def __init__(self, commands: Commands, changes: Changes) -> None:
        super().__init__(commands, changes)
        self.files: dict[str, File] = {}

    async def load_details(self, row: Row) -> None:
        for file in (await self.commands.run_on("read", row.key)).files:
            self.files[row.key] = file

    def draw_entry(self, row: Row) -> list[RenderableType]:
        """Return an entry's text and fields, or only its title until they are read."""
        file = self.files.get(row.key)
        if file is None:
            return [drawing.plain(row.title, "bold")]
        # The renderer is slow to import, and the first screen does not wait for it.
        from vault_tools.frontends.app import markdown

        body, fields = drawing.split_fields(file.text)
        parts: list[RenderableType] = [markdown.render(body[:_RENDERED_CHARS])]
        if len(body) > _RENDERED_CHARS:
            parts.append(drawing.plain(f"The rest: memory read {row.key} --all", "yellow"))
        return [*parts, "", drawing.labelled("kind", file.kind), *fields]

    def chosen_as_shown(self) -> list[Row]:
        """Return the chosen rows. The one in sight has the revision of the text that is shown."""
        rows = self.list.chosen()
        file = self.files.get(rows[0].key)
        if file and rows == [self.list.current]:
            return [rows[0]._replace(revision=file.revision)]
        return rows

    def change_each(self, command: str, past: str, rows: list[Row], **values: object) -> None:
        """Run a command on each of these entries, at the revision that was shown, until one fails."""

        async def change() -> Line:
            results = []
            for row in rows:
                results.append(await self.commands.run_on(command, row.key, base=row.revision, **values))
                self.files.pop(row.key, None)
            return done(f"{past}: {name_entries(rows)}", *results)

        self.change(change)

    def ask(self, question: str, rows: list[Row], placeholder: str, act: Callable[[str], None]) -> None:
        """Call `act` with the person's answer to a question about these rows, unless they cancel."""

        def answered(answer: str | None) -> None:
            if answer is not None:
                act(answer)

        self.app.push_screen(Ask(question, [row.title for row in rows], placeholder), answered)

    def offers(self, action: str) -> bool:
        if action in ("edit", "versions"):
            return self.list.chosen() == [self.list.current]
        if action == "retire":
            return bool(self.list.chosen())
        return super().offers(action)

    def action_edit(self) -> None:
        [row] = self.list.chosen()
        self.edit_in_editor("edit", self.commands.scope_of(row.key), f"Edited: {row.title}", path=row.key)

    def action_retire(self) -> None:
        rows = self.chosen_as_shown()
        question = f"Retire {name_entries(rows)}? Git keeps what is retired."
        self.ask(question, rows, "why, if you want to say", partial(self._retire, rows))

    def _retire(self, rows: list[Row], reason: str) -> None:
        """Retire the entries, in one commit for each project."""
        by_scope: dict[Scope, list[Row]] = {}
        for row in rows:
            by_scope.setdefault(self.commands.scope_of(row.key), []).append(row)

        async def retire() -> Line:
            results = []
            for scope, members in by_scope.items():
                first, *more = [row.key for row in members]
                bases = [row.revision for row in members]
                values = {"path": first, "more": more, "bases": bases, "reason": reason or _DEFAULT_REASON}
                results.append(await self.commands.run("retire", scope, **values))
            return done(
                f"Retired: {name_entries(rows)}. In Entries, x lists what can be brought back.", *results
            )

        self.change(retire)

    def action_versions(self) -> None:
        [row] = self.chosen_as_shown()
        self.app.push_screen(VersionsView(self.commands, self.changes, row), lambda _: self.reload())


def changeable_revision(path: str, revision: str) -> str:
    """Return the revision for an entry's row. A team's lesson has none: only its repository changes it."""
    return "" if layout.is_team(path) else revision


def name_entries(rows: list[Row]) -> str:
    """Return the title of one entry, or the number of several."""
    if len(rows) == 1:
        return one_line(rows[0].title, _NAMED_TITLE_CHARS)
    return f"{len(rows):,} entries"
