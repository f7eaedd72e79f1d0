"""Brings a model from the hub or a folder into the store. The only code that downloads."""

import os
import shutil
import tempfile
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.models import onnx, static
from vault_tools.models.distil import distil
from vault_tools.text.progress import Progress


def install(source: Path | str, target: Path, *, as_onnx: bool, progress: Progress) -> None:
    """Fill the folder `target` from a folder or a hub name. A folder that is usable stays where it is."""
    if isinstance(source, Path) and _is_usable(source, as_onnx):
        return
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fetch-") as scratch:
            prepared = _prepare(source, Path(scratch), as_onnx, progress)
            if target.exists():
                target.rename(Path(scratch, "replaced"))
            prepared.rename(target)
    except OSError as error:
        raise VaultError(
            "io",
            f"The model cannot be stored in {target.parent}: {error.strerror}.",
            "Check that the folder is writable and the disk has room, then run the command again.",
        ) from error


def _is_usable(folder: Path, as_onnx: bool) -> bool:
    if as_onnx:
        return onnx.find_graph(folder) is not None
    return static.is_static(folder)


def _prepare(source: Path | str, scratch: Path, as_onnx: bool, progress: Progress) -> Path:
    """Download and distil as needed, and return the folder in `scratch` that holds the result."""
    folder = source if isinstance(source, Path) else _download(source, scratch / "hub", progress)
    if _is_usable(folder, as_onnx):
        return folder
    if onnx.find_graph(folder) is None:
        raise VaultError(
            "bad_input",
            f"{source} has no ONNX file, and cannot be used as a model2vec model here.",
            "Name a model2vec model, or export this one with `optimum-cli export onnx` and name that folder.",
        )
    distilled = scratch / "distilled"
    distilled.mkdir()
    distil(folder, distilled, progress)
    return distilled


def _download(name: str, folder: Path, progress: Progress) -> Path:
    """Download what is needed of a model on the hub into `folder`, and return that."""
    # The hub's client reads these when it is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        offered = list_repo_files(name)
        config = Path(hf_hub_download(name, "config.json", local_dir=folder)).read_text(encoding="utf-8")
        wanted = _files_to_download(offered, config)
        for done, file in enumerate(wanted):
            progress(f"Downloading {name}", done, len(wanted))
            hf_hub_download(name, file, local_dir=folder)
        progress(f"Downloading {name}", len(wanted), len(wanted))
    except Exception as error:  # The hub's client raises those of whichever HTTP library it uses.
        cause = str(error).strip().partition("\n")[0]
        raise VaultError(
            "model_failed",
            f"{name} is not a folder, and the model hub did not give it: {cause}",
            "Check the name and the network, or copy the model here and run `memory model fetch FOLDER`.",
        ) from error
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    return folder


def _files_to_download(offered: list[str], config: str) -> list[str]:
    """Return one file of weights and what goes with it, or nothing if no usable weights are offered."""
    # A model2vec model may ship an ONNX file too, so its layers tell a transformer apart.
    is_transformer = "num_hidden_layers" in config or "n_layers" in config
    usable_weights = onnx.GRAPHS if is_transformer else (static.TABLE,)
    companions = [file for file in (static.TOKENIZER, onnx.POOLING) if file in offered]
    for weights in usable_weights:
        if weights in offered:
            return [weights, *companions]
    return []
