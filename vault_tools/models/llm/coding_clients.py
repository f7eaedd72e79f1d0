"""The coding clients as models: headless, in an empty folder, with their tools, hooks and transcripts off."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tools.models.llm.backend import SETTING_VARIABLE, Prompt, Reply, model_failed, model_too_slow
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault import processes
from vault_tools.vault.secrets.detection import mask_secrets

_CLAUDE_ARGUMENTS = (
    "-p",
    "--safe-mode",
    "--tools=",
    "--strict-mcp-config",
    "--no-session-persistence",
    *("--output-format", "json"),
    *("--system-prompt", "Follow the instructions at the start of the message."),
)
_CODEX_ARGUMENTS = (
    "exec",
    "--ephemeral",
    "--ignore-rules",
    "--skip-git-repo-check",
    *("-s", "read-only"),
    "--ignore-user-config",
)
_CODEX_DISABLED_FEATURES = (
    "hooks",
    "shell_tool",
    "unified_exec",
    "multi_agent",
    "view_image",
    "image_generation",
    "goals",
    "sleep_tool",
    "memories",
    "plugins",
    "apps",
)
_CODEX_SETTINGS = (
    'web_search="disabled"',
    'approval_policy="never"',
    "agents.enabled=false",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
)
# The person's own settings that decide where text goes.
_CODEX_PROVIDER_KEYS = (
    "model",
    "model_provider",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
)
_QUOTED_CHARS = 300


class Claude:
    """A `Backend` that runs Claude Code."""

    remote = True

    def __init__(self, model: str) -> None:
        self.name = f"claude#{model}".rstrip("#")
        self._model = model

    def complete(self, prompt: Prompt) -> Reply:
        arguments = list(_CLAUDE_ARGUMENTS)
        if self._model:
            arguments.append(f"--model={self._model}")
        if prompt.schema:
            arguments += ["--json-schema", json.dumps(prompt.schema)]
        with tempfile.TemporaryDirectory() as folder:
            output = _run_client("claude", arguments, prompt, folder)
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            answer = json.loads(output)
            if not answer.get("is_error"):
                text = json.dumps(answer["structured_output"]) if prompt.schema else answer["result"]
                return Reply(well_formed(text).strip())
        raise model_failed(self.name, f"gave no answer: {_quote(output)}", "Check that `claude -p hi` works.")


class Codex:
    """A `Backend` that runs Codex."""

    remote = True

    def __init__(self, model: str) -> None:
        self.name = f"codex#{model}".rstrip("#")
        self._model = model

    def complete(self, prompt: Prompt) -> Reply:
        arguments = list(_CODEX_ARGUMENTS)
        arguments += [f"--disable={feature}" for feature in _CODEX_DISABLED_FEATURES]
        arguments += [f"--config={setting}" for setting in (*_CODEX_SETTINGS, *_codex_provider_settings())]
        if self._model:
            arguments.append(f"--model={self._model}")
        with tempfile.TemporaryDirectory() as folder:
            if prompt.schema:
                Path(folder, "schema.json").write_text(json.dumps(prompt.schema))
                arguments += ["--output-schema", "schema.json"]
            return Reply(_run_client("codex", [*arguments, "-"], prompt, folder).strip())


def _codex_provider_settings() -> list[str]:
    """Return, as `key=value`, the person's Codex settings that choose the provider.

    Ignoring their settings keeps their MCP servers out, but must not change where text goes.
    """
    import tomlkit

    settings = _read_codex_settings()
    kept = {key: settings[key] for key in _CODEX_PROVIDER_KEYS if isinstance(settings.get(key), str)}
    provider = settings.get("model_provider")
    for key, value in settings.get("model_providers", {}).get(provider, {}).items():
        # A command line is visible to other users, and a token may be written in the provider's table.
        if not isinstance(value, dict) and "token" not in key:
            kept[f"model_providers.{provider}.{key}"] = value
    return [f"{key}={tomlkit.item(value).as_string()}" for key, value in kept.items()]


def _read_codex_settings() -> dict[str, Any]:
    import tomlkit

    file = Path(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"), "config.toml")
    if not file.exists():
        return {}
    try:
        return tomlkit.parse(file.read_bytes()).unwrap()
    except ValueError as error:
        raise model_failed("codex", f"has settings that do not parse: {error}", f"Mend {file}.") from None


def _run_client(program: str, arguments: list[str], prompt: Prompt, folder: str) -> str:
    """Run a client with the prompt as its input, and return its output. The clients retry by themselves."""
    executable = shutil.which(program)
    if executable is None:
        hint = "Install it, or choose another with `memory config set llm VALUE`."
        raise model_failed(program, "is not on the PATH", hint)
    with subprocess.Popen(
        [os.path.abspath(executable), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env={**os.environ, "AGENT_MEMORY_DISABLE": "1", SETTING_VARIABLE: "none"},
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(f"{prompt.system}\n\n{prompt.user}".encode(), prompt.seconds)
        except subprocess.TimeoutExpired:
            raise model_too_slow(program, prompt) from None
        finally:
            if process.poll() is None:
                # npm's launcher starts the real client as its child.
                processes.end_group(process)
    if process.returncode:
        last_line = (output.strip() or errors.strip()).decode(errors="replace").rpartition("\n")[2]
        problem = f"exited with {process.returncode}: {_quote(last_line)}"
        raise model_failed(program, problem, f"Check that `{program}` is signed in and up to date.")
    return output.decode(errors="replace")


def _quote(output: str) -> str:
    """Return what a client said as one line with no secret in it. Claude Code wraps it in JSON."""
    with suppress(ValueError, KeyError, TypeError):
        output = str(json.loads(output)["result"])
    return one_line(mask_secrets(output), _QUOTED_CHARS)
