"""`python3 install`: build the runtime with the standard library alone, then run `memory install` in it."""

import sys

if tuple(sys.version_info) < (3, 11):
    sys.exit("Agent Memory needs Python 3.11 or newer. Run this with such a python3.")

import argparse
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The package is imported from the checkout, which is left as it is.
sys.path[0] = str(ROOT)
sys.dont_write_bytecode = True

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
from vault_tools.clients.parts import Part  # noqa: E402
from vault_tools.commands.table import SPELLINGS  # noqa: E402
from vault_tools.errors import VaultError  # noqa: E402

# As a shell reports Ctrl-C.
_INTERRUPTED = 130


def main(argv: list[str]) -> int:
    """Show the plan, and install if the person agrees. Return the exit code."""
    options = _build_parser().parse_args(argv)
    print("\n".join(_describe_plan(options)), flush=True)
    if options.dry_run:
        print("Nothing was changed.")
        return 0
    if not options.yes:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            print("Nothing was changed. To go ahead, run `python3 install --yes`.")
            return 0
        if input("Go ahead? [y/N] ").strip().lower() not in ("y", "yes"):
            print("Nothing was changed.")
            return 1
    return _build_and_install(argv)


def _build_parser() -> argparse.ArgumentParser:
    """Return a parser for the options of `memory install`, which are passed on to it."""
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


def _build_and_install(argv: list[str]) -> int:
    print("Building the runtime. With pip this can take a few minutes ...", flush=True)
    try:
        python = runtime.build(ROOT, ROOT / "requirements.lock")
        return subprocess.run([*runtime.memory_command(python), "install", "--agreed", *argv]).returncode
    finally:
        runtime.remove_unused(runtime.home(), launcher.path())


def _describe_plan(options: argparse.Namespace) -> list[str]:
    installed = manifest.load()
    requested = manifest.Choices(
        clients=table.choose_clients(options.client),
        mcp=options.mcp,
        service=options.service,
        observe=options.observe,
        claude_memory=options.claude_memory,
    )
    choices = installed.choices.updated_with(requested)
    lines = ["The plan:", *(f"  {action}" for action in _describe_actions(options, choices))]

    # The new runtime has no name until it is built.
    python = runtime.python_in(runtime.home() / "runtime-NEW")
    for part in wanted_parts.list_parts(python, choices, permission_rules.from_table(SPELLINGS)):
        described = _describe_part(part, installed, options)
        # Several clients share the skills.
        if described and described[0] not in lines:
            lines += described

    if options.vault:
        warning = diagnostics.sync_warning(Path(options.vault).expanduser().resolve())
        if warning:
            lines.append(f"Warning: {warning}")
    return lines


def _describe_actions(options: argparse.Namespace, choices: manifest.Choices) -> list[str]:
    """Return the lines of the plan that are not about one file."""
    vault = options.vault or "~/.agents/memory, unless another is configured"
    model = options.model or "the default (about 130 MB), unless one is here"
    actions = [
        f"build a runtime in {runtime.home()}, downloading its libraries",
        f"create or adopt the vault in {vault}",
    ]
    for folder in options.work:
        actions.append(f"give the repositories below {folder} a vault of their own")
    if options.review:
        actions.append(f"set the review mode to {options.review}")
    actions.append(f"get a search model: {model}")
    actions.append(f"set up these clients: {table.join_titles(choices.clients)}")
    return actions


def _describe_part(part: Part, installed: manifest.Manifest, options: argparse.Namespace) -> list[str]:
    """Return the lines of the plan about one file, which are none if it stays as it is."""
    try:
        step = plan.step_for(part, installed, vaults=[], force=options.force)
    except ModuleNotFoundError:
        return _describe_toml_part(part, options.dry_run)
    if step.action == "keep":
        return []
    lines = [f"  {step.action} {step.path} ({step.what})"]
    if step.problem:
        lines.append(f"    {step.problem}")
    if options.dry_run and step.diff:
        lines.append(step.diff)
    return lines


def _describe_toml_part(part: Part, with_entries: bool) -> list[str]:
    """Describe a part without its diff: editing TOML takes a library, which comes with the runtime."""
    lines = [f"  update {part.path} ({part.what})"]
    if with_entries:
        for entry in part.entries:
            lines.append(f"+{'.'.join(map(str, entry.keys))}: {entry.value}")
    return lines


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except VaultError as error:
        print(f"Error: {error.message}\n{error.hint}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        sys.exit(f"Error: {error}\nCheck its permissions and the disk's free space, and run this again.")
    except (KeyboardInterrupt, EOFError):
        sys.exit(_INTERRUPTED)
