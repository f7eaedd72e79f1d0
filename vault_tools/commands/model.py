"""Which model search uses, and getting one."""

import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, facts_table
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.local import machine_settings
from vault_tools.models.store import NONE, ModelStore
from vault_tools.vault import app_dirs, private_files


@dataclass(frozen=True)
class Model(Result):
    """`remote` says that text leaves this machine. `problem` says why the model cannot be used."""

    name: str
    kind: str
    folder: str | None
    size: int
    remote: bool
    problem: str | None
    reranker: str | None

    def blocks(self) -> Iterator[Block]:
        if self.kind == "none":
            yield Line("No model: search runs on keywords. `memory model fetch` gets one.")
            return
        yield facts_table(
            model=self.name,
            kind=self.kind + ", off this machine" * self.remote,
            folder=self.folder,
            size=self.size and f"{self.size / 1e6:.0f} MB",
            reranker=self.reranker,
            problem=self.problem,
        )


@dataclass(frozen=True)
class ModelStatus(Request[Model]):
    pass


@dataclass(frozen=True)
class Fetch(Request[Model]):
    name: Annotated[
        str | None,
        Arg("a hub name, a folder, onnx:NAME, URL#MODEL or `none`; without it, the default", "NAME"),
    ] = None
    _: KW_ONLY
    reranker: Annotated[str | None, Arg("a cross-encoder that reorders the best hits, or `none`", "NAME")] = (
        None
    )


def status(session: Session, request: ModelStatus) -> Model:
    return _described(session.model_name)


def fetch(session: Session, request: Fetch) -> Model:
    if request.reranker:
        reranker = ModelStore(app_dirs.models_folder()).fetch_reranker(
            request.reranker, session.caller.progress
        )
        with private_files.editing_json(machine_settings.settings_file()) as settings:
            settings["reranker"] = None if reranker == NONE else reranker
        if not request.name:
            return _described(session.model_name)
    store, overriding = ModelStore(app_dirs.models_folder()), os.environ.get("AGENT_MEMORY_MODEL")
    name = store.fetch(request.name or overriding or None, session.caller.progress)
    if request.name or not overriding:
        with private_files.editing_json(machine_settings.settings_file()) as settings:
            settings["model"] = name
    if request.name and overriding not in (None, "", name):
        session.warn(f"AGENT_MEMORY_MODEL is set, so {overriding} stays in use until it is unset.")
    return _described(name)


def _described(name: str | None) -> Model:
    model = ModelStore(app_dirs.models_folder()).describe(name)
    return Model(**model._asdict(), reranker=machine_settings.load().get("reranker"))
