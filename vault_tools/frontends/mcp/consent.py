"""Gets a person's yes by elicitation, in the form that the client's protocol version takes."""

import hashlib
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from vault_tools.core.blocks import inert

Context = ServerRequestContext[Any]

_KEY = "confirm"
_FORM = {
    "type": "object",
    "properties": {_KEY: {"type": "boolean", "title": "Yes, exactly as shown"}},
    "required": [_KEY],
}


def can_ask(context: Context) -> bool:
    """Return whether the client can show its person a form."""
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.elicitation is None:
        return False
    # A client that names no mode of elicitation takes forms.
    return capabilities.elicitation.form is not None or capabilities.elicitation.url is None


async def ask(
    context: Context, call: types.CallToolRequestParams, text: str
) -> bool | types.InputRequiredResult:
    """Return whether the person said yes; or the question, for a client that answers by calling again."""
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        return _ask_in_reply(call, text)
    try:
        return _is_yes(await context.session.elicit_form(inert(text), _FORM, context.request_id))
    except (MCPError, ValueError):
        return False


def _ask_in_reply(call: types.CallToolRequestParams, text: str) -> bool | types.InputRequiredResult:
    """Return the answer that this call brings to `text`, or else the reply that asks for one."""
    # The SDK seals the state, so an answer counts only for words that this server really sent.
    digest = hashlib.sha256(text.encode()).hexdigest()
    answer = (call.input_responses or {}).get(_KEY)
    if answer is not None and call.request_state == digest:
        return _is_yes(answer)
    form = types.ElicitRequestFormParams(message=inert(text), requested_schema=_FORM)
    request = types.ElicitRequest(params=form)
    return types.InputRequiredResult(input_requests={_KEY: request}, request_state=digest)


def _is_yes(answer: object) -> bool:
    if not isinstance(answer, types.ElicitResult):
        return False
    return answer.action == "accept" and (answer.content or {}).get(_KEY) is True
