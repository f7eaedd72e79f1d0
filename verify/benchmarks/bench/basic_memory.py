"""Drives basic-memory, from an environment of its own: on keywords, with its downloads and reporting off."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from verify.benchmarks.bench.datasets import Question

REQUIREMENT = "basic-memory==0.24.1"
# Starting it takes seconds, so all of a vault's questions go to one of its MCP servers.
_CLIENT = """
import asyncio, json, sys
from fastmcp import Client
from basic_memory.mcp import tools
from basic_memory.mcp.server import mcp

async def ask(questions):
    async with Client(mcp) as client:
        for question in questions:
            arguments = {"query": question, "page_size": 5, "output_format": "json"}
            answer = await client.call_tool("search_notes", arguments, raise_on_error=False)
            text = answer.content[0].text
            results = json.loads(text).get("results", []) if text.startswith("{") else []
            print("paths", json.dumps([result["file_path"] for result in results]))

asyncio.run(ask(json.load(sys.stdin)))
"""


class BasicMemory:
    """The basic-memory that is installed in a virtual environment."""

    def __init__(self, venv: Path) -> None:
        self._programs = venv.resolve() / ("Scripts" if os.name == "nt" else "bin")

    @classmethod
    def find(cls, venv: Path | None, work: Path) -> "BasicMemory | None":
        """Return the one in `venv`, or else one that uv installs in `work`. Warn if there is none."""
        uv = shutil.which("uv")
        if venv is None and uv:
            venv = work / "basic-memory"
            subprocess.run([uv, "venv", "-q", "--python", "3.12", venv])
            install = [uv, "pip", "install", "-q", "--prerelease", "allow"]
            subprocess.run([*install, "--python", venv, REQUIREMENT])
        if venv:
            found = cls(venv)
            if shutil.which("basic-memory", path=found._programs):
                return found
        print(
            f"basic-memory is left out: give --basic-memory an environment with {REQUIREMENT}.",
            file=sys.stderr,
        )
        return None

    def index(self, root: Path) -> dict[str, str]:
        """Index a copy of the vault, since it rewrites files, and return the environment that uses it."""
        home = root.with_name(f"{root.name}-basic-memory")
        shutil.copytree(root, home / "notes")
        environment = os.environ | {
            "HOME": str(home),
            "BASIC_MEMORY_HOME": str(home / "notes"),
            "BASIC_MEMORY_NO_PROMOS": "1",
            "BASIC_MEMORY_AUTO_UPDATE": "false",
            "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
            "HF_HUB_OFFLINE": "1",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        subprocess.run(self.command("reindex", "--search"), env=environment, check=True, capture_output=True)
        return environment

    def command(self, *arguments: str) -> list[str]:
        """Return the command line that runs it with these arguments."""
        return [str(self._programs / "basic-memory"), *arguments]

    def answer(self, root: Path, questions: Sequence[Question]) -> Iterator[list[str]]:
        """Index a vault, and yield each question's best paths."""
        asked = json.dumps([question.text for question in questions])
        command = [str(self._programs / "python"), "-c", _CLIENT]
        done = subprocess.run(
            command, env=self.index(root), input=asked, capture_output=True, text=True, check=True
        )
        for line in done.stdout.splitlines():
            if line.startswith("paths "):
                yield json.loads(line.removeprefix("paths "))
