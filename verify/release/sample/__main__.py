"""Writes a small vault, its private folders, a project and an encrypted pack to tests/released/."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from vault_tools import Memory
from vault_tools.vault import app_dirs
from vault_tools.vault.vault import FORMAT
from verify.release.sample import contents

SAMPLES = Path(__file__).resolve().parents[3] / "tests" / "released"


def main() -> None:
    """Make a sample in a temporary HOME, unless there is one of that name."""
    parser = argparse.ArgumentParser("python3 verify sample", description=__doc__)
    parser.add_argument("name", help=f"what is new in it; the file is format-{FORMAT}-NAME.zip")
    sample = SAMPLES / f"format-{FORMAT}-{parser.parse_args().name}.zip"
    if sample.exists():
        sys.exit(f"{sample} exists. A released sample is never rewritten: choose another name.")
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as sample_folder:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path)
        memory = _use_memory(Path(home))
        memory.export(str(Path(sample_folder, "shop.pack")), password="a sample passphrase")
        _copy_stored_files(Path(home), Path(sample_folder))
        shutil.make_archive(str(sample).removesuffix(".zip"), "zip", sample_folder)


def _use_memory(home: Path) -> Memory:
    shop = home / "shop"
    contents.create_repository(shop)
    memory = Memory(pwd=shop, slug="shop")
    contents.write_guidance(memory)
    contents.write_evidence(memory, home)
    memory.forget(path=memory.remember("The walrus is a secret.").path, yes=True)
    contents.import_rules(memory, shop)
    contents.use_triggers(memory, shop)
    contents.share_with_the_team(memory, shop)
    return memory


def _copy_stored_files(home: Path, sample_folder: Path) -> None:
    """Copy all but the caches into the sample, under names that do not depend on the platform."""
    folders = {
        "vault": app_dirs.default_vault(),
        "config": app_dirs.config_home(),
        "state": app_dirs.state_home(),
        "shop": home / "shop",
        "notes": home / "notes",
    }
    for name in ("vault", "shop"):
        subprocess.run(["git", "-C", folders[name], "gc", "--quiet"], check=True)
    for name, source in folders.items():
        shutil.copytree(source, sample_folder / name, ignore=shutil.ignore_patterns("hooks"))


if __name__ == "__main__":
    main()
