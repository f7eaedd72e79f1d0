"""Who makes a call, and where it acts."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from vault_tools.text.progress import Progress

if TYPE_CHECKING:
    from vault_tools.core.session import Session

# The `confirmed` of a person who typed the command.
AT_A_TERMINAL = "at a terminal"


class Scope(NamedTuple):
    """The vault, folder and project that a call names."""

    vault: str | None = None
    workspace: str | None = None
    pwd: str | None = None
    slug: str | None = None
    # Use the current folder, and the project that it is bound to.
    here: bool = False
    # A read that names no project sees `global/` alone, and is no error.
    global_ok: bool = False
    # The slug is enough to name the project, as the `project` of a task is.
    slug_suffices: bool = False
    no_llm: bool = False
    # Take the project from the binding of `pwd`, which is all that a hook has to go by.
    from_binding: bool = False
    # The call may reach no project but `slug`, as with an MCP server that was started for one.
    is_confined: bool = False
    # The file that the call's text was read from.
    content_file: str | None = None


class OtherFrontends(Protocol):
    """Starts the frontends behind `browse`, `task`, `mcp` and `serve`, which a command may not import."""

    def run_app(self, session: "Session", view: str) -> None:
        """Run the full-screen app, starting at this view."""

    def print_task_schemas(self) -> None:
        """Print the JSON Schemas of every task type."""

    def run_task(self, session: "Session", text: str | None, file: str | None) -> None:
        """Run the task in `text`, or else in `file`, and print its result."""

    def serve_mcp(self, session: "Session", read_only: bool, port: int | None) -> None:
        """Serve MCP over HTTP on `port`, or without one over standard input and output."""

    def serve_socket(self, idle: int | None) -> None:
        """Become the resident process, until it is stopped or has been idle for `idle` seconds."""


class Caller(NamedTuple):
    """The frontend that a call came through, and what it can do for the command."""

    frontend: str
    # Who wrote what the call saves: a client's name, `manual`, or the frontend's own.
    source: str
    # How a person said yes to this very call, if one did.
    confirmed: str | None = None
    progress: Progress = lambda label, done, total: None
    # `ask(question, hidden)` gets a line from the person, where there is a terminal to ask at.
    ask: Callable[[str, bool], str] | None = None
    # `tell(line)` shows the person a line at once, where there is a terminal.
    tell: Callable[[str], None] | None = None
    other_frontends: OtherFrontends | None = None

    @property
    def is_at_a_terminal(self) -> bool:
        """Whether a person made the call, at a terminal that is not an agent's."""
        return self.confirmed == AT_A_TERMINAL
