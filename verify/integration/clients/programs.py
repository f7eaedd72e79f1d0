"""Gets the four clients from npm, and says how to run each headless against the stand-in."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from verify.integration.clients.model_server import CHAT, MESSAGES, RESPONSES, Call

_UNPACK = """const fs = require("fs"), [packed, to] = process.argv.slice(1);
fs.writeFileSync(to, require("zlib").brotliDecompressSync(fs.readFileSync(packed)), {mode: 0o755})"""

CODEX_CONFIG = """\
model_provider = "standin"
check_for_update_on_startup = false
chatgpt_base_url = "{url}/backend"
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", metrics_exporter = "none", trace_exporter = "none" }}

[model_providers.standin]
name = "standin"
base_url = "{url}/v1"
env_key = "STANDIN_KEY"
wire_api = "responses"

[features]
plugins = false
apps = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
api_key_model_discovery = false
unbounded_connection_retries = false

[sandbox_workspace_write]
exclude_slash_tmp = true  # or a HOME below /tmp is writable, and the sandbox proves nothing
"""
GROK_CONFIG = """\
cli.auto_update = false
features = {{ telemetry = false, feedback = false, remote_fetch = false, managed_config = false }}
telemetry.trace_upload = false
models.default = "standin"

[model.standin]
model = "standin"
base_url = "{url}/v1"
env_key = "XAI_API_KEY"
api_backend = "chat_completions"
"""


class Program(NamedTuple):
    """One client. `shell`, `write`, `read` and `tool` make the calls that its model would."""

    name: str
    package: str
    # A pattern below the npm folder.
    binary: str
    arguments: tuple[str, ...]
    # What lets its shell and its edits run headless.
    permissions: tuple[str, ...]
    endpoint: str
    shell: Callable[[str], Call]
    write: Callable[[Path], Call]
    read: Callable[[Path], Call] | None
    tool: Callable[[str, dict[str, Any]], Call]

    def find_binary(self, npm: Path) -> Path:
        """Return the client's program in the folder that `fetch` filled."""
        return min(npm.glob(self.binary))


def _patch_with_codex(file: Path) -> Call:
    patch = f"*** Begin Patch\n*** Add File: {file.name}\n+text\n*** End Patch\n"
    return Call("apply_patch", {}, free_text=patch)


CLAUDE = Program(
    name="claude",
    package="@anthropic-ai/claude-code",
    binary="node_modules/@anthropic-ai/claude-code-linux-*/claude",
    arguments=("-p",),
    permissions=("--allowedTools=Bash,Write",),
    endpoint=MESSAGES,
    shell=lambda command: Call("Bash", {"command": command}),
    write=lambda file: Call("Write", {"file_path": str(file), "content": "text"}),
    read=lambda file: Call("Read", {"file_path": str(file)}),
    tool=lambda name, arguments: Call(f"mcp__agent-memory__{name}", arguments),
)
CODEX = Program(
    name="codex",
    package="@openai/codex",
    binary="node_modules/@openai/codex-linux-*/vendor/*/bin/codex",
    arguments=("exec", "-s", "workspace-write"),
    permissions=(),
    endpoint=RESPONSES,
    shell=lambda command: Call("exec_command", {"cmd": command, "yield_time_ms": 30_000}),
    write=_patch_with_codex,
    read=None,
    tool=lambda name, arguments: Call(name, arguments, "mcp__agent_memory"),
)
GROK = Program(
    name="grok",
    package="@xai-official/grok",
    binary="grok",
    arguments=("-p",),
    permissions=("--always-approve",),
    endpoint=CHAT,
    shell=lambda command: Call("run_terminal_command", {"command": command, "description": "Run it"}),
    write=lambda file: Call("write", {"file_path": str(file), "content": "text"}),
    read=lambda file: Call("read_file", {"target_file": str(file)}),
    tool=lambda name, arguments: Call(
        "use_tool", {"tool_name": f"agent-memory__{name}", "tool_input": arguments}
    ),
)
COPILOT = Program(
    name="copilot",
    package="@github/copilot",
    binary="node_modules/@github/copilot-linux-*/copilot",
    arguments=("-p",),
    permissions=("--allow-all-tools",),
    endpoint=CHAT,
    shell=lambda command: Call("bash", {"command": command, "description": "Run it"}),
    write=lambda file: Call("create", {"path": str(file), "file_text": "text"}),
    read=lambda file: Call("view", {"path": str(file)}),
    tool=lambda name, arguments: Call(f"agent-memory-{name}", arguments),
)
PROGRAMS = (CLAUDE, CODEX, GROK, COPILOT)


def fetch(folder: Path) -> None:
    """Install the clients into `folder`, unless they are there."""
    if all(any(folder.glob(program.binary)) for program in PROGRAMS):
        return
    folder.mkdir(parents=True, exist_ok=True)
    npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(folder)]
    subprocess.run([*npm, *(program.package for program in PROGRAMS)], check=True)
    packed = next(folder.glob("node_modules/@xai-official/grok-linux-*/bin/grok.br"))
    subprocess.run(["node", "-e", _UNPACK, packed, folder / "grok"], check=True)


def environment(url: str) -> dict[str, str]:
    """Return the variables that point the clients at `url`, with their reports and updates off."""
    return {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_AUTOUPDATER": "1",
        "STANDIN_KEY": "dummy",
        "XAI_API_KEY": "dummy",
        "GROK_XAI_API_BASE_URL": f"{url}/v1",
        "GROK_CLI_CHAT_PROXY_BASE_URL": f"{url}/v1",
        "GROK_DISABLE_AUTOUPDATER": "1",
        "GROK_TELEMETRY_ENABLED": "0",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "standin",
        "COPILOT_OFFLINE": "true",
    }
