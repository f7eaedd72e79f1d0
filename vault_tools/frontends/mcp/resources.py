"""Entries as resources: `memory:///global/small-diffs.md`."""

import sys
from typing import Any
from urllib.parse import quote, unquote

from mcp import types

from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller
from vault_tools.core.requests import ALL_PROJECTS
from vault_tools.errors import ECHOED_CHARS, NotFoundError, UsageError
from vault_tools.frontends.mcp.tools import Toolset
from vault_tools.text.context_markers import NOTICE

PAGE_SIZE = 500

_PREFIX = "memory:///"
_MARKDOWN = "text/markdown"

TEMPLATE = types.ResourceTemplate(
    name="entry", uri_template=_PREFIX + "{+path}", description=NOTICE, mime_type=_MARKDOWN
)


def list_page(toolset: Toolset, cursor: str | None) -> types.ListResourcesResult:
    """Return one page of the entries in view. The cursor is the last path of the page before."""
    listing = _call(toolset, "index", budget=sys.maxsize)
    remaining = [file for file in listing.files if file.path > (cursor or "")]
    page = remaining[:PAGE_SIZE]
    resources = [
        types.Resource(uri=_PREFIX + quote(file.path), name=file.path, title=file.title, mime_type=_MARKDOWN)
        for file in page
    ]
    next_cursor = page[-1].path if len(remaining) > PAGE_SIZE else None
    return types.ListResourcesResult(resources=resources, next_cursor=next_cursor)


def read(toolset: Toolset, uri: str) -> types.ReadResourceResult:
    """Return the entry at `uri`, with its revision and how its premise stands."""
    shown_uri = uri[:ECHOED_CHARS]
    if not uri.startswith(_PREFIX):
        raise UsageError(f"{shown_uri!r} is not one of these resources.", f"They start with {_PREFIX}.")
    files = _call(toolset, "read", path=unquote(uri.removeprefix(_PREFIX))).files
    if not files:
        raise NotFoundError(f"There is no {shown_uri}.", "The vault is still empty.")
    file = files[0]
    facts = {"revision": file.revision, "check": file.check, "notice": NOTICE}
    entry = types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=file.text, _meta=facts)
    return types.ReadResourceResult(contents=[entry])


def _call(toolset: Toolset, name: str, **values: object) -> Any:
    """Run a read over the server's project, or if it has none over all of them."""
    if not toolset.is_confined:
        values[ALL_PROJECTS] = True
    return dispatch(name, values, toolset.scope(), Caller(frontend="mcp", source="mcp"))
