"""A person's machine in a scratch folder: a HOME, a repository, the clients, and `memory`."""

import json
import subprocess
from pathlib import Path
from typing import Any

import tomlkit

from verify.integration.clients import programs
from verify.integration.clients.programs import Program
from verify.integration.clients.standin import Call, StandIn


class Desk:
    def __init__(self, scratch: Path, npm: Path) -> None:
        self.home, self.project, self._npm = scratch / "home", scratch / "shop", npm
        self.scope = ["--pwd", str(self.project), "--slug", "shop"]
        self.model, self.log = StandIn(), ""
        self._environment = {
            "PATH": f"{self.home}/.local/bin:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "TMPDIR": str(scratch / "tmp"),
            **programs.environment(self.model.url),
        }
        client_folders = [self.home / f".{program.name}" for program in programs.PROGRAMS]
        for folder in (self.project, scratch / "tmp", *client_folders):
            folder.mkdir(parents=True, exist_ok=True)
        (self.home / ".profile").write_text('PATH="$HOME/.local/bin:$PATH"\n')
        (self.home / ".codex/config.toml").write_text(programs.CODEX_CONFIG.format(url=self.model.url))
        (self.home / ".grok/config.toml").write_text(programs.GROK_CONFIG.format(url=self.model.url))
        self.run("git", "init", "--quiet")

    def memory(self, *arguments: str) -> dict[str, Any]:
        """As the person would run it."""
        result: dict[str, Any] = json.loads(self.run("memory", *arguments, *self.scope, "--json"))
        return result

    def git(self, *arguments: str) -> str:
        """Run Git in the repository, as a person with an identity."""
        return self.run("git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *arguments)

    def version(self, program: Program) -> str:
        return self.run(self._binary(program), "--version").splitlines()[0]

    def talk(
        self, program: Program, *calls: Call | str, prompt: str = "hello", permitted: bool = False
    ) -> str:
        """One headless session. A text is a `memory` command. Returns everything that the model was sent."""
        self.model.path, self.model.turns = program.endpoint, []
        self.model.calls = [
            program.shell(f"memory {call}") if isinstance(call, str) else call for call in calls
        ]
        permissions = program.permissions if permitted else ()
        self.run(self._binary(program), *permissions, *program.arguments, prompt)
        return self.model.heard()

    def trust_codex_hooks(self, codex: Program) -> None:
        """Record what Codex's own review screen would."""
        messages = (
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "verify", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        )
        command, pipe = ["timeout", "60", self._binary(codex), "app-server"], subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=self._environment, text=True
        ) as server:
            assert server.stdin
            assert server.stdout
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            server.terminate()
        file = self.home / ".codex/config.toml"
        config = tomlkit.parse(file.read_text())
        hooks = listed["result"]["data"][0]["hooks"]
        config["hooks"] = {"state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}}
        file.write_text(tomlkit.dumps(config))

    def _binary(self, program: Program) -> str:
        return str(min(self._npm.glob(program.binary)))

    def run(self, *command: str) -> str:
        """Run a program in the repository, and return what it printed."""
        ran = subprocess.run(
            command,
            cwd=self.project,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        self.log = ran.stdout + ran.stderr
        return ran.stdout
