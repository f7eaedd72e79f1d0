"""The `config` commands: show and change the settings.

`review` and `mask` travel with the vault. The others belong to this machine.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, UsageError
from vault_tools.local import machine_settings, workspaces
from vault_tools.services import reminding, vault_settings
from vault_tools.triggers import firing
from vault_tools.vault import app_dirs
from vault_tools.vault.vault import MASKABLE, REVIEW_MODES, VaultSettings

Key = Literal["review", "mask", "vault", "model", "llm", "reminders", "triggers"]

_KEY = Arg("review, mask, vault, model, llm, reminders or triggers", "KEY")
_VALUE = Arg(
    "for review, ask or strict; for mask, email, phone or none; for vault, a folder; for model, "
    "a fetched one; for llm, claude, codex, URL#MODEL or none; for reminders, on or off; "
    "for triggers, hold, tell or off",
    "VALUE",
)


@dataclass(frozen=True)
class Settings(Result):
    """The settings that were asked for or changed, by key."""

    settings: dict[str, str | list[str] | None]

    def blocks(self) -> Iterator[Block]:
        for key, value in self.settings.items():
            shown = ", ".join(value) if isinstance(value, list) else value
            when_unset = "default" if key == "model" else "none"
            yield Line(f"{key}: {shown or when_unset}")


@dataclass(frozen=True)
class Get(Request[Settings]):
    """The setting to show. Without a key, all are shown."""

    key: Annotated[Key | None, _KEY] = None


@dataclass(frozen=True)
class SetValue(Request[Settings]):
    """A setting and its new value."""

    key: Annotated[Key, _KEY]
    value: Annotated[str, _VALUE]


@dataclass(frozen=True)
class Unset(Request[Settings]):
    """The setting that gets its default again."""

    key: Annotated[Key, _KEY]


def get(session: Session, request: Get) -> Settings:
    """Return one setting, or all."""
    return _read_settings(session, request.key)


def set_value(session: Session, request: SetValue) -> Settings:
    """Check a value, store it, and return the setting as it now is."""
    match request.key:
        case "review":
            vault_settings.put(session, "review", _parse_choice("review", request.value, REVIEW_MODES))
        case "mask":
            vault_settings.put(session, "mask", _parse_mask(request.value))
        case "vault":
            machine_settings.put("vault", str(workspaces.absolute(request.value)))
        case "model":
            _set_model(request.value)
        case "llm":
            _set_llm(session, request.value)
        case "reminders":
            machine_settings.put(
                "reminders", _parse_choice("reminders", request.value, reminding.SETTING_VALUES)
            )
        case "triggers":
            machine_settings.put("triggers", _parse_choice("triggers", request.value, firing.MODES))
    return _read_settings(session, request.key)


def unset(session: Session, request: Unset) -> Settings:
    """Give a setting its default again, and return it."""
    match request.key:
        case "review":
            vault_settings.put(session, "review", VaultSettings().review)
        case "mask":
            vault_settings.put(session, "mask", [])
        case _:
            machine_settings.put(request.key, None)
    return _read_settings(session, request.key)


def _read_settings(session: Session, key: Key | None) -> Settings:
    of_vault = session.vault.settings()
    of_machine = machine_settings.load()
    settings: dict[str, str | list[str] | None] = {
        "review": of_vault.review,
        "mask": list(of_vault.mask),
        "vault": str(workspaces.load_all()[workspaces.PERSONAL].root),
        "model": of_machine.get("model"),
        "llm": of_machine.get("llm"),
        "reminders": of_machine.get("reminders") or "on",
        "triggers": of_machine.get("triggers") or firing.HOLD,
    }
    if key:
        return Settings({key: settings[key]})
    return Settings(settings)


def _set_model(name: str) -> None:
    from vault_tools.models.store import ModelStore

    # This raises for a model that cannot be used, before it becomes the setting.
    ModelStore(app_dirs.models_folder()).embedder(name)
    machine_settings.put("model", name)


def _set_llm(session: Session, typed: str) -> None:
    from vault_tools.models.llm.backend import backend_for

    backend = backend_for(typed)
    if backend and backend.remote:
        session.warn("`ask`, `reflect run` and conflict checks will send entries off this machine.")
    machine_settings.put("llm", backend.name if backend else None)


def _parse_choice(key: Key, typed: str, allowed: Sequence[str]) -> str:
    words = _split_words(typed)
    if len(words) != 1 or words[0] not in allowed:
        raise _wrong_value_error(key, typed, allowed)
    return words[0]


def _parse_mask(typed: str) -> list[str]:
    words = [word for word in _split_words(typed) if word != "none"]
    if any(word not in MASKABLE for word in words):
        raise _wrong_value_error("mask", typed, MASKABLE)
    return words


def _split_words(typed: str) -> list[str]:
    """Return the words of `a b`, `a,b` or `[a, b]`, in lower case."""
    return re.findall(r"[^\s,\[\]]+", typed.lower())


def _wrong_value_error(key: Key, typed: str, allowed: Sequence[str]) -> UsageError:
    return UsageError(f"{key} cannot be {typed[:ECHOED_CHARS]!r}.", f"Use {' or '.join(allowed)}.")
