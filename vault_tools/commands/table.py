"""Every command, once. Every frontend, and the reference page, is made from these rows."""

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


class Command(NamedTuple):
    """`handler` is `module:function` in this package; its annotations give the request and result types.

    R reads. A adds something that is not guidance. P needs a person.
    `strict` is what `review: strict` does when no person has confirmed the call.
    `tasks` are its task types, where the one made from its name will not do.
    `question` words what a person is asked to confirm, where the request's own values do not say it all.
    `rebinds` and `resumes_erasure` leave out the warning about the very state that the command mends.
    """

    name: str
    level: Level
    handler: str
    summary: str
    frontends: tuple[str, ...] = SHARED
    strict: Literal["runs", "proposes", "refuses"] = "runs"
    aliases: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    question: str | None = None
    rebinds: bool = False
    resumes_erasure: bool = False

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


def _guarded(
    name: str, handler: str, summary: str, frontends: tuple[str, ...] = SHARED, **more: Any
) -> Command:
    """An operation that changes guidance, or what guards it."""
    return Command(name, "P", handler, summary, frontends, strict="refuses", **more)


_ROWS = (
    Command("search", "R", "search:search", "Find entries by keywords or by a question", MCP),
    Command(
        "context",
        "R",
        "context:context",
        "Pack the guidance for a task into a budget",
        MCP,
        tasks=("context.build",),
    ),
    Command("read", "R", "read:read", "Show one file, or all of a project's guidance", MCP),
    Command("index", "R", "index:index", "List the readable files", aliases=("list",)),
    Command(
        "capture", "P", "capture:capture", "Save a lesson that the person asked for", MCP, strict="proposes"
    ),
    Command(
        "remember", "P", "remember:remember", "Save a plain fact or a preference", MCP, strict="proposes"
    ),
    Command("propose", "A", "propose:propose", "Put a lesson or a fact in the inbox, to wait for a yes", MCP),
    _guarded("save", "save:save", "Replace or create a guidance file"),
    _guarded("set", "set:set_parts", "Change one part or field of an entry"),
    _guarded("move", "move:move", "Move an entry to another project, or make it global"),
    _guarded("retire", "retire:retire", "Remove an entry; Git keeps it"),
    _guarded("edit", "edit:edit", "Open an entry in your editor", LOCAL),
    _guarded("commit", "commit:commit", "Commit what you edited by hand", SCRIPTS),
    _guarded("sync", "sync:sync", "Exchange commits with the vault's Git remote", LOCAL),
    Command(
        "forget",
        "P",
        "forget:forget",
        "Erase something for good, from history too",
        (*LOCAL, "mcp"),
        question="forget:question",
        resumes_erasure=True,
    ),
    Command("log write", "A", "log:write", "Record a decision", MCP),
    Command("log search", "R", "log:search_decisions", "Find out why something was decided", MCP),
    Command(
        "handoff write",
        "A",
        "handoff:write",
        "Leave unfinished work for the next session",
        MCP,
        tasks=("handoff.write", "handoff.update"),
    ),
    Command("handoff read", "R", "handoff:read", "Pick up a handoff", MCP),
    Command("handoff list", "R", "handoff:list_slots", "List the waiting handoffs"),
    Command("handoff clear", "A", "handoff:clear", "Remove a handoff that was picked up"),
    Command("inbox", "R", "inbox:inbox", "List or show the candidates that wait for a yes", MCP),
    Command("review", "P", "review:overview", "Go through the inbox, one key for each candidate", LOCAL),
    _guarded(
        "review accept", "review:accept", "Make candidates guidance", MCP, question="review:confirm_accept"
    ),
    _guarded("review reject", "review:reject", "Turn candidates down for good"),
    _guarded("review merge", "review:merge", "Add what candidates say to an existing entry"),
    _guarded("review supersede", "review:supersede", "Put candidates in the place of an existing entry"),
    _guarded("review edit", "review:edit", "Reword a candidate, which then still waits", LOCAL),
    _guarded("review undo", "review:undo", "Take back a review decision"),
    _guarded("review done", "review:done", "Mark what was captured directly as seen"),
    Command(
        "scratch", "A", "scratch:scratch", "Keep a working note for a week, or for one conversation", MCP
    ),
    Command("observe", "A", "observe:observe", "Report events from which preferences may be proposed", MCP),
    Command("prefs", "R", "prefs:prefs", "Show the active and pending preferences, and why", MCP),
    Command(
        "learn",
        "A",
        "learn:learn",
        "Record a finished task; three alike make a candidate",
        tasks=("loop.coordinate",),
    ),
    Command(
        "loop reflect",
        "A",
        "task_only.loop:reflect",
        "Record a run and its reflection",
        TASK,
        tasks=("loop.reflect",),
    ),
    Command(
        "loop suggest-policies",
        "R",
        "task_only.loop:suggest",
        "Group the runs' advice",
        TASK,
        tasks=("loop.suggest-policies",),
    ),
    Command(
        "loop generate-candidate",
        "A",
        "task_only.loop:generate",
        "Propose what three runs agree on",
        TASK,
        tasks=("loop.generate-candidate",),
    ),
    Command("checkpoint", "A", "checkpoint:checkpoint", "Save a conversation's new turns, once", MCP),
    Command(
        "reflect prepare",
        "A",
        "reflect:prepare",
        "Get a conversation's unreviewed turns, and a schema",
        tasks=("reflection.prepare",),
    ),
    Command(
        "reflect apply",
        "A",
        "reflect:apply",
        "Turn a review of a conversation into candidates",
        tasks=("reflection.apply",),
    ),
    Command(
        "reflection record",
        "A",
        "task_only.reflection:count",
        "Count turns, and say when a review is due",
        TASK,
        tasks=("reflection.record",),
    ),
    Command("reflect run", "P", "reflect:run", "Review a conversation through the configured model", LOCAL),
    Command("ask", "P", "ask:ask", "Answer from memory, through the configured model", LOCAL),
    Command("curate", "A", "curate:curate", "Propose merging duplicates and retiring what is stale", SCRIPTS),
    Command("procedure export", "P", "procedure:export", "Write a procedure as a skill's SKILL.md", LOCAL),
    Command("check", "R", "check:check", "Test the premises of the entries; exits 1 if one fails"),
    Command("run-checks", "P", "run_checks:run_checks", "Also run the approved cmd: checks", LOCAL),
    Command("conflicts", "R", "conflicts:conflicts", "List entries that repeat or contradict each other"),
    Command("history", "R", "history:history", "List the versions of an entry", MCP),
    Command("diff", "R", "diff:diff", "Compare two versions of an entry", MCP),
    _guarded(
        "rollback",
        "rollback:rollback",
        "Bring back an earlier version, or a retired entry",
        MCP,
        question="rollback:confirm_rollback",
    ),
    Command("status", "R", "status:status", "Show where things stand", MCP, aliases=("stats",)),
    Command("doctor", "R", "doctor:doctor", "Look for problems; exits 1 if there is one", SCRIPTS),
    Command("project list", "P", "project:list_projects", "List the projects and their folders"),
    Command("project bind", "P", "project:bind", "Bind a folder to a project on this machine", rebinds=True),
    Command("project unbind", "P", "project:unbind", "Forget a folder's project"),
    _guarded("project rename", "project:rename", "Rename a project, or merge it into another"),
    Command("project pause", "P", "project:pause", "Stop agents from proposing in a project"),
    Command("workspace list", "P", "workspace:list_workspaces", "List the vaults and their folders", SCRIPTS),
    _guarded(
        "workspace add",
        "workspace:add",
        "Give the repositories below a folder their own vault",
        SCRIPTS,
    ),
    _guarded("workspace remove", "workspace:remove", "Unbind a workspace; its vault stays on disk", SCRIPTS),
    Command("restricted list", "P", "restricted:list_sealed", "List the sealed entries", LOCAL),
    Command("restricted read", "P", "restricted:read", "Show a sealed entry", LOCAL),
    Command("restricted search", "P", "restricted:search", "Find sealed entries by keywords", LOCAL),
    _guarded("restricted edit", "restricted:edit", "Change a sealed entry", LOCAL),
    _guarded("restricted seal", "restricted:seal", "Seal an entry that is plain text", LOCAL),
    Command("restricted key export", "P", "restricted:export_key", "Copy the sealing key to a file", LOCAL),
    Command(
        "restricted key import", "P", "restricted:import_key", "Add a sealing key from another machine", LOCAL
    ),
    _guarded(
        "import",
        "import_:import_path",
        "Bring in notes, chats, instruction files or a pack",
        SCRIPTS,
        tasks=("import.file", "import.chatgpt"),
    ),
    Command("export", "P", "export:export", "Write entries to an encrypted pack", LOCAL),
    Command("hook session-start", "P", "hook:session_start", "Give a new session its context", TERMINAL),
    Command("hook prompt", "P", "hook:prompt", "Give a prompt the entries that bear on it", TERMINAL),
    Command(
        "install",
        "P",
        "install.command:install",
        "Set up the vault, a model and your coding clients",
        TERMINAL,
    ),
    Command("uninstall", "P", "uninstall:uninstall", "Remove the set-up; all data stays", TERMINAL),
    Command("verify", "P", "verify:verify", "Check the installation", TERMINAL),
    Command("task", "P", "task:task", "Run one JSON task", TERMINAL),
    Command("mcp", "P", "mcp:mcp", "Serve the vault over MCP", TERMINAL),
    Command("serve", "P", "serve:serve", "Keep the index and the model loaded", TERMINAL),
    Command("create", "A", "task_only.create:create", "Propose an entry of any type", TASK),
    _guarded("decide", "task_only.decide:decide", "Decide on a candidate", TASK, tasks=("memory.review",)),
    Command("config get", "P", "config:get", "Show the settings", SCRIPTS, aliases=("config", "config list")),
    _guarded("config set", "config:set_value", "Change a setting", SCRIPTS),
    _guarded("config unset", "config:unset", "Give a setting its default again", SCRIPTS),
    Command("model status", "P", "model:status", "Say which model search uses", SCRIPTS, aliases=("model",)),
    Command("model fetch", "P", "model:fetch", "Get a model and use it", LOCAL),
)

COMMANDS = {row.name: row for row in _ROWS}
SPELLINGS = {spelling: row for row in _ROWS for spelling in (row.name, *row.aliases)}
TASKS = {
    name: row
    for row in _ROWS
    for name in row.tasks or [row.name.replace(" ", ".") if " " in row.name else f"memory.{row.name}"]
    if "task" in row.frontends
}
