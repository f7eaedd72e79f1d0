"""Gets the three clients from npm, and says how to run each headless against the stand-in."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from verify.integration.clients.standin import Call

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
    """`binary` is a pattern below the npm folder. `shell` and `tool` make the calls that its model would."""

    name: str
    package: str
    binary: str
    arguments: tuple[str, ...]
    endpoint: str
    shell: Callable[[str], Call]
    tool: Callable[[str, dict[str, Any]], Call]


PROGRAMS = (
    Program(
        "claude",
        "@anthropic-ai/claude-code",
        "node_modules/@anthropic-ai/claude-code-linux-*/claude",
        ("-p",),
        "/v1/messages",
        lambda command: Call("Bash", {"command": command}),
        lambda name, arguments: Call(f"mcp__agent-memory__{name}", arguments),
    ),
    Program(
        "codex",
        "@openai/codex",
        "node_modules/@openai/codex-linux-*/vendor/*/bin/codex",
        ("exec", "-s", "workspace-write"),
        "/v1/responses",
        lambda command: Call("exec_command", {"cmd": command, "yield_time_ms": 30_000}),
        lambda name, arguments: Call(name, arguments, "mcp__agent_memory"),
    ),
    Program(
        "grok",
        "@xai-official/grok",
        "grok",
        ("-p",),
        "/v1/chat/completions",
        lambda command: Call("run_terminal_command", {"command": command, "description": "Use memory"}),
        lambda name, arguments: Call(
            "use_tool", {"tool_name": f"agent-memory__{name}", "tool_input": arguments}
        ),
    ),
)


def fetch(folder: Path) -> None:
    if (folder / "grok").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(folder)]
    subprocess.run([*npm, *(program.package for program in PROGRAMS)], check=True)
    packed = next(folder.glob("node_modules/@xai-official/grok-linux-*/bin/grok.br"))
    subprocess.run(["node", "-e", _UNPACK, packed, folder / "grok"], check=True)


def environment(url: str) -> dict[str, str]:
    switched_off = (
        *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"),
        *("DISABLE_AUTOUPDATER", "GROK_DISABLE_AUTOUPDATER"),
    )
    return {
        **dict.fromkeys(("ANTHROPIC_API_KEY", "STANDIN_KEY", "XAI_API_KEY"), "dummy"),
        **dict.fromkeys(("GROK_XAI_API_BASE_URL", "GROK_CLI_CHAT_PROXY_BASE_URL"), f"{url}/v1"),
        **dict.fromkeys(switched_off, "1"),
        "ANTHROPIC_BASE_URL": url,
        "GROK_TELEMETRY_ENABLED": "0",
    }
