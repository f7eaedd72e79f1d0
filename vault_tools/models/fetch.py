"""Brings a model from the hub or a folder into the store. The only code that downloads."""

import os
import shutil
import tempfile
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.models import onnx, static
from vault_tools.models.distil import distil
from vault_tools.models.embedder import Progress


def install(source: Path | str, slot: Path, *, as_onnx: bool, progress: Progress) -> None:
    """Fill `slot` from a folder or hub name. A folder that is usable as it is stays where it is."""
    if isinstance(source, Path) and (onnx.graph_in(source) if as_onnx else static.is_static(source)):
        return
    try:
        slot.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=slot.parent, prefix=".fetch-") as scratch:
            ready = source if isinstance(source, Path) else _download(source, Path(scratch, "hub"), progress)
            if as_onnx or not static.is_static(ready):
                _require_graph(source, ready)
                if not as_onnx:
                    encoder, ready = ready, Path(scratch, "distilled")
                    ready.mkdir()
                    distil(encoder, ready, progress)
            if slot.exists():
                slot.rename(Path(scratch, "replaced"))
            ready.rename(slot)
    except OSError as error:
        raise VaultError(
            "io",
            f"The model cannot be stored in {slot.parent}: {error.strerror}.",
            "Check that the folder is writable and the disk has room, then run the command again.",
        ) from error


def _require_graph(source: Path | str, folder: Path) -> None:
    if onnx.graph_in(folder) is None:
        raise VaultError(
            "bad_input",
            f"{source} has no ONNX file, and cannot be used as a model2vec model here.",
            "Name a model2vec model, or export this one with `optimum-cli export onnx` and name that folder.",
        )


def _download(name: str, folder: Path, progress: Progress) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        offered = list_repo_files(name)
        # A model2vec model may ship an ONNX file too, so its layers tell a transformer apart.
        config = Path(hf_hub_download(name, "config.json", local_dir=folder)).read_text(encoding="utf-8")
        weights = onnx.GRAPHS if "num_hidden_layers" in config or "n_layers" in config else (static.TABLE,)
        wanted = [file for file in weights if file in offered][:1]
        wanted += [file for file in (static.TOKENIZER, "1_Pooling/config.json") if wanted and file in offered]
        for done, file in enumerate(wanted):
            progress(f"Downloading {name}", done, len(wanted))
            hf_hub_download(name, file, local_dir=folder)
        progress(f"Downloading {name}", len(wanted), len(wanted))
    except Exception as error:  # the hub's client raises those of whichever HTTP library it uses
        cause = str(error).strip().partition("\n")[0]
        raise VaultError(
            "model_failed",
            f"{name} is not a folder, and the model hub did not give it: {cause}",
            "Check the name and the network, or copy the model here and run `memory model fetch FOLDER`.",
        ) from error
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    return folder
