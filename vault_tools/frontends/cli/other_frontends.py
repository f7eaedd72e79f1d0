"""Starts the frontends that `memory browse`, `memory task`, `memory mcp` and `memory serve` ask for."""

from vault_tools.core.session import Session
from vault_tools.errors import VaultError


def run_app(session: Session, view: str) -> None:
    """Run the full-screen app from this view, and leave a line on what was decided."""
    from vault_tools.frontends.app.application import MemoryApp

    app = MemoryApp(session, view)
    app.run()
    if app.return_code:
        # Textual has printed the traceback.
        raise VaultError("internal", "The app failed unexpectedly.", "What it had shown as done is saved.")
    if summary := app.summary():
        print(summary)


def print_task_schemas() -> None:
    """Print the JSON Schemas of every task type."""
    from vault_tools.frontends import tasks

    _print_task_output(tasks.describe_all())


def run_task(session: Session, text: str | None, file: str | None) -> None:
    """Run the task in `text`, or else in `file`, and print its result."""
    from vault_tools.frontends import tasks
    from vault_tools.frontends.cli import arguments

    if text is None:
        text = arguments.read_text(file or "", alternative="--task-json")
    _print_task_output(tasks.run(text, session.scope, session.caller))


def serve_mcp(session: Session, read_only: bool, port: int | None) -> None:
    """Serve MCP over HTTP on `port`, or without one over standard input and output."""
    from vault_tools.frontends.mcp import server, transports

    built = server.build_server(session, read_only)
    if port is None:
        transports.serve_stdio(built)
    else:
        transports.serve_http(built, port)


def serve_socket(idle: int | None) -> None:
    """Become the resident process."""
    from vault_tools.frontends.resident.server import run

    run(idle)


def _print_task_output(output: object) -> None:
    from vault_tools.frontends import json_output

    print(json_output.canonical_line({"ok": True, "output": output}))
