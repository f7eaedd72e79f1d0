"""The one place where text goes to a language model: whether it may, what it may see, and how much went."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.local import machine_settings
from vault_tools.models.llm.backend import SETTING_VARIABLE, Backend, Prompt, Reply, backend_for
from vault_tools.vault.secrets.detection import mask_secrets
from vault_tools.vault.visibility import View

# Long enough for a small model that runs on a CPU.
TIMEOUT_SECONDS = 120

Timeout = Annotated[int, Arg("how long the model may take", "SECONDS")]


@dataclass(frozen=True)
class Sent:
    """How much went to which model. The token counts are the server's, and null where it gives none."""

    backend: str
    remote: bool
    characters: int
    prompt_tokens: int | None = None
    cached_tokens: int | None = None

    def __str__(self) -> str:
        where = "off" if self.remote else "on"
        summary = f"Sent {self.characters:,} characters to {self.backend}, {where} this machine"
        if self.cached_tokens and self.prompt_tokens:
            summary += f"; {self.cached_tokens:,} of {self.prompt_tokens:,} tokens came from its cache"
        return f"{summary}."


def configured_backend(session: Session) -> Backend | None:
    """Return the configured model, if this call may use one. Only a command that needs a person may."""
    if session.scope.no_llm or session.command.level != "P":
        return None
    return backend_for(os.environ.get(SETTING_VARIABLE) or machine_settings.load().get("llm"))


def view_for(model: Backend | None, view: View) -> View:
    """Return `view` as `model` may have it: without internal entries if the model is off this machine."""
    if model and model.remote:
        return view._replace(purpose="outbound")
    return view._replace(purpose="recall")


def consult(session: Session, model: Backend, prompt: Prompt, paths: Iterable[str]) -> tuple[Reply, Sent]:
    """Send a prompt with its secrets masked, and return the reply and what was sent.

    `paths` are the files whose text is in the prompt, so that `forget` can clear a server's cache of them.
    """
    from vault_tools.models.llm import llama_cache
    from vault_tools.models.llm.chat_server import ChatServer

    mask = session.vault.settings().mask
    prompt = prompt._replace(system=mask_secrets(prompt.system, mask), user=mask_secrets(prompt.user, mask))
    if isinstance(model, ChatServer):
        purpose = f"{session.command.name} {session.slug}"
        prompt = prompt._replace(slot=llama_cache.claim(session.vault, model, purpose, paths))
    reply = model.complete(prompt)
    sent = Sent(
        backend=model.name,
        remote=model.remote,
        characters=len(prompt.system) + len(prompt.user),
        prompt_tokens=reply.prompt_tokens,
        cached_tokens=reply.cached_tokens,
    )
    return reply, sent
