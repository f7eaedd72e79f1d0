"""The models on this machine, by the name that settings give them."""

import os
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Embedder, Reranker, silent
from vault_tools.text.progress import Progress

DEFAULT = "minishlab/potion-retrieval-32M"
# Where the hub does not give the default, one is distilled from this.
DISTILLED = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "minishlab/potion-multilingual-128M"
NONE = "none"
ONNX = "onnx:"

# File systems allow 255 bytes in a name.
_FOLDER_NAME_CHARS = 200
# No model's folder has this name, since a dot in one is escaped.
_PIECE_INDEXES = ".pieces"


class ModelInfo(NamedTuple):
    """What is known of a model without running it."""

    name: str
    # `none`, `model2vec`, `onnx` or `endpoint`.
    kind: str
    folder: str | None = None
    size: int = 0
    remote: bool = False
    # Why the model cannot be used.
    problem: str | None = None


class ModelStore:
    """The fetched models in one folder.

    A name is `none`, a hub name or folder, either of those after `onnx:`, or `https://host/v1#model`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def fetch(self, name: str | None, progress: Progress = silent) -> str:
        """Make the model usable offline, calibrate it, and return the name to keep in settings.

        A sentence encoder named without `onnx:` is distilled into a model2vec model.
        """
        if name is None:
            return self._fetch_default(progress)
        if name == NONE:
            return name
        if name.startswith(ONNX):
            name = ONNX + self._install(name.removeprefix(ONNX), as_onnx=True, progress=progress)
        elif not _is_endpoint(name):
            name = self._install(name, as_onnx=False, progress=progress)
        from vault_tools.models.calibration import calibrate

        calibrate(self._open(name), self._folder)
        return name

    def fetch_reranker(self, name: str, progress: Progress = silent) -> str:
        """Make the cross-encoder usable offline, try it, and return the name to keep in settings."""
        name = name.removeprefix(ONNX)
        if name == NONE:
            return name
        name = self._install(name, as_onnx=True, progress=progress)
        if reranker := self.reranker(name):
            reranker.score("a question", ["an answer"])
        return name

    def embedder(self, name: str | None) -> Embedder | None:
        """Return the named model, or with no name whichever default has been fetched. Never downloads."""
        name = name or self._fetched_default()
        if name == NONE:
            return None
        return self._open(name)

    def reranker(self, name: str | None) -> Reranker | None:
        """Return the named cross-encoder, if one is named. Never downloads."""
        if not name or name == NONE:
            return None
        from vault_tools.models.onnx import OnnxReranker

        try:
            return OnnxReranker(self.location(ONNX + name))
        except VaultError as error:
            if error.code == "missing_extra":
                raise
            hint = f"Run `memory model fetch --reranker {name}`."
            raise VaultError(error.code, error.message, hint) from error

    def describe(self, name: str | None) -> ModelInfo:
        """Return the facts about the model that `embedder` would return, or why it cannot be used."""
        name = name or self._fetched_default()
        if name == NONE:
            return ModelInfo(name=name, kind=NONE)
        kind = _kind(name)
        try:
            remote = self._open(name).remote
        except VaultError as error:
            return ModelInfo(name=name, kind=kind, problem=str(error))
        if kind == "endpoint":
            return ModelInfo(name=name, kind=kind, remote=remote)
        folder = self.location(name)
        size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        return ModelInfo(name=name, kind=kind, folder=str(folder), size=size)

    def location(self, name: str) -> Path:
        """Return the folder that holds a fetched model. It works as a model's name too."""
        stored = self._stored_folder(name)
        if os.path.isdir(stored):
            return stored
        if local := _local_folder(name.removeprefix(ONNX)):
            return local
        raise VaultError(
            "unavailable", f"The model {name} is not on this machine.", f"Run `memory model fetch {name}`."
        )

    def _fetch_default(self, progress: Progress) -> str:
        try:
            return self.fetch(DEFAULT, progress)
        except VaultError as first_error:
            try:
                return self.fetch(DISTILLED, progress)
            except VaultError as error:
                message = f"{first_error.message} Distilling {DISTILLED} instead failed too. {error.message}"
                raise VaultError(error.code, message, error.hint) from error

    def _install(self, source: str, *, as_onnx: bool, progress: Progress) -> str:
        """Bring in a hub name or a folder, and return its name, with a folder made absolute."""
        from vault_tools.models import fetch

        local = _local_folder(source)
        name = str(local or source)
        target = self._stored_folder(ONNX + name if as_onnx else name)
        fetch.install(local or source, target, as_onnx=as_onnx, progress=progress)
        return name

    def _open(self, name: str) -> Embedder:
        kind = _kind(name)
        if kind == "endpoint":
            from vault_tools.models.endpoint import EndpointEmbedder

            return EndpointEmbedder(name)
        folder = self.location(name)
        if kind == "onnx":
            from vault_tools.models.onnx import OnnxEmbedder

            return OnnxEmbedder(folder)
        from vault_tools.models.static import StaticEmbedder

        return StaticEmbedder(folder, self._folder / _PIECE_INDEXES)

    def _fetched_default(self) -> str:
        for name in (DEFAULT, DISTILLED):
            if os.path.isdir(self._stored_folder(name)):
                return name
        return NONE

    def _stored_folder(self, name: str) -> Path:
        """Return where the store keeps, or would keep, the named model."""
        escaped = "".join(map(_escape, name))
        return self._folder / escaped[-_FOLDER_NAME_CHARS:]


def _escape(character: str) -> str:
    if character.isalnum() or character in "-_":
        return character
    return f"+{ord(character):x}"


def _kind(name: str) -> str:
    if _is_endpoint(name):
        return "endpoint"
    if name.startswith(ONNX):
        return "onnx"
    return "model2vec"


def _is_endpoint(name: str) -> bool:
    return name.startswith(("http://", "https://"))


def _local_folder(name: str) -> Path | None:
    """Return the absolute path of the folder that `name` names, if there is one."""
    path = os.path.expanduser(name)
    return Path(os.path.abspath(path)) if os.path.isdir(path) else None
