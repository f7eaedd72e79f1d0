"""`python3 install` builds the runtime with the standard library alone, then runs `memory install` in it."""

import sys

if tuple(sys.version_info) < (3, 11):
    sys.exit("Agent Memory needs Python 3.11 or newer. Run this with such a python3.")

import argparse
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[0], sys.dont_write_bytecode = str(ROOT), True

from vault_tools.clients import (  # noqa: E402
    diagnostics,
    launcher,
    manifest,
    permission_rules,
    plan,
    runtime,
    table,
    wanted_parts,
)
from vault_tools.commands.table import SPELLINGS  # noqa: E402
from vault_tools.errors import VaultError  # noqa: E402


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    print(_plan(options), flush=True)
    if options.dry_run or not (options.yes or (sys.stdin.isatty() and sys.stdout.isatty())):
        print("Nothing was changed." + " To go ahead, run `python3 install --yes`." * (not options.dry_run))
        return 0
    if not options.yes and input("Go ahead? [y/N] ").strip().lower() not in ("y", "yes"):
        print("Nothing was changed.")
        return 1
    print("Building the runtime. With pip this can take a few minutes ...", flush=True)
    try:
        python = runtime.build(ROOT, ROOT / "requirements.lock")
        return subprocess.run(
            [python, "-E", "-P", "-m", "vault_tools", "install", "--agreed", *argv]
        ).returncode
    finally:
        runtime.remove_unused(runtime.home(), launcher.path())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python3 install",
        description="Install or update Agent Memory. See docs/install.md.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--yes", action="store_true", help="do not ask; take the defaults")
    add("--dry-run", action="store_true", help="show the diffs and change nothing")
    add("--force", action="store_true", help="replace what is in the way, after a backup")
    add("--vault", metavar="FOLDER", help="create or adopt the vault there")
    add("--client", metavar="NAME", action="append", default=[], help=f"{', '.join(table.CLIENTS)} or none")
    add("--review", choices=("ask", "strict"), help="strict if your clients run without prompts")
    add("--work", metavar="FOLDER", action="append", default=[], help="give its repositories their own vault")
    add("--claude-memory", choices=("keep", "off"), help="what to do with Claude Code's own memory")
    add("--model", metavar="NAME", help="a hub name, a folder or none")
    add("--extra", choices=("onnx", "documents"), action="append", help="add optional libraries")
    add("--mcp", action="store_true", help="also register the MCP server")
    add("--service", action="store_true", help="keep `memory serve` running")
    add("--observe", action="store_true", help="let hooks note your prompts and commands")
    return parser


def _plan(options: argparse.Namespace) -> str:
    installed = manifest.load()
    choices = installed.choices.joined(
        table.named(options.client), options.mcp, options.service, options.observe, options.claude_memory
    )
    parts = wanted_parts.parts(
        runtime.python_of(runtime.home() / "runtime-NEW"), choices, permission_rules.from_table(SPELLINGS)
    )
    lines = [
        "The plan:",
        f"  build a runtime in {runtime.home()}, downloading its libraries",
        f"  create or adopt the vault in {options.vault or '~/.agents/memory, unless another is configured'}",
        *(f"  give the repositories below {folder} a vault of their own" for folder in options.work),
        *[f"  set the review mode to {options.review}"] * bool(options.review),
        f"  get a search model: {options.model or 'the default (about 130 MB), unless one is here'}",
        f"  set up these clients: {table.titles(choices.clients)}",
    ]
    for part in parts:
        try:
            step = plan.step_for(part, installed, [], options.force)
        except ModuleNotFoundError:
            # Editing TOML takes a library, which comes with the runtime.
            shown = [f"  update {part.path} ({part.what})"]
            shown += [f"+{'.'.join(map(str, e.keys))}: {e.value}" for e in part.entries if options.dry_run]
        else:
            shown = [f"  {step.action} {step.path} ({step.what})"] * (step.action != "keep")
            shown += filter(None, (step.problem and f"    {step.problem}", options.dry_run and step.diff))
        if shown and shown[0] not in lines:
            lines += shown
    if warning := options.vault and diagnostics.sync_warning(Path(options.vault).expanduser().resolve()):
        lines.append(f"Warning: {warning}")
    return "\n".join(lines)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except VaultError as error:
        print(f"Error: {error.message}\n{error.hint}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        sys.exit(f"Error: {error}\nCheck its permissions and the disk's free space, and run this again.")
    except (KeyboardInterrupt, EOFError):
        sys.exit(130)
