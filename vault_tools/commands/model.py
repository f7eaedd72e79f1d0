"""`memory model`: show which model search uses, and fetch one."""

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
from vault_tools.vault import app_dirs

_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Model(Result):
    """The model that search uses."""

    name: str
    kind: str
    folder: str | None
    size: int
    # Whether text leaves this machine.
    remote: bool
    # Why the model cannot be used.
    problem: str | None
    reranker: str | None

    def blocks(self) -> Iterator[Block]:
        if self.kind == NONE:
            yield Line("No model: search runs on keywords. `memory model fetch` gets one.")
            return
        yield facts_table(
            model=self.name,
            kind=f"{self.kind}, off this machine" if self.remote else self.kind,
            folder=self.folder,
            size=f"{self.size / _MEGABYTE:.0f} MB" if self.size else None,
            reranker=self.reranker,
            problem=self.problem,
        )


@dataclass(frozen=True)
class ModelStatus(Request[Model]):
    """`memory model status` takes no arguments."""


@dataclass(frozen=True)
class Fetch(Request[Model]):
    """The arguments of `memory model fetch`."""

    name: Annotated[
        str | None,
        Arg("a hub name, a folder, onnx:NAME, URL#MODEL or `none`; without it, the default", "NAME"),
    ] = None
    _: KW_ONLY
    reranker: Annotated[
        str | None,
        Arg("a cross-encoder that reorders the best hits, or `none`", "NAME"),
    ] = None


def status(session: Session, request: ModelStatus) -> Model:
    """Describe the model in use."""
    return _describe(session.model_name)


def fetch(session: Session, request: Fetch) -> Model:
    """Fetch a model, a reranker or both, and make them this machine's."""
    store = ModelStore(app_dirs.models_folder())
    if request.reranker:
        reranker = store.fetch_reranker(request.reranker, session.caller.progress)
        machine_settings.put("reranker", None if reranker == NONE else reranker)
        if not request.name:
            return _describe(session.model_name)

    from_environment = os.environ.get("AGENT_MEMORY_MODEL") or None
    if from_environment and not request.name:
        # The variable may be set for one shell only, so its model is fetched and not made the setting.
        return _describe(store.fetch(from_environment, session.caller.progress))

    name = store.fetch(request.name or None, session.caller.progress)
    machine_settings.put("model", name)
    if from_environment and from_environment != name:
        session.warn(f"AGENT_MEMORY_MODEL is set, so {from_environment} stays in use until it is unset.")
    return _describe(name)


def _describe(name: str | None) -> Model:
    info = ModelStore(app_dirs.models_folder()).describe(name)
    return Model(**info._asdict(), reranker=machine_settings.load().get("reranker"))
