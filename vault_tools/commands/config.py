"""Settings: `review` and `mask` travel with the vault; `vault`, `model` and `llm` belong to this machine."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.local import machine_settings, workspaces
from vault_tools.services import vault_settings
from vault_tools.vault import app_dirs
from vault_tools.vault.vault import MASKABLE, REVIEW_MODES, VaultSettings

Key = Literal["review", "mask", "vault", "model", "llm"]
_KEY = Arg("review, mask, vault, model or llm", "KEY")


@dataclass(frozen=True)
class Settings(Result):
    settings: dict[str, str | list[str] | None]

    def blocks(self) -> Iterator[Block]:
        for key, value in self.settings.items():
            shown = ", ".join(value) if isinstance(value, list) else value
            yield Line(f"{key}: {shown or ('default' if key == 'model' else 'none')}")


@dataclass(frozen=True)
class Get(Request[Settings]):
    key: Annotated[Key | None, _KEY] = None


@dataclass(frozen=True)
class Unset(Request[Settings]):
    key: Annotated[Key, _KEY]


@dataclass(frozen=True)
class SetValue(Request[Settings]):
    key: Annotated[Key, _KEY]
    value: Annotated[
        str,
        Arg(
            "for review, ask or strict; for mask, email, phone or none; for vault, a folder; for model, "
            "a fetched one; for llm, claude, codex, URL#MODEL or none",
            "VALUE",
        ),
    ]


def get(session: Session, request: Get) -> Settings:
    rules, personal = session.vault.settings(), workspaces.known()[workspaces.PERSONAL]
    settings: dict[str, str | list[str] | None] = {
        "review": rules.review,
        "mask": list(rules.mask),
        "vault": str(personal.root),
        "model": machine_settings.load().get("model"),
        "llm": machine_settings.load().get("llm"),
    }
    return Settings({request.key: settings[request.key]} if request.key else settings)


def set_value(session: Session, request: SetValue) -> Settings:
    if request.key == "vault":
        machine_settings.put("vault", str(workspaces.absolute(request.value)))
    elif request.key == "model":
        from vault_tools.models.store import ModelStore

        ModelStore(app_dirs.models_folder()).embedder(request.value)
        machine_settings.put("model", request.value)
    elif request.key == "llm":
        from vault_tools.models.llm.backend import backend_for

        if (backend := backend_for(request.value)) and backend.remote:
            session.warn("`ask`, `reflect run` and conflict checks will send entries off this machine.")
        machine_settings.put("llm", backend.name if backend else None)
    else:
        is_mask = request.key == "mask"
        words = [
            word
            for word in re.findall(r"[^\s,\[\]]+", request.value.lower())
            if not (is_mask and word == "none")
        ]
        known = MASKABLE if is_mask else REVIEW_MODES
        if not set(words) <= set(known) or (not is_mask and len(words) != 1):
            raise UsageError(
                f"{request.key} cannot be {request.value[:100]!r}.", f"Use {' or '.join(known)}."
            )
        vault_settings.put(session, request.key, words if is_mask else words[0])
    return get(session, Get(request.key))


def unset(session: Session, request: Unset) -> Settings:
    if request.key in VaultSettings._fields:
        vault_settings.put(session, request.key, VaultSettings().review if request.key == "review" else [])
    else:
        machine_settings.put(request.key, None)
    return get(session, Get(request.key))
