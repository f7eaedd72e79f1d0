"""A person's machine in a scratch folder: a HOME, a repository, the clients, and `memory`."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import tomlkit

from verify.integration.clients import programs
from verify.integration.clients.model_server import Call, JsonObject
from verify.integration.clients.programs import Program
from verify.integration.clients.standin import StandIn

_TIMEOUT_SECONDS = 180


class Machine:
    """Runs programs in the repository `shop`, under a HOME whose clients talk to the stand-in `model`."""

    # What the last program printed, on whichever machine. It is shown when a check fails.
    last_output: ClassVar[str] = ""

    def __init__(self, scratch: Path, npm: Path) -> None:
        self.home = scratch / "home"
        self.project = scratch / "shop"
        self._npm = npm
        self.scope = ["--pwd", str(self.project), "--slug", "shop"]
        self.model = StandIn()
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
        """Run `memory` as the person would, and return its JSON result."""
        result: dict[str, Any] = json.loads(self.run("memory", *arguments, *self.scope, "--json"))
        return result

    def git(self, *arguments: str) -> str:
        """Run Git in the repository, as a person with an identity."""
        return self.run("git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *arguments)

    def version(self, program: Program) -> str:
        """Return the version that a client prints."""
        return self.run(self._binary(program), "--version").splitlines()[0]

    def talk(
        self, program: Program, *calls: Call | str, prompt: str = "hello", permitted: bool = False
    ) -> str:
        """Run a headless session, and return all that the model was sent. A text is a `memory` command."""
        script = [program.shell(f"memory {call}") if isinstance(call, str) else call for call in calls]
        self.model.start_conversation(program.endpoint, script)
        permissions = program.permissions if permitted else ()
        self.run(self._binary(program), *permissions, *program.arguments, prompt)
        return self.model.heard()

    def talk_and_approve(self, command: str, prompt: str) -> int:
        """Have Claude Code run a `memory` command, say yes to its questions, and return how many it asked."""
        claude = programs.CLAUDE
        self.model.start_conversation(claude.endpoint, [claude.shell(f"memory {command}")])
        # With these it puts each question to the program that runs it, as it does with its own SDK.
        options = [
            "--input-format=stream-json",
            "--output-format=stream-json",
            "--permission-prompt-tool=stdio",
        ]
        questions = 0
        with self._connect(self._binary(claude), "-p", "--verbose", *options) as (send, messages):
            send({"type": "user", "message": {"role": "user", "content": prompt}})
            for message in messages:
                if message["type"] == "control_request":
                    questions += 1
                    yes = {"behavior": "allow", "updatedInput": message["request"]["input"]}
                    response = {"subtype": "success", "request_id": message["request_id"], "response": yes}
                    send({"type": "control_response", "response": response})
                elif message["type"] == "result":
                    break
        return questions

    def install_npm(self, script: str) -> None:
        """Put a script on PATH under the name `npm`."""
        file = self.home / ".local/bin/npm"
        file.write_text(script)
        file.chmod(0o755)

    def trust_codex_hooks(self) -> None:
        """Trust Codex's hooks, by recording what its own review screen would."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self._list_codex_hooks()}
        file = self.home / ".codex/config.toml"
        config = tomlkit.parse(file.read_text())
        config["hooks"] = {"state": state}
        file.write_text(tomlkit.dumps(config))

    def _list_codex_hooks(self) -> list[dict[str, str]]:
        client = {"name": "verify", "version": "1"}
        with self._connect(self._binary(programs.CODEX), "app-server") as (send, messages):
            send({"id": 1, "method": "initialize", "params": {"clientInfo": client}})
            send({"method": "initialized"})
            send({"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}})
            listed = next(message for message in messages if message.get("id") == 2)
        return list(listed["result"]["data"][0]["hooks"])

    @contextmanager
    def _connect(self, *command: str) -> Iterator[tuple[Callable[[JsonObject], None], Iterator[JsonObject]]]:
        """Start a program that speaks JSON Lines. Yield a function that sends to it, and its messages."""
        with subprocess.Popen(
            ["timeout", str(_TIMEOUT_SECONDS), *command],
            cwd=self.project,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as process:

            def send(message: JsonObject) -> None:
                print(json.dumps(message), file=process.stdin, flush=True)

            assert process.stdout
            yield send, map(json.loads, process.stdout)
            process.terminate()

    def _binary(self, program: Program) -> str:
        return str(program.find_binary(self._npm))

    def run(self, *command: str) -> str:
        """Run a program in the repository, and return what it printed."""
        ran = subprocess.run(
            command,
            cwd=self.project,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
        Machine.last_output = ran.stdout + ran.stderr
        return ran.stdout
