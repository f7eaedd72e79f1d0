"""Whether the resident process runs. A task and an MCP server speak for themselves."""

from vault_tools.frontends.blocks import Block
from vault_tools.frontends.views.writes import done

resident = absent = done


def spoken(result: object) -> list[Block]:
    return []
