"""The one place where text goes to a language model: whether it may, what it may see, and how much went."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.local import machine_settings
from vault_tools.models.llm.backend import SETTING_VARIABLE, Backend, Reply, backend_for
from vault_tools.models.llm.backend import Prompt as Prompt
from vault_tools.vault.secrets.detection import mask_secrets
from vault_tools.vault.visibility import View

SECONDS = 120

Timeout = Annotated[int, Arg("how long the model may take", "SECONDS")]


@dataclass(frozen=True)
class Sent:
    """The token counts are the server's, and null where it gives none."""

    backend: str
    remote: bool
    characters: int
    prompt_tokens: int | None = None
    cached_tokens: int | None = None

    def __str__(self) -> str:
        where = "off" if self.remote else "on"
        reused = (
            f"; {self.cached_tokens:,} of {self.prompt_tokens:,} tokens came from its cache"
            if self.cached_tokens and self.prompt_tokens
            else ""
        )
        return f"Sent {self.characters:,} characters to {self.backend}, {where} this machine{reused}."


def backend(session: Session) -> Backend | None:
    """Only an operation that needs a person may call one."""
    if session.scope.no_llm or session.command.level != "P":
        return None
    return backend_for(os.environ.get(SETTING_VARIABLE) or machine_settings.load().get("llm"))


def view_for(model: Backend | None, view: View) -> View:
    return view._replace(purpose="outbound" if model and model.remote else "recall")


def consult(session: Session, model: Backend, prompt: Prompt, paths: Iterable[str]) -> tuple[Reply, Sent]:
    """`paths` are the files whose text is in the prompt. A secret that one of them holds stays here."""
    from vault_tools.models.llm import llama_cache
    from vault_tools.models.llm.chat_server import ChatServer

    mask = session.vault.settings().mask
    prompt = prompt._replace(system=mask_secrets(prompt.system, mask), user=mask_secrets(prompt.user, mask))
    if isinstance(model, ChatServer):
        purpose = f"{session.command.name} {session.slug}"
        prompt = prompt._replace(slot=llama_cache.claim(session.vault, model, purpose, paths))
    reply, size = model.complete(prompt), len(prompt.system) + len(prompt.user)
    return reply, Sent(model.name, model.remote, size, reply.prompt_tokens, reply.cached_tokens)
