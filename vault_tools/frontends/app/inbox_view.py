"""The inbox: the candidates by source, the team's files that wait, and what was changed without a review."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from textual.binding import BindingType

from vault_tools.core.blocks import Line, place
from vault_tools.frontends.app import drawing
from vault_tools.frontends.app.changes import Changes, done
from vault_tools.frontends.app.commands import EVERYTHING, Commands
from vault_tools.frontends.app.dialogs import Ask
from vault_tools.frontends.app.key_bar import key
from vault_tools.frontends.app.row_list import Row
from vault_tools.frontends.app.view import LIST_KEYS, View
from vault_tools.services.inbox import RELATIONS, Related, Waiting
from vault_tools.text.display import counted
from vault_tools.vault import layout

if TYPE_CHECKING:
    from vault_tools.commands.review.overview import ReviewOverview
    from vault_tools.services.team_review import WorkingVersion

_DIRECT_CHANGES = "Changed directly"
_TEAM_FILES = "The team's folder"
_PAST = {
    "accept": "Accepted",
    "reject": "Rejected",
    "merge": "Merged",
    "supersede": "Superseded an entry with",
}


class _Decision(NamedTuple):
    """A commit that can be taken back, and the candidates that it decided."""

    commit: str
    paths: list[str]


class InboxView(View, inherit_bindings=False):
    """Decides on candidates, one or many at a time."""

    NAME = "inbox"
    EMPTY = "The inbox is empty. What your agents propose waits here for your yes."
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "decide('accept')", "accept"),
        key("a", "accept_team_file", "accept"),
        key("r", "decide('reject')", "reject"),
        key("e", "edit", "edit"),
        key("m", "combine('merge')", "merge"),
        key("s", "combine('supersede')", "supersede"),
        key("n", "next_row", "skip"),
        key("u", "undo", "undo"),
        key("o", "name_entry", "other entry"),
        key("tab", "next_related", "next entry"),
        key("enter", "mark_seen", "mark all as seen"),
        *LIST_KEYS,
    ]

    def __init__(self, commands: Commands, changes: Changes) -> None:
        super().__init__(commands, changes)
        self._waiting: dict[str, Waiting] = {}
        # The candidates whose related entries have been looked up, with the one in sight first.
        self._detailed: dict[str, Waiting] = {}
        # These leave the list at once, and come back if their decision fails.
        self._being_decided: set[str] = set()
        self._decisions: list[_Decision] = []
        self._overview: ReviewOverview | None = None
        self._team_files: dict[str, WorkingVersion] = {}
        self._return_to: str | None = None

    def summary(self) -> str:
        """Return the line that is left on the terminal."""
        decided = sum(len(decision.paths) for decision in self._decisions)
        if not decided and not self._waiting:
            return "The inbox is empty."
        return f"Decided {decided}; {len(self._waiting)} still waiting."

    # The list

    async def load(self) -> None:
        listed = await self.commands.run("inbox", self.commands.here, all=True, budget=EVERYTHING)
        self._waiting = {candidate.path: candidate for candidate in listed.candidates}
        if not self.is_loaded:
            self.read_after_drawing("overview", self._load_overview)

    async def _load_overview(self) -> None:
        """Test the premises and read the history, which the first screen does not wait for."""
        overview: ReviewOverview = await self.commands.run("review", self.commands.here, budget=EVERYTHING)
        self._overview = overview
        self._team_files = {version.path: version for version in overview.team}
        self.reload()

    def all_rows(self) -> list[Row]:
        rows = [
            _to_row(waiting) for path, waiting in self._waiting.items() if path not in self._being_decided
        ]
        rows += [Row(path, layout.below_folder(path), _TEAM_FILES) for path in self._team_files]
        if self._overview:
            rows += [Row(change.path, change.subject, _DIRECT_CHANGES) for change in self._overview.captured]
        return rows

    def show_rows(self) -> None:
        super().show_rows()
        if self._return_to in self._waiting:
            self.list.move_to_key(self._return_to)
            self._return_to = None
            super().show_rows()

    def path_of(self, row: Row) -> str:
        return self._waiting[row.key].target if row.key in self._waiting else row.key

    def searched_text(self, row: Row) -> str:
        text = super().searched_text(row)
        if waiting := self._waiting.get(row.key):
            text += f" {waiting.target} {waiting.text}"
        return text

    # The panes

    async def load_details(self, row: Row) -> None:
        if row.key in self._waiting:
            [waiting] = (await self.commands.run("inbox", self.commands.everywhere, id=row.key)).candidates
            earlier = self._detailed.get(row.key)
            if earlier and earlier.revision == waiting.revision:
                waiting = replace(waiting, related=_in_earlier_order(waiting.related, earlier.related))
            if row.key in self._waiting:
                self._waiting[row.key] = waiting
                self._detailed[row.key] = waiting

    def show_details(self, row: Row) -> None:
        if row.group == _TEAM_FILES:
            state = drawing.plain("In your working tree, and not in force until you accept it.\n", "yellow")
            self.show_summary(row.key, state + drawing.source_text(self._team_files[row.key].text))
        elif row.group == _DIRECT_CHANGES:
            advice = "This went in without a review. Entries (2) has its versions, and can retire it."
            self.show_summary(row.key, drawing.plain(f"{row.title}\n\n{advice}"))
        else:
            self._show_candidate(row)
            self._show_related(row)

    def _show_candidate(self, row: Row) -> None:
        waiting = self._waiting[row.key]
        body, fields = drawing.split_fields(waiting.text)
        parts = [drawing.source_text(body), *fields]
        parts += [drawing.labelled("trigger", sentence) for sentence in waiting.triggers]
        if waiting.note and waiting.imported_from:
            parts.append(drawing.plain(waiting.note, "dim"))
        elif waiting.note:
            parts.insert(0, drawing.plain(waiting.note, "yellow"))
        self.upper.show(f"{waiting.action.capitalize()} {waiting.target}", *parts, subject=row.key)

    def _show_related(self, row: Row) -> None:
        related = self._related()
        waiting = self._detailed.get(row.key)
        # The text of a retirement is already what would go.
        if not related or waiting is None or (waiting.action == "retire" and waiting.diff):
            self.lower.display = False
            return
        entry = related[0]
        text = drawing.source_text(entry.text)
        if waiting.diff and entry.path == waiting.target:
            text = drawing.diff_text(waiting.diff)
        title = f"{RELATIONS[entry.relation].capitalize()} {place(entry.path, entry.section)}"
        self.lower.show(title, text, subject=row.key + entry.path)

    def _current(self) -> Waiting | None:
        """Return the candidate under the cursor."""
        line = self.list.current
        return self._waiting.get(line.key) if isinstance(line, Row) else None

    def _related(self) -> list[Related]:
        """Return the stored list of the entries beside the current candidate, the one in sight first."""
        waiting = self._current()
        detailed = self._detailed.get(waiting.path) if waiting else None
        if waiting and detailed and detailed.revision == waiting.revision:
            return detailed.related
        return []

    # Keys

    def offers(self, action: str) -> bool:
        if action == "mark_seen":
            return self.list.current_group == _DIRECT_CHANGES
        if action == "accept_team_file":
            is_on_file = self.list.current_group == _TEAM_FILES and isinstance(self.list.current, Row)
            return is_on_file and not self.list.selected
        if action == "next_related":
            return len(self._related()) > 1
        if action == "decide":
            return bool(self.list.chosen())
        waiting = None if self.list.selected else self._current()
        if action == "edit":
            return waiting is not None
        if action in ("combine", "name_entry"):
            return waiting is not None and waiting.action in ("add", "replace")
        return super().offers(action)

    def action_decide(self, verb: str) -> None:
        """Accept or reject. Anything but the one candidate in sight needs a yes."""
        rows = self.list.chosen()
        if rows == [self.list.current]:
            self._decide(verb, rows)
        else:
            question = f"{verb.capitalize()} {counted(len(rows), 'candidate')}?"
            self.confirm(question, rows, partial(self._decide, verb, rows))

    def action_combine(self, verb: str) -> None:
        """Merge into the entry in sight, or supersede it. With none in sight, ask for one."""
        if not self._related():
            self.action_name_entry()
            return
        entry = self._related()[0]
        rows = self.list.chosen()
        self._decide(verb, rows, target=entry.path, section=entry.section, target_base=entry.revision)

    def _decide(self, verb: str, rows: list[Row], **target: str | None) -> None:
        paths = [row.key for row in rows]
        bases = [row.revision for row in rows]
        subject = rows[0].title if len(rows) == 1 else counted(len(rows), "candidate")

        async def decide() -> Line:
            scope = self.commands.everywhere
            try:
                result = await self.commands.run(f"review {verb}", scope, ids=paths, base=bases, **target)
            finally:
                self._being_decided.difference_update(paths)
            self._decisions.append(_Decision(result.commit, paths))
            self._waiting = {path: waiting for path, waiting in self._waiting.items() if path not in paths}
            return done(f"{_PAST[verb]}: {subject}", result)

        self._being_decided.update(paths)
        self.show_rows()
        self.change(decide)

    def action_accept_team_file(self) -> None:
        """Put a file of the team's folder in force. That makes no commit, so it cannot be undone here."""
        assert self.list.current
        version = self._team_files[self.list.current.key]

        async def accept() -> Line:
            values = {"ids": [version.path], "base": [version.revision]}
            try:
                result = await self.commands.run("review accept", self.commands.here, **values)
            finally:
                self.read_in_background("overview", self._load_overview)
            return done(f"Accepted. To take it back: memory team mute {version.path} --here", result)

        self.change(accept)

    def action_undo(self) -> None:
        async def undo() -> Line:
            if not self._decisions:
                return Line("There is nothing to undo.")
            decision = self._decisions[-1]
            result = await self.commands.run("review undo", self.commands.everywhere, commit=decision.commit)
            self._decisions.pop()
            self._return_to = decision.paths[0]
            await self.load()
            return done(result.message, result)

        self.change(undo)

    def action_edit(self) -> None:
        [row] = self.list.chosen()
        message = "Edited. It still needs your decision."
        self.edit_in_editor("review edit", self.commands.everywhere, message, id=row.key)

    def action_next_related(self) -> None:
        related = self._related()
        related.append(related.pop(0))
        self.show_rows()

    def action_name_entry(self) -> None:
        [row] = self.list.chosen()

        def answered(name: str | None) -> None:
            if name:
                self.read_in_background("named entry", partial(self._put_beside, row, name))

        self.app.push_screen(
            Ask("Which existing entry goes beside this?", [row.title], "its path or id"), answered
        )

    async def _put_beside(self, row: Row, name: str) -> None:
        found = await self.commands.run("read", self.commands.everywhere, path=name, all=True)
        await self.load_details(row)
        if row.key not in self._detailed:
            return
        for file in found.files:
            body, _fields = drawing.split_fields(file.text)
            entry = Related(file.path, file.section, file.revision, relation="target", text=body)
            self._detailed[row.key].related.insert(0, entry)
        self.say(Line("Press m to merge into it, or s to supersede it."))
        self.show_rows()

    def action_mark_seen(self) -> None:
        """Mark the direct changes as seen. One mark covers every project, so all must be in sight."""
        overview = self._overview
        assert overview
        listed = [row for row in self.list.rows if row.group == _DIRECT_CHANGES]

        async def mark() -> Line:
            result = await self.commands.run("review done", self.commands.everywhere, commit=overview.commit)
            self._overview = None
            return done(result.message, result)

        listed_paths = {row.key for row in listed}
        hidden = [
            row for row in self.all_rows() if row.group == _DIRECT_CHANGES and row.key not in listed_paths
        ]
        if hidden:
            self.confirm("Also mark these as seen, which are not listed?", hidden, partial(self.change, mark))
        else:
            self.change(mark)


def _to_row(waiting: Waiting) -> Row:
    """Return a candidate's row, under its project and the file or the agent that it came from."""
    project = layout.slug_of(waiting.target) or "global"
    return Row(
        key=waiting.path,
        title=waiting.title,
        group=f"{waiting.imported_from or waiting.source or 'unknown source'} → {project}",
        revision=waiting.revision,
        mark="replaces" if waiting.action == "replace" else "",
    )


def _in_earlier_order(found: list[Related], earlier: list[Related]) -> list[Related]:
    """Return the entries just found, so that the one in sight stays there, even if the person named it."""
    if not earlier:
        return found
    in_sight = next((entry for entry in found if entry.path == earlier[0].path), None)
    if in_sight is None and earlier[0].relation == "target":
        in_sight = earlier[0]
    if in_sight is None:
        return found
    return [in_sight, *(entry for entry in found if entry is not in_sight)]
