"""What was installed and where, so that an update or an uninstall touches only that."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vault_tools.clients.parts import Form
from vault_tools.errors import VaultError
from vault_tools.vault import disk


@dataclass
class Trace:
    """What we did to one file.

    `digest` is of the whole file if it is ours, and else of the file with our share taken out; `patch` then
    leads from there to the original's exact bytes. `made` has the keys of the containers that we added.
    """

    form: Form
    what: str
    existed: bool = False
    digest: str = ""
    patch: list[Any] = field(default_factory=list)
    entries: list[dict[str, Any]] = field(default_factory=list)
    made: list[list[str | int]] = field(default_factory=list)


@dataclass
class Choices:
    clients: list[str] = field(default_factory=list)
    mcp: bool = False
    service: bool = False
    observe: bool = False
    claude_memory: str | None = None
    extras: list[str] = field(default_factory=list)

    def joined(
        self, clients: list[str], mcp: bool, service: bool, observe: bool, claude_memory: str | None
    ) -> "Choices":
        """An update keeps what was chosen before."""
        return Choices(
            list(dict.fromkeys(self.clients + clients)),
            self.mcp or mcp,
            self.service or service,
            self.observe or observe,
            claude_memory or self.claude_memory,
            self.extras,
        )


@dataclass
class Manifest:
    """`folders` are those that we created. `backups` says where `--force` put what was in our way."""

    choices: Choices = field(default_factory=Choices)
    files: dict[str, Trace] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    backups: dict[str, str] = field(default_factory=dict)

    def save(self) -> None:
        disk.replace(path(), json.dumps(asdict(self), indent=1).encode(), mode=0o600)


def path() -> Path:
    """Beside the runtime and not in it, so that it outlives a runtime that was deleted by hand."""
    return Path.home() / ".agents" / "agent-memory.json"


def load() -> Manifest:
    try:
        stored = json.loads(path().read_bytes())
        files = {name: Trace(**trace) for name, trace in stored["files"].items()}
        return Manifest(Choices(**stored["choices"]), files, stored["folders"], stored["backups"])
    except FileNotFoundError:
        return Manifest()
    except (ValueError, TypeError, KeyError, AttributeError):
        hint = "Delete it and run `memory install --force`, which writes a new one."
        raise VaultError("bad_settings", f"{path()} is damaged.", hint) from None
