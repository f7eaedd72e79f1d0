"""Entries as resources: `memory:///global/small-diffs.md`."""

import sys
from urllib.parse import quote, unquote

from mcp import types

from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller
from vault_tools.core.results import NOTICE
from vault_tools.errors import NotFoundError, UsageError
from vault_tools.frontends.mcp.tools import Toolset

PAGE = 500

_PREFIX = "memory:///"
_MARKDOWN = "text/markdown"
_CALLER = Caller("mcp", "mcp")

TEMPLATE = types.ResourceTemplate(
    name="entry", uri_template=_PREFIX + "{+path}", description=NOTICE, mime_type=_MARKDOWN
)


def listed(offer: Toolset, after: str | None) -> types.ListResourcesResult:
    """The cursor is the last path of the page before."""
    values = {"all": not offer.slug, "budget": sys.maxsize}
    index = dispatch("index", values, offer.scope(), _CALLER._replace(frontend="api"))
    files = [file for file in index.files if file.path > (after or "")]
    resources = [
        types.Resource(uri=_PREFIX + quote(file.path), name=file.path, title=file.title, mime_type=_MARKDOWN)
        for file in files[:PAGE]
    ]
    return types.ListResourcesResult(
        resources=resources, next_cursor=files[PAGE - 1].path if files[PAGE:] else None
    )


def read(offer: Toolset, uri: str) -> types.ReadResourceResult:
    if not uri.startswith(_PREFIX):
        raise UsageError(f"{uri[:200]!r} is not one of these resources.", f"They start with {_PREFIX}.")
    values = {"path": unquote(uri.removeprefix(_PREFIX)), "all": not offer.slug}
    if not (files := dispatch("read", values, offer.scope(), _CALLER).files):
        raise NotFoundError(f"There is no {uri[:200]}.", "The vault is still empty.")
    facts = {"revision": files[0].revision, "check": files[0].check, "notice": NOTICE}
    entry = types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=files[0].text, _meta=facts)
    return types.ReadResourceResult(contents=[entry])
