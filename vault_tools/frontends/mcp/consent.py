"""Gets a person's yes by elicitation, in whichever way the client's protocol version asks."""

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
    capabilities = context.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


async def ask(
    context: Context, call: types.CallToolRequestParams, text: str
) -> bool | types.InputRequiredResult:
    """The answer; or the question, for a client that answers by calling again."""
    answer: object
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        try:
            answer = await context.session.elicit_form(inert(text), _FORM, context.request_id)
        except (MCPError, ValueError):
            return False
    else:
        # The SDK seals the state, so an answer counts only for words that this server really sent.
        digest = hashlib.sha256(text.encode()).hexdigest()
        answer = (call.input_responses or {}).get(_KEY) if call.request_state == digest else None
        if answer is None:
            form = types.ElicitRequestFormParams(message=inert(text), requested_schema=_FORM)
            return types.InputRequiredResult(
                input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=digest
            )
    if not isinstance(answer, types.ElicitResult):
        return False
    return answer.action == "accept" and (answer.content or {}).get(_KEY) is True
