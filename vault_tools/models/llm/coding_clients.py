"""The coding clients as models: headless, in an empty folder, with their tools, hooks and transcripts off."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from vault_tools.models.llm.backend import SETTING_VARIABLE, Prompt, Reply, failure, too_slow
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault import processes
from vault_tools.vault.secrets.detection import mask_secrets

_CLAUDE = "-p --safe-mode --tools= --strict-mcp-config --no-session-persistence --output-format json"
_CODEX = "exec --ephemeral --ignore-rules --skip-git-repo-check -s read-only"
_CODEX_FEATURES = (
    "hooks shell_tool unified_exec multi_agent view_image image_generation goals sleep_tool memories "
    "plugins apps"
)
_CODEX_SETTINGS = (
    'web_search="disabled" approval_policy="never" agents.enabled=false project_doc_max_bytes=0 '
    "skills.include_instructions=false"
)
_CODEX_PROVIDER = (
    "model",
    "model_provider",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
)
_ROLE = "Follow the instructions at the start of the message."


class Claude:
    remote = True

    def __init__(self, model: str) -> None:
        self.name, self._model = f"claude#{model}".rstrip("#"), model

    def complete(self, prompt: Prompt) -> Reply:
        arguments = [*_CLAUDE.split(), "--system-prompt", _ROLE]
        arguments += [f"--model={self._model}"] if self._model else []
        arguments += ["--json-schema", json.dumps(prompt.schema)] if prompt.schema else []
        with tempfile.TemporaryDirectory() as folder:
            output = _run("claude", arguments, prompt, folder)
        try:
            answer = json.loads(output)
            if not answer.get("is_error"):
                text = json.dumps(answer["structured_output"]) if prompt.schema else answer["result"]
                return Reply(well_formed(text).strip())
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise failure(self.name, f"gave no answer: {_said(output)}", "Check that `claude -p hi` works.")


class Codex:
    remote = True

    def __init__(self, model: str) -> None:
        self.name, self._model = f"codex#{model}".rstrip("#"), model

    def complete(self, prompt: Prompt) -> Reply:
        arguments = [*_CODEX.split(), "--ignore-user-config"]
        arguments += [f"--disable={feature}" for feature in _CODEX_FEATURES.split()]
        arguments += [f"--config={setting}" for setting in (*_CODEX_SETTINGS.split(), *_codex_provider())]
        arguments += [f"--model={self._model}"] if self._model else []
        with tempfile.TemporaryDirectory() as folder:
            if prompt.schema:
                Path(folder, "schema.json").write_text(json.dumps(prompt.schema))
                arguments += ["--output-schema", "schema.json"]
            return Reply(_run("codex", [*arguments, "-"], prompt, folder).strip())


def _codex_provider() -> list[str]:
    """Ignoring the person's settings keeps their MCP servers out, but must not change where text goes."""
    import tomlkit

    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        settings = tomlkit.parse(file.read_bytes()).unwrap() if file.exists() else {}
    except ValueError as error:
        raise failure("codex", f"has settings that do not parse: {error}", f"Mend {file}.") from None
    chosen = settings.get("model_provider")
    provider = settings.get("model_providers", {}).get(chosen, {})
    pairs = [(key, settings[key]) for key in _CODEX_PROVIDER if isinstance(settings.get(key), str)]
    # A command line is visible to other users, and a token may be written in the provider's table.
    pairs += [
        (f"model_providers.{chosen}.{key}", value)
        for key, value in provider.items()
        if not isinstance(value, dict) and "token" not in key
    ]
    return [f"{key}={tomlkit.item(value).as_string()}" for key, value in pairs]


def _run(program: str, arguments: list[str], prompt: Prompt, folder: str) -> str:
    """The text goes by standard input. The clients retry by themselves, so this runs them once."""
    if (found := shutil.which(program)) is None:
        raise failure(
            program, "is not on the PATH", "Install it, or choose another with `memory config set llm VALUE`."
        )
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [os.path.abspath(found), *arguments],
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        cwd=folder,
        env={**os.environ, "AGENT_MEMORY_DISABLE": "1", SETTING_VARIABLE: "none"},
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(f"{prompt.system}\n\n{prompt.user}".encode(), prompt.seconds)
        except subprocess.TimeoutExpired:
            raise too_slow(program, prompt) from None
        finally:
            if process.poll() is None:
                # npm's launcher starts the real client as its child.
                processes.end_group(process)
    if process.returncode:
        last = (out.strip() or err.strip()).decode(errors="replace").rpartition("\n")[2]
        problem = f"exited with {process.returncode}: {_said(last)}"
        raise failure(program, problem, f"Check that `{program}` is signed in and up to date.")
    return out.decode(errors="replace")


def _said(output: str) -> str:
    with suppress(ValueError, KeyError, TypeError):
        output = str(json.loads(output)["result"])
    return one_line(mask_secrets(output), 300)
