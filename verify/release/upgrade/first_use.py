"""What a person does with the first release. It uses only the commands and options of that release."""

import json

from verify.release.upgrade.machine import Machine

LESSON = "projects/shop/install-with-pnpm.md"
GUIDANCE = "Run `pnpm install`, never `npm install`."
OWN_HOOK = "true # the person's own"
OWN_INSTRUCTIONS = "Call me by my first name.\n"
OBSERVED_PROMPT = "From now on, always answer in British English."
REJECTED_TEXT = "Indent with nine spaces."


def write_own_settings(machine: Machine) -> None:
    """Give the clients a hook and instructions of the person's own, and the shop its package file."""
    settings = {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": OWN_HOOK}]}]}}
    files = {
        ".claude/settings.json": json.dumps(settings),
        ".claude/CLAUDE.md": OWN_INSTRUCTIONS,
        ".codex/hooks.json": json.dumps(settings),
        ".gemini/settings.json": json.dumps(settings),
        "shop/package.json": '{"packageManager": "pnpm@9.0.0"}',
        "notes/garden.md": "# Garden\nWater the basil.\n",
    }
    for name, text in files.items():
        (machine.home / name).parent.mkdir(exist_ok=True)
        (machine.home / name).write_text(text, encoding="utf-8")


def store_one_of_everything(machine: Machine) -> None:
    """Use each part of the product that keeps something, and then sync."""
    _store_guidance(machine)
    _store_evidence(machine)
    machine.memory("workspace", "add", "work", "--under", str(machine.billing.parent))
    machine.memory("remember", "Invoices close on the fifth.", project=machine.billing)
    machine.send_event("SessionStart", "before", source="startup")
    machine.send_event("UserPromptSubmit", "before", prompt=OBSERVED_PROMPT)
    machine.memory("sync", "--remote", str(machine.remote))


def _store_guidance(machine: Machine) -> None:
    lesson = machine.memory(
        "capture",
        *("--title", "Install with pnpm"),
        *("--premise", "The repository pins pnpm."),
        *("--guidance", GUIDANCE),
        *("--why", "npm broke CI."),
        *("--check", "file:package.json#pnpm@"),
        *("--alias", "安装依赖"),
    )
    machine.memory("set", LESSON, "--base", lesson["revision"], "--why", "npm wrote a second lock file.")
    machine.memory("remember", "Answer briefly.", "--key", "output:style", "--global")
    machine.memory("remember", "The safe opens with seven turns.", "--confidentiality", "restricted")
    machine.memory("remember", "Builds call Git.", "--check", "cmd:git --version")
    machine.memory("run-checks", "--approve", "git --version")
    machine.memory("review", "reject", machine.memory("propose", "--text", REJECTED_TEXT)["path"])
    machine.memory("propose", "--text", "Staging is wiped on Mondays.")


def _store_evidence(machine: Machine) -> None:
    machine.memory(
        *("log", "write"),
        *("--title", "Use Postgres"),
        *("--what", "Postgres 16."),
        *("--why", "It has JSONB."),
        *("--instead-of", "MySQL."),
    )
    machine.memory("handoff", "write", "--content", "The cart is half done.")
    machine.memory("import", str(machine.home / "notes"))
    machine.memory("scratch", "Try the smaller image.")
