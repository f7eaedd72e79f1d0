"""Every command, once. Every frontend, and the reference page, is made from these rows.

`python3 install` imports this module before any library is there, so it uses only the standard library.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, NamedTuple

# R reads. A adds something that is not guidance. P needs a person.
Level = Literal["R", "A", "P"]

# The frontends that can offer a command.
CLI_ONLY = ("cli",)
TASK_ONLY = ("task",)
INTERACTIVE = ("cli", "app", "api")
SCRIPTABLE = (*INTERACTIVE, "task")
# The resident process has no terminal to ask at, and others wait while it works: no prompts, no long jobs.
RESIDENT = (*SCRIPTABLE, "socket")
EVERYWHERE = (*RESIDENT, "mcp")


class Command(NamedTuple):
    """One row of the table."""

    name: str
    level: Level
    summary: str
    # `module:function` in this package. The function's annotations give the request and result types.
    handler: str
    frontends: tuple[str, ...]

    # Its other names on the command line and in the API.
    aliases: tuple[str, ...] = ()
    # Its task types, where the one made from its name will not do.
    tasks: tuple[str, ...] = ()
    # Frontends that call it for their own needs, without offering it.
    internal_to: tuple[str, ...] = ()
    # What `review: strict` makes it do when no person has confirmed the call.
    strict: Literal["runs", "proposes", "refuses"] = "runs"
    # Where an A command may write, besides the inbox. `*` stands for the call's project.
    writes: tuple[str, ...] = ()
    # These two leave out the warning about the very state that the command mends.
    rebinds: bool = False
    resumes_erasure: bool = False

    # The rest matters only to an MCP tool.
    # The `module:function` that words what a person confirms, where the request's values do not say it all.
    question: str | None = None
    # Fields that a model may not pass: they answer for the person, or are of use only at a terminal.
    withheld: tuple[str, ...] = ()
    # A field whose paths the handler follows into any project. A confined call may name only its own.
    unscoped_paths: str | None = None
    # It needs a person, and yet never replaces anything.
    only_adds: bool = False

    @property
    def is_hook(self) -> bool:
        """Whether its values come from a client's JSON, so that it takes no options."""
        return self.name.startswith("hook ")

    @property
    def task_types(self) -> tuple[str, ...]:
        """The types of the JSON tasks that run it: `memory.search`, `log.write`."""
        if "task" not in self.frontends:
            return ()
        if self.tasks:
            return self.tasks
        if " " in self.name:
            return (self.name.replace(" ", "."),)
        return (f"memory.{self.name}",)

    def own_folders(self, slug: str | None) -> list[str]:
        """Return the folders to which the writer holds it, if it runs without a person."""
        if self.level == "R":
            return []
        folders = [folder.replace("*", slug or "") for folder in self.writes if slug or "*" not in folder]
        return ["inbox", *folders]

    def function(self) -> Callable[[Any, Any], Any]:
        """Import and return its handler."""
        return load(self.handler)

    def request_type(self) -> Any:
        """Return the dataclass that its handler takes."""
        return self.function().__annotations__["request"]

    def result_type(self) -> Any:
        """Return the dataclass that its handler returns."""
        return self.function().__annotations__["return"]


def load(reference: str) -> Callable[[Any, Any], Any]:
    """Import and return the function that `module:function` names in this package."""
    module, _, name = reference.partition(":")
    function: Callable[[Any, Any], Any] = getattr(import_module(f".{module}", __package__), name)
    return function


