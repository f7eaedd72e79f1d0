"""Records what was installed and where, so that an update or an uninstall touches only that."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from vault_tools.clients import launcher
from vault_tools.clients.parts import Form
from vault_tools.errors import VaultError
from vault_tools.vault import disk


class StoredEntry(TypedDict):
    """An `Entry` that we put into a settings file. `previous` is the value that it replaced."""

    keys: list[str | int]
    value: Any
    listed: bool
    previous: NotRequired[Any]


@dataclass
class FileRecord:
    """What we did to one file."""

    form: Form
    what: str
    # Whether the file was there before we first changed it.
    existed: bool = False
    # Of the whole file if it is ours, and otherwise of the file with our part taken out.
    digest: str = ""
    # Line replacements that lead from the file with our part taken out to the original's exact bytes.
    patch: list[tuple[int, int, str]] = field(default_factory=list)
    entries: list[StoredEntry] = field(default_factory=list)
    # The keys of the objects and lists that we added to hold the entries.
    made: list[list[str | int]] = field(default_factory=list)


@dataclass
class Choices:
    """The clients and the options that an installation has."""

    clients: list[str] = field(default_factory=list)
    mcp: bool = False
    service: bool = False
    observe: bool = False
    claude_memory: str | None = None
    extras: list[str] = field(default_factory=list)

    def updated_with(self, newer: "Choices") -> "Choices":
        """Return these choices together with `newer`: an update keeps what was chosen before."""
        return Choices(
            clients=list(dict.fromkeys(self.clients + newer.clients)),
            mcp=self.mcp or newer.mcp,
            service=self.service or newer.service,
            observe=self.observe or newer.observe,
            claude_memory=newer.claude_memory or self.claude_memory,
            extras=sorted({*self.extras, *newer.extras}),
        )


@dataclass
class Manifest:
    """The record of an installation."""

    choices: Choices = field(default_factory=Choices)
    # By each file's real path.
    files: dict[str, FileRecord] = field(default_factory=dict)
    # The folders that we created.
    folders: list[str] = field(default_factory=list)
    # Where `--force` put what was in our way, by the path that it had.
    backups: dict[str, str] = field(default_factory=dict)

    def save(self) -> None:
        """Write the manifest, for its owner alone: it may hold lines of their settings."""
        disk.replace(path(), json.dumps(asdict(self), indent=1).encode(), mode=0o600)


def path() -> Path:
    """Return the manifest's file. It is beside the runtime, to outlive one that is deleted by hand."""
    return Path.home() / ".agents" / "agent-memory.json"


def load() -> Manifest:
    """Return the stored manifest, which is empty if nothing is installed."""
    try:
        stored = json.loads(path().read_bytes())
        installed = Manifest(
            choices=Choices(**stored["choices"]),
            files={name: FileRecord(**record) for name, record in stored["files"].items()},
            folders=stored["folders"],
            backups=stored["backups"],
        )
    except FileNotFoundError:
        return Manifest()
    except (ValueError, TypeError, KeyError, AttributeError):
        hint = "Delete it and run `memory install --force`, which writes a new one."
        raise VaultError("bad_settings", f"{path()} is damaged.", hint) from None
    return _follow_home(installed)


def _follow_home(installed: Manifest) -> Manifest:
    """Return the manifest with its paths below today's HOME, if that has been moved or copied."""
    home = Path.home().resolve()
    old_home = _find_recorded_home(installed, home)
    if old_home is None or old_home == home:
        return installed

    def move(name: str) -> str:
        if Path(name).is_relative_to(old_home):
            return str(home / Path(name).relative_to(old_home))
        return name

    return Manifest(
        choices=installed.choices,
        files={move(name): record for name, record in installed.files.items()},
        folders=[move(folder) for folder in installed.folders],
        backups={move(place): move(backup) for place, backup in installed.backups.items()},
    )


def _find_recorded_home(installed: Manifest, home: Path) -> Path | None:
    """Return the HOME that the manifest was written in, which the launcher's recorded path shows."""
    folder = launcher.path().parent.resolve()
    if not folder.is_relative_to(home):
        return None
    below_home = folder.relative_to(home).parts
    for name, record in installed.files.items():
        recorded = Path(name).parent
        if record.what == "launcher" and recorded.parts[-len(below_home) :] == below_home:
            return recorded.parents[len(below_home) - 1]
    return None
