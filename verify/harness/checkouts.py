"""Finds this checkout, and makes one of the first release from its history."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIRST_RELEASE = "5e79de8"


def check_out_first_release(folder: Path) -> None:
    """Put the first release's files into a new folder."""
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", FIRST_RELEASE], check=True)
