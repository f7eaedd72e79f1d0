"""Language models behind one protocol. None is used until the person names one."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from vault_tools.errors import VaultError

SETTING_VARIABLE = "AGENT_MEMORY_LLM"


class Prompt(NamedTuple):
    """`system` holds what stays the same from call to call, so that a prompt cache can reuse it.

    `seconds` bounds the whole call, retries included.
    """

    system: str
    user: str
    schema: Mapping[str, object] | None = None
    seconds: float = 120
    max_tokens: int = 1_500
    slot: int | None = None


class Reply(NamedTuple):
    """The counts are None where the backend does not report them."""

    text: str
    prompt_tokens: int | None = None
    cached_tokens: int | None = None


class Backend(Protocol):
    """`remote` says that text may leave this machine."""

    name: str
    remote: bool

    def complete(self, prompt: Prompt) -> Reply: ...


def backend_for(setting: str | None) -> Backend | None:
    """`URL#MODEL`, `claude[#MODEL]`, `codex[#MODEL]` or `none`. Nothing is contacted yet."""
    where, _, model = (setting or "none").strip().partition("#")
    if where.lower() == "none":
        return None
    if where.lower() in ("claude", "codex"):
        from vault_tools.models.llm import coding_clients

        return coding_clients.Claude(model) if where.lower() == "claude" else coding_clients.Codex(model)
    from vault_tools.models.llm.chat_server import ChatServer

    return ChatServer(where, model)


def too_slow(name: str, prompt: Prompt) -> VaultError:
    problem = f"did not answer within {prompt.seconds:g} seconds"
    return failure(name, problem, "Raise --timeout, or lower --budget.")


def failure(name: str, problem: str, hint: str) -> VaultError:
    return VaultError("model_failed", f"The model {name} {problem}.", f"{hint} --no-llm works without it.")