# A row's first line says what the command is, and its second how it runs. Help lists them in this order.
# fmt: off
_ROWS = (
    # Recall
    Command("search", "R", "Find entries by keywords or by a question",
            "search:search", EVERYWHERE, withheld=("explain",)),
    Command("context", "R", "Pack the guidance for a task into a budget",
            "context:context", EVERYWHERE, tasks=("context.build",)),
    Command("read", "R", "Show one file, or all of a project's guidance",
            "read:read", EVERYWHERE),
    Command("index", "R", "List the readable files",
            "index:index", RESIDENT, aliases=("list",), internal_to=("mcp",)),

    # Guidance
    Command("capture", "P", "Save a lesson that the person asked for",
            "capture:capture", EVERYWHERE, strict="proposes", only_adds=True),
    Command("remember", "P", "Save a plain fact or a preference",
            "remember:remember", EVERYWHERE, strict="proposes"),
    Command("propose", "A", "Put a lesson or a fact in the inbox, to wait for a yes",
            "propose:propose", EVERYWHERE),
    Command("save", "P", "Replace or create a guidance file",
            "save:save", RESIDENT, strict="refuses"),
    Command("set", "P", "Change one part or field of an entry",
            "set:set_parts", RESIDENT, strict="refuses"),
    Command("move", "P", "Move an entry to another project, or make it global",
            "move:move", RESIDENT, strict="refuses"),
    Command("retire", "P", "Remove entries; Git keeps them",
            "retire:retire", RESIDENT, strict="refuses"),
    Command("edit", "P", "Open an entry in your editor",
            "edit:edit", INTERACTIVE, strict="refuses"),

    # Triggers
    Command("triggers", "R", "List the triggers and their counts, or try a call",
            "triggers:triggers", EVERYWHERE),
    Command("replay", "P", "Run the triggers over past transcripts",
            "replay:replay", SCRIPTABLE),

    # A team's lessons
    Command("share", "P", "Give an entry to the team, in the project's repository",
            "share:share", SCRIPTABLE, strict="refuses"),
    Command("team list", "P", "List the repository's lessons, and how each stands",
            "team:list_lessons", SCRIPTABLE),
    Command("team trust", "P", "Use the lessons on the repository's default branch",
            "team:trust", SCRIPTABLE, strict="refuses"),
    Command("team untrust", "P", "Stop using the repository's lessons",
            "team:untrust", SCRIPTABLE, strict="refuses"),
    Command("team mute", "P", "Stop using one of the team's lessons",
            "team:mute", SCRIPTABLE, strict="refuses"),

    # The vault's history
    Command("commit", "P", "Commit what you edited by hand",
            "commit:commit", SCRIPTABLE, strict="refuses"),
    Command("sync", "P", "Exchange commits with the vault's Git remote",
            "sync:sync", INTERACTIVE, strict="refuses"),
    Command("forget", "P", "Erase something for good, from history too",
            "forget:forget", (*INTERACTIVE, "mcp"), question="forget:question", resumes_erasure=True,
            withheld=("yes", "plan", "resume", "verify"), unscoped_paths="path"),

    # Decisions and handoffs
    Command("log write", "A", "Record a decision",
            "log:write", EVERYWHERE, writes=("logs/*",)),
    Command("log search", "R", "Find out why something was decided",
            "log:search_decisions", EVERYWHERE, withheld=("explain",)),
    Command("handoff write", "A", "Leave unfinished work for the next session",
            "handoff:write", EVERYWHERE, writes=("handoffs/*",), tasks=("handoff.write", "handoff.update")),
    Command("handoff read", "R", "Pick up a handoff",
            "handoff:read", EVERYWHERE),
    Command("handoff list", "R", "List the waiting handoffs",
            "handoff:list_slots", RESIDENT),
    Command("handoff clear", "A", "Remove a handoff that was picked up",
            "handoff:clear", RESIDENT, writes=("handoffs/*",)),

    # The inbox
    Command("inbox", "R", "List or show the candidates that wait for a yes",
            "inbox:inbox", EVERYWHERE),
    Command("review", "P", "Go through the inbox on one screen",
            "review.overview:overview", INTERACTIVE),
    Command("review accept", "P", "Make candidates guidance",
            "review.accept:accept", EVERYWHERE, strict="refuses", question="review.accept:confirm_accept"),
    Command("review reject", "P", "Turn candidates down for good",
            "review.reject:reject", RESIDENT, strict="refuses"),
    Command("review merge", "P", "Add what candidates say to an existing entry",
            "review.merge:merge", RESIDENT, strict="refuses"),
    Command("review supersede", "P", "Put candidates in the place of an existing entry",
            "review.supersede:supersede", RESIDENT, strict="refuses"),
    Command("review edit", "P", "Reword a candidate, which then still waits",
            "review.edit:edit", INTERACTIVE, strict="refuses"),
    Command("review undo", "P", "Take back a review decision",
            "review.undo:undo", RESIDENT, strict="refuses"),
    Command("review done", "P", "Mark what was captured directly as seen",
            "review.done:done", RESIDENT, strict="refuses"),

    # Learning from what happens
    Command("scratch", "A", "Keep a working note for a week, or for one conversation",
            "scratch:scratch", EVERYWHERE),
    Command("observe", "A", "Report events from which preferences may be proposed",
            "observe:observe", EVERYWHERE),
    Command("prefs", "R", "Show the active and pending preferences, and why",
            "prefs:prefs", EVERYWHERE),
    Command("learn", "A", "Record a finished task; three alike make a candidate",
            "learn:learn", RESIDENT, writes=("runs/*",), tasks=("loop.coordinate",)),
    Command("loop reflect", "A", "Record a run and its reflection",
            "task_only.loop:reflect", TASK_ONLY, writes=("runs/*",), tasks=("loop.reflect",)),
    Command("loop suggest-policies", "R", "Group the runs' advice",
            "task_only.loop:suggest", TASK_ONLY, tasks=("loop.suggest-policies",)),
    Command("loop generate-candidate", "A", "Propose what three runs agree on",
            "task_only.loop:generate", TASK_ONLY, tasks=("loop.generate-candidate",)),
    Command("checkpoint", "A", "Save a conversation's new turns, once",
            "checkpoint:checkpoint", EVERYWHERE, writes=("conversations/*",)),
    Command("reflect prepare", "A", "Get a conversation's unreviewed turns, and a schema",
            "reflect:prepare", RESIDENT, tasks=("reflection.prepare",)),
    Command("reflect apply", "A", "Turn a review of a conversation into candidates",
            "reflect:apply", RESIDENT, tasks=("reflection.apply",)),
    Command("reflection record", "A", "Count turns, and say when a review is due",
            "task_only.reflection:count", TASK_ONLY, tasks=("reflection.record",)),
    Command("reflect run", "P", "Review a conversation through the configured model",
            "reflect:run", INTERACTIVE),

    # Answers and upkeep
    Command("ask", "P", "Answer from memory, through the configured model",
            "ask:ask", INTERACTIVE),
    Command("curate", "A", "Propose merging duplicates and retiring what is stale",
            "curate:curate", SCRIPTABLE, writes=("records/used",)),
    Command("procedure export", "P", "Write a procedure as a skill's SKILL.md",
            "procedure:export", INTERACTIVE),
    Command("check", "R", "Test the premises of the entries; exits 1 if one fails",
            "check:check", RESIDENT),
    Command("run-checks", "P", "Also run the approved cmd: checks",
            "run_checks:run_checks", INTERACTIVE),
    Command("conflicts", "R", "List entries that repeat or contradict each other",
            "conflicts:conflicts", RESIDENT),

    # Versions
    Command("history", "R", "List an entry's versions, or the latest changes",
            "history:history", EVERYWHERE),
    Command("diff", "R", "Show an entry's last change, or compare two versions",
            "diff:diff", EVERYWHERE),
    Command("rollback", "P", "Bring back an earlier version, or a retired entry",
            "rollback:rollback", EVERYWHERE, strict="refuses", question="rollback:confirm_rollback"),

    # Where things stand
    Command("status", "R", "Show where things stand",
            "status:status", EVERYWHERE, aliases=("stats",)),
    Command("activity", "R", "Show which lessons helped, and which never did",
            "activity:activity", SCRIPTABLE),
    Command("doctor", "R", "Look for problems; exits 1 if there is one",
            "doctor:doctor", SCRIPTABLE),

    # Projects and workspaces
    Command("project list", "P", "List the projects and their folders",
            "project:list_projects", RESIDENT),
    Command("project bind", "P", "Bind a folder to a project on this machine",
            "project:bind", RESIDENT, rebinds=True),
    Command("project unbind", "P", "Forget a folder's project",
            "project:unbind", RESIDENT),
    Command("project rename", "P", "Rename a project, or merge it into another",
            "project:rename", RESIDENT, strict="refuses"),
    Command("project pause", "P", "Stop agents from proposing in a project",
            "project:pause", RESIDENT),
    Command("workspace list", "P", "List the vaults and their folders",
            "workspace:list_workspaces", SCRIPTABLE),
    Command("workspace add", "P", "Give the repositories below a folder their own vault",
            "workspace:add", SCRIPTABLE, strict="refuses"),
    Command("workspace remove", "P", "Unbind a workspace; its vault stays on disk",
            "workspace:remove", SCRIPTABLE, strict="refuses"),

    # Sealed entries
    Command("restricted list", "P", "List the sealed entries",
            "restricted:list_sealed", INTERACTIVE),
    Command("restricted read", "P", "Show a sealed entry",
            "restricted:read", INTERACTIVE),
    Command("restricted search", "P", "Find sealed entries by keywords",
            "restricted:search", INTERACTIVE),
    Command("restricted edit", "P", "Change a sealed entry",
            "restricted:edit", INTERACTIVE, strict="refuses"),
    Command("restricted seal", "P", "Seal an entry that is plain text",
            "restricted:seal", INTERACTIVE, strict="refuses"),
    Command("restricted key export", "P", "Copy the sealing key to a file",
            "restricted:export_key", INTERACTIVE),
    Command("restricted key import", "P", "Add a sealing key from another machine",
            "restricted:import_key", INTERACTIVE),

    # Import and export
    Command("import", "P", "Bring in notes, chats, instruction files or a pack",
            "import_:import_path", SCRIPTABLE, strict="refuses", tasks=("import.file", "import.chatgpt")),
    Command("export", "P", "Write entries to an encrypted pack",
            "export:export", INTERACTIVE),

    # Coding clients
    Command("hook session-start", "P", "Give a new session its context",
            "hook.session_start:session_start", CLI_ONLY),
    Command("hook prompt", "P", "Give a prompt the entries that bear on it",
            "hook.prompt:prompt", CLI_ONLY),
    Command("hook before-tool", "P", "Hold a tool call that a lesson warns of, once",
            "hook.tool_calls:before_tool", CLI_ONLY),
    Command("hook after-tool", "P", "Give the lessons about a call's files and errors",
            "hook.tool_calls:after_tool", CLI_ONLY),
    Command("hook subagent-start", "P", "Give a subagent its context",
            "hook.subagent_start:subagent_start", CLI_ONLY),
    Command("install", "P", "Set up the vault, a model and your coding clients",
            "install.command:install", CLI_ONLY),
    Command("uninstall", "P", "Remove the set-up; all data stays",
            "uninstall:uninstall", CLI_ONLY),
    Command("verify", "P", "Check the installation",
            "verify:verify", CLI_ONLY),

    # The other frontends
    Command("browse", "P", "See, search and tidy everything on one screen",
            "browse:browse", CLI_ONLY),
    Command("task", "P", "Run one JSON task",
            "task:task", CLI_ONLY),
    Command("mcp", "P", "Serve the vault over MCP",
            "mcp:mcp", CLI_ONLY),
    Command("serve", "P", "Keep the index and the model loaded",
            "serve:serve", CLI_ONLY),

    # General task types
    Command("create", "A", "Propose an entry of any type",
            "task_only.create:create", TASK_ONLY),
    Command("decide", "P", "Decide on a candidate",
            "task_only.decide:decide", TASK_ONLY, strict="refuses", tasks=("memory.review",)),

    # Settings
    Command("config get", "P", "Show the settings",
            "config:get", SCRIPTABLE, aliases=("config", "config list")),
    Command("config set", "P", "Change a setting",
            "config:set_value", SCRIPTABLE, strict="refuses"),
    Command("config unset", "P", "Give a setting its default again",
            "config:unset", SCRIPTABLE, strict="refuses"),
    Command("model status", "P", "Say which model search uses",
            "model:status", SCRIPTABLE, aliases=("model",)),
    Command("model fetch", "P", "Get a model and use it",
            "model:fetch", INTERACTIVE),
)
# fmt: on

COMMANDS = {row.name: row for row in _ROWS}
SPELLINGS = {spelling: row for row in _ROWS for spelling in (row.name, *row.aliases)}
TASKS = {task_type: row for row in _ROWS for task_type in row.task_types}
