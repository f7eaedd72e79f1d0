"""Language models behind one protocol. None is used until the person names one."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from vault_tools.errors import VaultError
from vault_tools.text.phrases import phrase, sentences

SETTING_VARIABLE = "AGENT_MEMORY_LLM"


class Prompt(NamedTuple):
    """One call to a model."""

    # What stays the same from call to call, so that a prompt cache can reuse it.
    system: str
    user: str
    # The JSON schema that the answer must follow.
    schema: Mapping[str, object] | None = None
    # Bounds the whole call, retries included.
    seconds: float = 120
    max_tokens: int = 1_500
    # The llama.cpp slot to cache the prompt in.
    slot: int | None = None


class Reply(NamedTuple):
    """A model's answer. The counts are None where the backend does not report them."""

    text: str
    prompt_tokens: int | None = None
    cached_tokens: int | None = None


class Backend(Protocol):
    """A language model."""

    name: str
    # Whether text given to it may leave this machine.
    remote: bool

    def complete(self, prompt: Prompt) -> Reply:
        """Return the model's answer, or raise a `model_failed` error."""


def backend_for(setting: str | None) -> Backend | None:
    """Return the model that `URL#MODEL`, `claude[#MODEL]`, `codex[#MODEL]` or `none` names.

    Nothing is contacted yet.
    """
    address, _, model = (setting or "none").strip().partition("#")
    if address.lower() == "none":
        return None
    if address.lower() == "claude":
        from vault_tools.models.llm.coding_clients import Claude

        return Claude(model)
    if address.lower() == "codex":
        from vault_tools.models.llm.coding_clients import Codex

        return Codex(model)
    from vault_tools.models.llm.chat_server import ChatServer

    return ChatServer(address, model)


def model_failed(name: str, problem: str, hint: str) -> VaultError:
    """Return the error for a model that gave no usable answer. `problem` goes on from "The model NAME"."""
    full_hint = sentences(hint, phrase("{--no-llm} works without it."))
    return VaultError("model_failed", f"The model {name} {problem}.", full_hint)


def model_too_slow(name: str, prompt: Prompt) -> VaultError:
    """Return the error for a model that did not answer in the prompt's time."""
    problem = f"did not answer within {prompt.seconds:g} seconds"
    return model_failed(name, problem, phrase("Raise {--timeout}, or lower {--budget}."))
