"""Every operation, once. Every way in, and the reference page, is made from these rows."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, NamedTuple

Level = Literal["R", "A", "P"]

TERMINAL = ("cli",)
TASK = ("task",)
LOCAL = ("cli", "api")
SCRIPTS = (*LOCAL, "task")
# The resident process has no terminal to ask at, and others wait while it works: no prompts, no long jobs.
SHARED = (*SCRIPTS, "socket")
MCP = (*SHARED, "mcp")


class Operation(NamedTuple):
    """`handler` is `module:function` in this package; its annotations give the request and result types.

    R reads. A adds something that is not guidance. P needs a person.
    `strict` is what `review: strict` does when no person has confirmed the call.
    `tasks` are its task types, where the one made from its name will not do.
    `question` words what a person is asked to confirm, where the request's own values do not say it all.
    """

    name: str
    level: Level
    handler: str
    summary: str
    ways: tuple[str, ...] = SHARED
    strict: Literal["runs", "proposes", "refuses"] = "runs"
    aliases: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    question: str = "questions:of_values"

    @property
    def is_hook(self) -> bool:
        """Its values come from a client's JSON, so it takes no options."""
        return self.name.startswith("hook ")

    def function(self) -> Callable[[Any, Any], Any]:
        return load(self.handler)

    def request_type(self) -> Any:
        return self.function().__annotations__["request"]

    def result_type(self) -> Any:
        return self.function().__annotations__["return"]


def load(reference: str) -> Callable[[Any, Any], Any]:
    module, _, name = reference.partition(":")
    function: Callable[[Any, Any], Any] = getattr(import_module(f".{module}", __package__), name)
    return function


def _guarded(name: str, handler: str, summary: str, ways: tuple[str, ...] = SHARED, **more: Any) -> Operation:
    """An operation that changes guidance, or what guards it."""
    return Operation(name, "P", handler, summary, ways, strict="refuses", **more)


