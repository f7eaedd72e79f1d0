"""`memory mcp`: serve the vault over MCP."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import AlreadyPrinted
from vault_tools.core.session import Session

_DEFAULT_PORT = 7411


@dataclass(frozen=True, kw_only=True)
class Mcp(Request[AlreadyPrinted]):
    """The request of `memory mcp`."""

    http: Annotated[bool, Arg("listen on 127.0.0.1, with a token, in place of standard input")] = False
    port: Annotated[int, Arg(f"the port for --http; {_DEFAULT_PORT} by default", "N")] = _DEFAULT_PORT
    read_only: Annotated[bool, Arg("offer no tool that writes")] = False


def mcp(session: Session, request: Mcp) -> AlreadyPrinted:
    """Serve MCP until the client hangs up or the process is ended."""
    assert session.caller.other_frontends
    port = request.port if request.http else None
    session.caller.other_frontends.serve_mcp(session, request.read_only, port)
    return AlreadyPrinted()
