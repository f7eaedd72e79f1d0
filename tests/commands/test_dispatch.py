"""What a model may pass is decided below the MCP server, so no frontend can forget it."""

import pytest

from vault_tools import Memory, VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import Caller, Scope

CONFIRMED_MODEL = Caller(frontend="mcp", source="mcp", confirmed="by MCP elicitation")


@pytest.mark.parametrize(
    ("name", "values", "said"),
    [
        ("remember", {"text": "A fact.", "allow_secret": True}, "takes no 'allow_secret'"),
        ("propose", {"text": "An idea.", "source": "manual"}, "takes no 'source'"),
        ("propose", {"text": "An idea.", "check": "cmd:make"}, "No tool takes a command"),
        ("search", {"query": "walrus", "all": True}, "takes no 'all'"),
        ("forget", {"text": "A walrus swims", "yes": True}, "takes no 'yes'"),
        ("forget", {"path": "projects/blog/a-walrus-swims.md"}, "There is no entry"),
    ],
)
def test_a_model_is_refused_what_is_withheld_from_it(shop, home, name, values, said):
    blog = Memory(pwd=home, slug="blog")
    head = blog.remember("A walrus swims.").commit
    with pytest.raises(VaultError, match=said):
        dispatch(name, values, Scope(pwd=str(shop), slug="shop", is_confined=True), CONFIRMED_MODEL)
    assert blog.status().commit == head
