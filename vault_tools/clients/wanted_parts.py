"""Every part of an installation, for a set of choices."""

import os
from collections.abc import Iterator
from pathlib import Path

from vault_tools.clients import launcher, service
from vault_tools.clients.manifest import Choices
from vault_tools.clients.parts import Part
from vault_tools.clients.permission_rules import PermissionRules
from vault_tools.clients.table import CLIENTS

# Both shells load these on first use, so completion costs nothing at start-up and never goes stale.
_COMPLETIONS = {
    "bash": (".local/share/bash-completion/completions/memory", 'eval "$({} completion bash)"\n'),
    "fish": (".config/fish/completions/memory.fish", "{} completion fish | source\n"),
}


def parts(python: Path, choices: Choices, rules: PermissionRules) -> list[Part]:
    of_clients = (CLIENTS[name].parts(CLIENTS[name].folder, choices, rules) for name in choices.clients)
    return [*own(python, choices), *(part for listed in of_clients for part in listed)]


def own(python: Path, choices: Choices) -> Iterator[Part]:
    """The parts that belong to no client."""
    yield Part(launcher.path(), "launcher", "file", launcher.script(python))
    # pipx, `uv tool` and `pip --user` put this very package's command there, and keep it up to date.
    command = launcher.on_path()
    is_managed = command.resolve().parent == python.parent.resolve()
    if not is_managed:
        yield Part(command, "launcher", "file", launcher.script(python))
    if completion := _COMPLETIONS.get(shell()):
        yield Part(
            Path.home() / completion[0], "completion", "file", completion[1].format(launcher.spelled())
        )
    if choices.service:
        yield service.part()


def shell() -> str:
    return os.path.basename(os.environ.get("SHELL", ""))
