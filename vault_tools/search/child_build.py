"""Builds part of an index in a child process, which runs this module and reads its job as JSON."""

import json
import subprocess
import sys
from pathlib import Path

from vault_tools.models.store import ModelStore
from vault_tools.search.index import SearchIndex
from vault_tools.search.large_builds import BuildJob
from vault_tools.vault.visibility import View


def build_in_child(job: BuildJob, *, root: Path, cache: Path, models: Path, model: str | None) -> None:
    """Do `job` in a child process and wait for it.

    A failure is not reported: the caller then builds by itself, and meets the same error.
    """
    arguments = {
        "root": str(root),
        "cache": str(cache),
        "models": str(models),
        "model": model,
        "view": job.view._asdict() | {"erasing": sorted(job.view.erasing)},
        "areas": list(job.areas),
        "embedded_kinds": list(job.embedded_kinds),
    }
    # -P keeps modules in the current folder, which is a client's project, from being imported.
    command = [sys.executable, "-P", "-m", __name__]
    subprocess.run(command, input=json.dumps(arguments).encode(), capture_output=True)


def main() -> None:
    """Do the job that `build_in_child` sent to standard input."""
    arguments = json.load(sys.stdin)
    view = View(**arguments["view"])
    job = BuildJob(
        view=view._replace(erasing=frozenset(view.erasing)),
        areas=arguments["areas"],
        embedded_kinds=arguments["embedded_kinds"],
    )
    embedder = ModelStore(Path(arguments["models"])).embedder(arguments["model"])
    SearchIndex(Path(arguments["root"]), Path(arguments["cache"]), embedder).build(job)


if __name__ == "__main__":
    main()