_ROWS = (
    Operation("search", "R", "recall:search", "Find entries by keywords or by a question", MCP),
    Operation(
        "context",
        "R",
        "context:context",
        "Pack the guidance for a task into a budget",
        MCP,
        tasks=("context.build",),
    ),
    Operation("read", "R", "reading:read", "Show one file, or all of a project's guidance", MCP),
    Operation("index", "R", "listing:index", "List the readable files", aliases=("list",)),
    Operation(
        "capture", "P", "lessons:capture", "Save a lesson that the person asked for", MCP, strict="proposes"
    ),
    Operation(
        "remember", "P", "lessons:remember", "Save a plain fact or a preference", MCP, strict="proposes"
    ),
    Operation(
        "propose", "A", "lessons:propose", "Put a lesson or a fact in the inbox, to wait for a yes", MCP
    ),
    _guarded("save", "changes:save", "Replace or create a guidance file"),
    _guarded("set", "changes:set_parts", "Change one part or field of an entry"),
    _guarded("move", "changes:move", "Move an entry to another project, or make it global"),
    _guarded("retire", "changes:retire", "Remove an entry; Git keeps it"),
    _guarded("edit", "by_hand:edit", "Open an entry in your editor", LOCAL),
    _guarded("commit", "by_hand:commit", "Commit what you edited by hand", SCRIPTS),
    _guarded("sync", "syncing:sync", "Exchange commits with the vault's Git remote", LOCAL),
    Operation(
        "forget",
        "P",
        "forgetting:forget",
        "Erase something for good, from history too",
        (*LOCAL, "mcp"),
        question="forgetting:question",
    ),
    Operation("log write", "A", "decisions:write", "Record a decision", MCP),
    Operation("log search", "R", "recall:search_decisions", "Find out why something was decided", MCP),
    Operation(
        "handoff write",
        "A",
        "handoffs:write",
        "Leave unfinished work for the next session",
        MCP,
        tasks=("handoff.write", "handoff.update"),
    ),
    Operation("handoff read", "R", "handoffs:read", "Pick up a handoff", MCP),
    Operation("handoff list", "R", "handoffs:list_slots", "List the waiting handoffs"),
    Operation("handoff clear", "A", "handoffs:clear", "Remove a handoff that was picked up"),
    Operation("inbox", "R", "inbox:inbox", "List or show the candidates that wait for a yes", MCP),
    Operation("review", "P", "agenda:agenda", "Go through the inbox, one key for each candidate", LOCAL),
    _guarded("review accept", "review:accept", "Make candidates guidance", MCP, question="questions:accept"),
    _guarded("review reject", "review:reject", "Turn candidates down for good"),
    _guarded("review merge", "review:merge", "Add what candidates say to an existing entry"),
    _guarded("review supersede", "review:supersede", "Put candidates in the place of an existing entry"),
    _guarded("review edit", "review:edit", "Reword a candidate, which then still waits", LOCAL),
    _guarded("review undo", "review:undo", "Take back a review decision"),
    _guarded("review done", "agenda:done", "Mark what was captured directly as seen"),
    Operation(
        "scratch", "A", "scratch:scratch", "Keep a working note for a week, or for one conversation", MCP
    ),
    Operation(
        "observe", "A", "observing:observe", "Report events from which preferences may be proposed", MCP
    ),
    Operation("prefs", "R", "preferences:prefs", "Show the active and pending preferences, and why", MCP),
    Operation(
        "learn",
        "A",
        "runs:learn",
        "Record a finished task; three alike make a candidate",
        tasks=("loop.coordinate",),
    ),
    Operation(
        "loop reflect", "A", "runs:reflect", "Record a run and its reflection", TASK, tasks=("loop.reflect",)
    ),
    Operation(
        "loop suggest-policies",
        "R",
        "runs:suggest",
        "Group the runs' advice",
        TASK,
        tasks=("loop.suggest-policies",),
    ),
    Operation(
        "loop generate-candidate",
        "A",
        "runs:generate",
        "Propose what three runs agree on",
        TASK,
        tasks=("loop.generate-candidate",),
    ),
    Operation("checkpoint", "A", "checkpoints:checkpoint", "Save a conversation's new turns, once", MCP),
    Operation(
        "reflect prepare",
        "A",
        "reflection:prepare",
        "Get a conversation's unreviewed turns, and a schema",
        tasks=("reflection.prepare",),
    ),
    Operation(
        "reflect apply",
        "A",
        "reflection:apply",
        "Turn a review of a conversation into candidates",
        tasks=("reflection.apply",),
    ),
    Operation(
        "reflection record",
        "A",
        "checkpoints:count",
        "Count turns, and say when a review is due",
        TASK,
        tasks=("reflection.record",),
    ),
    Operation(
        "reflect run", "P", "reflection:run", "Review a conversation through the configured model", LOCAL
    ),
    Operation("ask", "P", "asking:ask", "Answer from memory, through the configured model", LOCAL),
    Operation(
        "curate", "A", "curating:curate", "Propose merging duplicates and retiring what is stale", SCRIPTS
    ),
    Operation("procedure export", "P", "procedures:export", "Write a procedure as a skill's SKILL.md", LOCAL),
    Operation("check", "R", "checks:check", "Test the premises of the entries; exits 1 if one fails"),
    Operation("run-checks", "P", "checks:run_checks", "Also run the approved cmd: checks", LOCAL),
    Operation("conflicts", "R", "conflicts:conflicts", "List entries that repeat or contradict each other"),
    Operation("history", "R", "versions:history", "List the versions of an entry", MCP),
    Operation("diff", "R", "versions:diff", "Compare two versions of an entry", MCP),
    _guarded(
        "rollback",
        "versions:rollback",
        "Bring back an earlier version, or a retired entry",
        MCP,
        question="questions:rollback",
    ),
    Operation("status", "R", "status:status", "Show where things stand", MCP, aliases=("stats",)),
    Operation("doctor", "R", "doctor:doctor", "Look for problems; exits 1 if there is one", SCRIPTS),
    Operation("project list", "P", "projects:list_projects", "List the projects and their folders"),
    Operation("project bind", "P", "projects:bind", "Bind a folder to a project on this machine"),
    Operation("project unbind", "P", "projects:unbind", "Forget a folder's project"),
    _guarded("project rename", "renaming:rename", "Rename a project, or merge it into another"),
    Operation("project pause", "P", "projects:pause", "Stop agents from proposing in a project"),
    Operation(
        "workspace list", "P", "workspaces:list_workspaces", "List the vaults and their folders", SCRIPTS
    ),
    _guarded(
        "workspace add",
        "workspaces:add",
        "Give the repositories below a folder their own vault",
        SCRIPTS,
    ),
    _guarded("workspace remove", "workspaces:remove", "Unbind a workspace; its vault stays on disk", SCRIPTS),
    Operation("restricted list", "P", "restricted:list_sealed", "List the sealed entries", LOCAL),
    Operation("restricted read", "P", "restricted:read", "Show a sealed entry", LOCAL),
    Operation("restricted search", "P", "restricted:search", "Find sealed entries by keywords", LOCAL),
    _guarded("restricted edit", "restricted:edit", "Change a sealed entry", LOCAL),
    _guarded("restricted seal", "restricted:seal", "Seal an entry that is plain text", LOCAL),
    Operation("restricted key export", "P", "keys:export_key", "Copy the sealing key to a file", LOCAL),
    Operation(
        "restricted key import", "P", "keys:import_key", "Add a sealing key from another machine", LOCAL
    ),
    _guarded(
        "import",
        "importing:import_path",
        "Bring in notes, chats, instruction files or a pack",
        SCRIPTS,
        tasks=("import.file", "import.chatgpt"),
    ),
    Operation("export", "P", "exporting:export", "Write entries to an encrypted pack", LOCAL),
    Operation("hook session-start", "P", "hooks:session_start", "Give a new session its context", TERMINAL),
    Operation("hook prompt", "P", "hooks:prompt", "Give a prompt the entries that bear on it", TERMINAL),
    Operation(
        "install", "P", "installing:install", "Set up the vault, a model and your coding clients", TERMINAL
    ),
    Operation("uninstall", "P", "installing:uninstall", "Remove the set-up; all data stays", TERMINAL),
    Operation("verify", "P", "verifying:verify", "Check the installation", TERMINAL),
    Operation("task", "P", ".frontends.entrances:task", "Run one JSON task", TERMINAL),
    Operation("mcp", "P", ".frontends.entrances:mcp", "Serve the vault over MCP", TERMINAL),
    Operation("serve", "P", ".frontends.entrances:serve", "Keep the index and the model loaded", TERMINAL),
    Operation("create", "A", "generic:create", "Propose an entry of any type", TASK),
    _guarded("decide", "generic:decide", "Decide on a candidate", TASK, tasks=("memory.review",)),
    Operation(
        "config get", "P", "config:get", "Show the settings", SCRIPTS, aliases=("config", "config list")
    ),
    _guarded("config set", "config:set_value", "Change a setting", SCRIPTS),
    _guarded("config unset", "config:unset", "Give a setting its default again", SCRIPTS),
    Operation(
        "model status", "P", "models:status", "Say which model search uses", SCRIPTS, aliases=("model",)
    ),
    Operation("model fetch", "P", "models:fetch", "Get a model and use it", LOCAL),
)

OPERATIONS = {row.name: row for row in _ROWS}
SPELLINGS = {spelling: row for row in _ROWS for spelling in (row.name, *row.aliases)}
TASKS = {
    name: row
    for row in _ROWS
    for name in row.tasks or [row.name.replace(" ", ".") if " " in row.name else f"memory.{row.name}"]
    if "task" in row.ways
}
