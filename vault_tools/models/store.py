"""The models on this machine, by the name that settings give them."""

import os
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Embedder, Progress, Reranker, silent

DEFAULT = "minishlab/potion-retrieval-32M"
DISTILLED = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "minishlab/potion-multilingual-128M"
NONE = "none"
ONNX = "onnx:"


class ModelInfo(NamedTuple):
    """`kind` is `none`, `model2vec`, `onnx` or `endpoint`. `problem` says why the model cannot be used."""

    name: str
    kind: str
    folder: str | None = None
    size: int = 0
    remote: bool = False
    problem: str | None = None


class ModelStore:
    """A name is `none`, a hub name or folder, either of those after `onnx:`, or `https://host/v1#model`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def fetch(self, name: str | None, progress: Progress = silent) -> str:
        """Make the model usable offline, and return the name to keep in settings.

        A sentence encoder named without `onnx:` is distilled into a model2vec model.
        """
        from vault_tools.models import fetch

        if name is None:
            try:
                return self.fetch(DEFAULT, progress)
            except VaultError as refusal:
                try:
                    return self.fetch(DISTILLED, progress)
                except VaultError as error:
                    message = f"{refusal.message} Distilling {DISTILLED} instead failed too. {error.message}"
                    raise VaultError(error.code, message, error.hint) from error
        if name == NONE:
            return name
        if not _is_endpoint(name):
            prefix, source = (ONNX if name.startswith(ONNX) else ""), name.removeprefix(ONNX)
            if local := _local(source):
                source = str(local)
            name = prefix + source
            fetch.install(local or source, self._slot(name), as_onnx=bool(prefix), progress=progress)
        self._open(name).embed(["a first sentence"])
        return name

    def fetch_reranker(self, name: str, progress: Progress = silent) -> str:
        from vault_tools.models import fetch

        source = name.removeprefix(ONNX)
        if source == NONE:
            return source
        local = _local(source)
        name = str(local or source)
        fetch.install(local or source, self._slot(ONNX + name), as_onnx=True, progress=progress)
        if reranker := self.reranker(name):
            reranker.score("a question", ["an answer"])
        return name

    def embedder(self, name: str | None) -> Embedder | None:
        """Never downloads. With no name, whichever default has been fetched."""
        name = name or self._default()
        return None if name == NONE else self._open(name)

    def reranker(self, name: str | None) -> Reranker | None:
        if not name or name == NONE:
            return None
        from vault_tools.models.onnx import OnnxReranker

        try:
            return OnnxReranker(self.location(ONNX + name))
        except VaultError as error:
            if error.code == "missing_extra":
                raise
            raise VaultError(
                error.code, error.message, f"Run `memory model fetch --reranker {name}`."
            ) from error

    def describe(self, name: str | None) -> ModelInfo:
        name = name or self._default()
        if name == NONE:
            return ModelInfo(name, NONE)
        kind = "endpoint" if _is_endpoint(name) else "onnx" if name.startswith(ONNX) else "model2vec"
        try:
            remote = self._open(name).remote
        except VaultError as error:
            return ModelInfo(name, kind, problem=str(error))
        if kind == "endpoint":
            return ModelInfo(name, kind, remote=remote)
        folder = self.location(name)
        return ModelInfo(
            name, kind, str(folder), sum(f.stat().st_size for f in folder.rglob("*") if f.is_file())
        )

    def location(self, name: str) -> Path:
        """The folder that holds a fetched model. It works as a model's name too."""
        slot = self._slot(name)
        if found := slot if os.path.isdir(slot) else _local(name.removeprefix(ONNX)):
            return found
        raise VaultError(
            "unavailable", f"The model {name} is not on this machine.", f"Run `memory model fetch {name}`."
        )

    def _open(self, name: str) -> Embedder:
        if _is_endpoint(name):
            from vault_tools.models.endpoint import EndpointEmbedder

            return EndpointEmbedder(name)
        folder = self.location(name)
        if name.startswith(ONNX):
            from vault_tools.models.onnx import OnnxEmbedder

            return OnnxEmbedder(folder)
        from vault_tools.models.static import StaticEmbedder

        return StaticEmbedder(folder)

    def _default(self) -> str:
        return next((name for name in (DEFAULT, DISTILLED) if os.path.isdir(self._slot(name))), NONE)

    def _slot(self, name: str) -> Path:
        return self._folder / "".join(c if c.isalnum() or c in "-_" else f"+{ord(c):x}" for c in name)[-200:]


def _is_endpoint(name: str) -> bool:
    return name.startswith(("http://", "https://"))


def _local(name: str) -> Path | None:
    path = os.path.expanduser(name)
    return Path(os.path.abspath(path)) if os.path.isdir(path) else None
