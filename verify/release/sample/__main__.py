"""Writes a small vault, its private folders and an encrypted pack to tests/released/, once a format."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from vault_tools import Memory
from vault_tools.vault.vault import FORMAT, Vault

SAMPLE = Path(__file__).resolve().parents[3] / "tests" / "released" / f"format-{FORMAT}.zip"


def main() -> None:
    """Make the sample in a temporary HOME, unless this format has one."""
    argparse.ArgumentParser("python3 verify sample", description=__doc__).parse_args()
    if SAMPLE.exists():
        sys.exit(f"{SAMPLE} exists. A released sample is never rewritten: raise the format first.")
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as sample_folder:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path)
        memory = Memory(pwd=home, slug="shop")
        _write_guidance(memory)
        _write_evidence(memory, Path(home))
        memory.forget(path=memory.remember("The walrus is a secret.").path, yes=True)
        memory.export(str(Path(sample_folder, "shop.pack")), password="a sample passphrase")
        _copy_stored_files(Path(home), Path(sample_folder))
        shutil.make_archive(str(SAMPLE.with_suffix("")), "zip", sample_folder)


def _copy_stored_files(home: Path, sample_folder: Path) -> None:
    """Copy the vault, its private folders and the imported notes into the sample."""
    vault = Vault(home / ".agents" / "memory", "personal")
    subprocess.run(["git", "-C", vault.root, "gc", "-q"], check=True)
    for name, source in {"vault": vault.root, "config": vault.config, "state": vault.state}.items():
        shutil.copytree(source, sample_folder / name, ignore=shutil.ignore_patterns("hooks"))
    shutil.copytree(home / "notes", sample_folder / "notes")


def _write_guidance(memory: Memory) -> None:
    """Write an entry of each kind, and take some through review and retirement."""
    lesson = memory.capture(
        title="Install with pnpm",
        premise="The repository pins pnpm.",
        guidance="Run `pnpm install`.\n---\n## Why\nis part of the guidance.",
        why="npm broke CI.",
        check="file:package.json#pnpm@",
        tags=["js"],
        aliases=["安装依赖"],
        pinned=True,
    )
    memory.set(lesson.path, base=lesson.revision, why="npm wrote a second lock file.")
    memory.remember("Answer briefly.", key="output:style", global_=True)
    memory.remember("Builds call Git.", check="cmd:git --version", confidentiality="internal")
    memory.run_checks(approve="git --version")
    memory.remember("The freeze is on.", valid_from="2020-01-01", valid_until="2020-02-01")
    memory.remember("The safe opens with seven turns.", confidentiality="restricted")
    retired = memory.remember("Deploy by hand.")
    memory.retire(retired.path, base=retired.revision, reason="It is automatic now.")
    procedure = memory.propose(title="Release", premise="It is ready.", steps=["Test.", "Tag."])
    memory.review_accept(procedure.path)
    memory.review_reject(memory.propose(text="Indent with nine spaces.").path)
    memory.propose(text="Staging is wiped on Mondays.")


def _write_evidence(memory: Memory, home: Path) -> None:
    """Write one of each thing that is not guidance."""
    memory.log_write(title="Use Postgres", what="Postgres 16.", why="It has JSONB.", instead_of="MySQL.")
    memory.handoff_write(content="The cart is half done.")
    memory.checkpoint(conversation="chat", idempotency_key="1", turns=[{"role": "user", "text": "Ship it."}])
    memory.learn(task="Build", result="Out of disk", outcome="fail", next_change="Prune images first")
    memory.scratch("Try the smaller image.")
    memory.observe({"tool": "rg", "exit_code": 0, "user_action": "accept"})
    (home / "notes").mkdir()
    (home / "notes" / "garden.md").write_text("# Garden\nWater the basil.\n", encoding="utf-8")
    memory.import_(str(home / "notes"))


if __name__ == "__main__":
    main()
