"""Settings: `review` and `mask` travel with the vault; `vault`, `model` and `llm` belong to this machine."""

import io
import re
from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.errors import UsageError
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Result
from vault_tools.operations.session import Session
from vault_tools.vault import layout, paths, places, workspaces
from vault_tools.vault.text import revision_of
from vault_tools.vault.vault import MASKABLE, REVIEW_MODES, Rules
from vault_tools.vault.writer import Change

Key = Literal["review", "mask", "vault", "model", "llm"]
_KEY = Arg("review, mask, vault, model or llm", "KEY")


@dataclass(frozen=True)
class Settings(Result):
    settings: dict[str, str | list[str] | None]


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
    rules, personal = session.vault.rules(), workspaces.known()[workspaces.PERSONAL]
    settings: dict[str, str | list[str] | None] = {
        "review": rules.review,
        "mask": list(rules.mask),
        "vault": str(personal.root),
        "model": workspaces.settings().get("model"),
        "llm": workspaces.settings().get("llm"),
    }
    return Settings({request.key: settings[request.key]} if request.key else settings)


def set_value(session: Session, request: SetValue) -> Settings:
    if request.key == "vault":
        _set_here("vault", str(workspaces.absolute(request.value)))
    elif request.key == "model":
        from vault_tools.models.store import ModelStore

        ModelStore(places.models_folder()).embedder(request.value)
        _set_here("model", request.value)
    elif request.key == "llm":
        from vault_tools.models.backends import backend_for

        if (backend := backend_for(request.value)) and backend.remote:
            session.warn("`ask`, `reflect run` and conflict checks will send entries off this machine.")
        _set_here("llm", backend.name if backend else None)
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
        _set_in_vault(session, request.key, words if is_mask else words[0])
    return get(session, Get(request.key))


def unset(session: Session, request: Unset) -> Settings:
    if request.key in Rules._fields:
        _set_in_vault(session, request.key, Rules().review if request.key == "review" else [])
    else:
        _set_here(request.key, None)
    return get(session, Get(request.key))


def _set_here(key: str, value: str | None) -> None:
    with places.editing_json(workspaces.settings_file()) as settings:
        settings[key] = value


def _set_in_vault(session: Session, key: str, value: str | list[str]) -> None:
    from ruamel.yaml import YAML

    with session.writer.locked():
        session.vault.rules()
        base, yaml, stream = (
            revision_of(paths.read(session.vault.root, layout.SETTINGS)),
            YAML(),
            io.StringIO(),
        )
        yaml.default_flow_style, yaml.allow_duplicate_keys = None, True
        document = yaml.load(session.vault.settings_text()) or yaml.load("format: 1")
        document[next((typed for typed in document if str(typed).lower() == key), key)] = value
        yaml.dump(document, stream)
        change = Change(layout.SETTINGS, base, stream.getvalue().encode())
        shown = value if isinstance(value, str) else ", ".join(value) or "none"
        session.write([change], f"config: {key} is {shown}", [layout.SETTINGS])
