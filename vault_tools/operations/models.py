"""Which model search uses, and getting one."""

import os
from dataclasses import dataclass
from typing import Annotated

from vault_tools.models.store import ModelStore
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Result
from vault_tools.operations.session import Session
from vault_tools.vault import places, workspaces


@dataclass(frozen=True)
class Model(Result):
    """`remote` says that text leaves this machine. `problem` says why the model cannot be used."""

    name: str
    kind: str
    folder: str | None
    size: int
    remote: bool
    problem: str | None


@dataclass(frozen=True)
class ModelStatus(Request[Model]):
    pass


@dataclass(frozen=True)
class Fetch(Request[Model]):
    name: Annotated[str | None, Arg("a hub name, a folder or `none`; without it, the default", "NAME")] = None


def status(session: Session, request: ModelStatus) -> Model:
    return Model(**ModelStore(places.models_folder()).describe(session.model_name)._asdict())


def fetch(session: Session, request: Fetch) -> Model:
    store, overriding = ModelStore(places.models_folder()), os.environ.get("AGENT_MEMORY_MODEL")
    name = store.fetch(request.name or overriding or None, session.caller.progress)
    if request.name or not overriding:
        with places.editing_json(workspaces.settings_file()) as settings:
            settings["model"] = name
    if request.name and overriding not in (None, "", name):
        session.warn(f"AGENT_MEMORY_MODEL is set, so {overriding} stays in use until it is unset.")
    return Model(**store.describe(name)._asdict())
