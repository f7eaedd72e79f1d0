"""Every operation, once. The CLI, the Python API and the reference page are all made from these rows."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, NamedTuple

Level = Literal["R", "A", "P"]

TERMINAL = ("cli",)
LOCAL = ("cli", "api")


class Operation(NamedTuple):
    """`handler` is `module:function` in this package; its annotations give the request and result types.

    R reads. A adds something that is not guidance. P needs a person.
    `strict` is what `review: strict` does when no person has confirmed the call.
    """

    name: str
    level: Level
    handler: str
    summary: str
    ways: tuple[str, ...] = LOCAL
    strict: Literal["runs", "proposes", "refuses"] = "runs"
    aliases: tuple[str, ...] = ()

    def function(self) -> Callable[[Any, Any], Any]:
        module, _, name = self.handler.partition(":")
        function: Callable[[Any, Any], Any] = getattr(import_module(f"{__package__}.{module}"), name)
        return function

    def request_type(self) -> Any:
        return self.function().__annotations__["request"]

    def result_type(self) -> Any:
        return self.function().__annotations__["return"]


def _guarded(name: str, handler: str, summary: str, ways: tuple[str, ...] = LOCAL) -> Operation:
    """An operation that changes guidance, or what guards it."""
    return Operation(name, "P", handler, summary, ways, strict="refuses")


_ROWS = (
    Operation("search", "R", "recall:search", "Find entries by keywords or by a question"),
    Operation("context", "R", "context:context", "Pack the guidance for a task into a budget"),
    Operation("read", "R", "reading:read", "Show one file, or all of a project's guidance"),
    Operation("index", "R", "listing:index", "List the readable files", aliases=("list",)),
    Operation(
        "capture", "P", "lessons:capture", "Save a lesson that the person asked for", strict="proposes"
    ),
    Operation("remember", "P", "lessons:remember", "Save a plain fact or a preference", strict="proposes"),
    Operation("propose", "A", "lessons:propose", "Put a lesson or a fact in the inbox, to wait for a yes"),
    _guarded("save", "changes:save", "Replace or create a guidance file"),
    _guarded("set", "changes:set_parts", "Change one part or field of an entry"),
    _guarded("move", "changes:move", "Move an entry to another project, or make it global"),
    _guarded("retire", "changes:retire", "Remove an entry; Git keeps it"),
    _guarded("edit", "by_hand:edit", "Open an entry in your editor"),
    _guarded("commit", "by_hand:commit", "Commit what you edited by hand"),
    Operation("log write", "A", "decisions:write", "Record a decision"),
    Operation("log search", "R", "recall:search_decisions", "Find out why something was decided"),
    Operation("handoff write", "A", "handoffs:write", "Leave unfinished work for the next session"),
    Operation("handoff read", "R", "handoffs:read", "Pick up a handoff"),
    Operation("handoff list", "R", "handoffs:list_slots", "List the waiting handoffs"),
    Operation("handoff clear", "A", "handoffs:clear", "Remove a handoff that was picked up"),
    Operation("inbox", "R", "inbox:inbox", "List or show the candidates that wait for a yes"),
    Operation("review", "P", "agenda:agenda", "Go through the inbox, one key for each candidate"),
    _guarded("review accept", "review:accept", "Make candidates guidance"),
    _guarded("review reject", "review:reject", "Turn candidates down for good"),
    _guarded("review merge", "review:merge", "Add what candidates say to an existing entry"),
    _guarded("review supersede", "review:supersede", "Put candidates in the place of an existing entry"),
    _guarded("review edit", "review:edit", "Reword a candidate, which then still waits"),
    _guarded("review undo", "review:undo", "Take back a review decision"),
    _guarded("review done", "agenda:done", "Mark what was captured directly as seen"),
    Operation("check", "R", "checks:check", "Test the premises of the entries; exits 1 if one fails"),
    Operation("run-checks", "P", "checks:run_checks", "Also run the approved cmd: checks"),
    Operation("conflicts", "R", "conflicts:conflicts", "List entries that repeat or contradict each other"),
    Operation("history", "R", "versions:history", "List the versions of an entry"),
    Operation("diff", "R", "versions:diff", "Compare two versions of an entry"),
    _guarded("rollback", "versions:rollback", "Bring back an earlier version, or a retired entry"),
    Operation("status", "R", "status:status", "Show where things stand", aliases=("stats",)),
    Operation("doctor", "R", "doctor:doctor", "Look for problems; exits 1 if there is one"),
    Operation("project list", "P", "projects:list_projects", "List the projects and their folders"),
    Operation("project bind", "P", "projects:bind", "Bind a folder to a project on this machine"),
    Operation("project unbind", "P", "projects:unbind", "Forget a folder's project"),
    _guarded("project rename", "projects:rename", "Rename a project, or merge it into another"),
    Operation("project pause", "P", "projects:pause", "Stop agents from proposing in a project"),
    Operation("workspace list", "P", "workspaces:list_workspaces", "List the vaults and their folders"),
    _guarded("workspace add", "workspaces:add", "Give the repositories below a folder a vault of their own"),
    _guarded("workspace remove", "workspaces:remove", "Unbind a workspace; its vault stays on disk"),
    Operation("restricted list", "P", "restricted:list_sealed", "List the sealed entries"),
    Operation("restricted read", "P", "restricted:read", "Show a sealed entry"),
    Operation("restricted search", "P", "restricted:search", "Find sealed entries by keywords"),
    _guarded("restricted edit", "restricted:edit", "Change a sealed entry"),
    _guarded("restricted seal", "restricted:seal", "Seal an entry that is plain text"),
    Operation("restricted key export", "P", "keys:export_key", "Copy the sealing key to a file"),
    Operation("restricted key import", "P", "keys:import_key", "Add a sealing key from another machine"),
    _guarded("import", "importing:import_path", "Bring in notes, chats, instruction files or a pack"),
    Operation("export", "P", "exporting:export", "Write entries to an encrypted pack"),
    Operation("hook session-start", "P", "hooks:session_start", "Give a new session its context", TERMINAL),
    Operation("hook prompt", "P", "hooks:prompt", "Give a prompt the entries that bear on it", TERMINAL),
    _guarded("install", "installing:install", "Set up the vault, a model and your coding clients", TERMINAL),
    Operation("uninstall", "P", "installing:uninstall", "Remove the set-up; all data stays", TERMINAL),
    Operation("verify", "P", "verifying:verify", "Check the installation", TERMINAL),
    Operation("config get", "P", "config:get", "Show the settings", aliases=("config", "config list")),
    _guarded("config set", "config:set_value", "Change a setting"),
    _guarded("config unset", "config:unset", "Give a setting its default again"),
    Operation("model status", "P", "models:status", "Say which model search uses", aliases=("model",)),
    Operation("model fetch", "P", "models:fetch", "Get a model and use it"),
)

OPERATIONS = {row.name: row for row in _ROWS}
SPELLINGS = {spelling: row for row in _ROWS for spelling in (row.name, *row.aliases)}
