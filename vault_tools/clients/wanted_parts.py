"""Lists every part of an installation, for a set of choices."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vault_tools.clients import launcher, service
from vault_tools.clients.manifest import Choices
from vault_tools.clients.parts import Part
from vault_tools.clients.permission_rules import PermissionRules
from vault_tools.clients.table import CLIENTS


class _Completion(NamedTuple):
    path_in_home: str
    script: str


# Both shells load these on first use, so completion costs nothing at start-up and never goes stale.
_COMPLETIONS = {
    "bash": _Completion(
        path_in_home=".local/share/bash-completion/completions/memory",
        script='eval "$({launcher} completion bash)"\n',
    ),
    "fish": _Completion(
        path_in_home=".config/fish/completions/memory.fish",
        script="{launcher} completion fish | source\n",
    ),
}


def list_parts(python: Path, choices: Choices, rules: PermissionRules) -> list[Part]:
    """Return the parts of an installation that runs in `python`. The launcher is the first."""
    parts = list(_common_parts(python, choices))
    for name in choices.clients:
        parts += CLIENTS[name].parts(choices, rules)
    return parts


def login_shell() -> str:
    """Return the name of the person's shell, which is empty if it is not known."""
    return os.path.basename(os.environ.get("SHELL", ""))


def _common_parts(python: Path, choices: Choices) -> Iterator[Part]:
    """Yield the parts that belong to no client."""
    script = launcher.script(python)
    yield Part(path=launcher.path(), what="launcher", form="file", text=script)
    # pipx, `uv tool` and `pip --user` put this very package's command there, and keep it up to date.
    is_managed = launcher.bin_path().resolve().parent == python.parent.resolve()
    if not is_managed:
        yield Part(path=launcher.bin_path(), what="launcher", form="file", text=script)
    completion = _COMPLETIONS.get(login_shell())
    if completion:
        text = completion.script.format(launcher=launcher.shell_word())
        yield Part(path=Path.home() / completion.path_in_home, what="completion", form="file", text=text)
    if choices.service:
        yield service.definition()
