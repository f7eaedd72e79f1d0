"""`memory mcp`: serve the vault over MCP."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import AlreadyPrinted
from vault_tools.core.session import Session


@dataclass(frozen=True, kw_only=True)
class Mcp(Request[AlreadyPrinted]):
    http: Annotated[bool, Arg("listen on 127.0.0.1, with a token, in place of standard input")] = False
    port: Annotated[int, Arg("the port for --http; 7411 by default", "N")] = 7411
    read_only: Annotated[bool, Arg("offer no tool that writes")] = False


def mcp(session: Session, request: Mcp) -> AlreadyPrinted:
    assert session.caller.other_frontends
    port = request.port if request.http else None
    session.caller.other_frontends.serve_mcp(session, request.read_only, port)
    return AlreadyPrinted()
