"""Gives a vault what the first release kept for it under the paths that it had before."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from vault_tools.errors import VaultError
from vault_tools.local import bindings, ledger, machine_settings, moved_home, record_files, stores
from vault_tools.vault import app_dirs, identity, private_files
from vault_tools.vault.folders import is_same_folder
from vault_tools.vault.vault import Vault


def try_to_settle(vault: Vault, typed: str | None) -> None:
    """Settle a vault if that can be written. Where it cannot, its stores are found all the same."""
    if os.access(vault.git_folder, os.W_OK):
        with suppress(OSError):
            _settle(vault, typed)


def _settle(vault: Vault, typed: str | None) -> None:
    """Adopt a vault's earlier stores, and list it where it is. `typed` is the path that the caller gave."""
    _note_former_home()
    adopt_earlier_stores(vault, typed)
    _update_bindings(vault)
    if machine_settings.stored_paths(machine_settings.load()):
        # Saving them stores their paths from `~`.
        with machine_settings.editing():
            pass
    vault.record_identity()


def adopt_earlier_stores(vault: Vault, typed: str | None) -> None:
    """Merge into a vault's stores those that are named after a path which it once had."""
    keys = {app_dirs.key_of_path(str(path)) for path in _earlier_paths(vault, typed)}
    for key in sorted(keys.intersection(unlisted_keys()) - {vault.identity.key}):
        earlier = app_dirs.vault_folders(key)
        with ledger.locked(vault):
            shutil.rmtree(earlier.cache, ignore_errors=True)
            _merge_folder(earlier.config, vault.config)
            _merge_folder(earlier.state, vault.state)
        _update_bindings(vault)


def unlisted_keys() -> list[str]:
    """Return the keys that have folders on this machine, and belong to no vault that it has listed."""
    homes = (app_dirs.config_home(), app_dirs.cache_home(), app_dirs.state_home())
    keys = {folder.name for home in homes for folder in (home / app_dirs.VAULTS).glob("*")}
    return sorted(keys - identity.places().keys())


def _earlier_paths(vault: Vault, typed: str | None) -> Iterator[Path]:
    settings = machine_settings.load()
    default = app_dirs.default_vault()
    names: list[str | Path] = [vault.root, default, *app_dirs.agents_home().glob("*")]
    names += machine_settings.stored_paths(settings)
    names += filter(None, [typed, os.environ.get("AGENT_MEMORY_VAULT")])
    for name in names:
        path = Path(os.path.abspath(os.path.expanduser(name)))
        if is_same_folder(path, vault.root):
            yield from _spellings(path)
    if vault.is_personal and not default.exists():
        yield Path(os.path.realpath(default))
    old_home = machine_settings.former_home(settings)
    if old_home and vault.root.is_relative_to(app_dirs.real_home()):
        yield old_home / vault.root.relative_to(app_dirs.real_home())


def _spellings(path: Path) -> Iterator[Path]:
    """Yield what the real path of `path` was before each of the links on the way to it was made."""
    for folder in (path, *path.parents):
        yield Path(os.path.realpath(folder)) / path.relative_to(folder)
    if path.is_symlink():
        yield from _spellings(Path(os.path.normpath(path.parent.resolve() / path.readlink())))


def _note_former_home() -> None:
    """Save the former HOME that the settings or an unlisted vault's bindings show, while they still do."""
    stored = machine_settings.stored_paths(machine_settings.load())
    for key in unlisted_keys():
        file = app_dirs.vault_folders(key).state / stores.BINDINGS.name
        # Another vault's damaged file is no reason to stop this one.
        with suppress(VaultError):
            stored += private_files.read_json(file).get("folders", {})
    if old_home := moved_home.former_home(stored):
        machine_settings.put(machine_settings.FORMER_HOME, str(old_home))


def _update_bindings(vault: Vault) -> None:
    """Store the bindings from `~`, with those below a former HOME moved to the present one."""
    if not stores.BINDINGS.path(vault).exists():
        return
    old_home = machine_settings.former_home(machine_settings.load())
    with bindings.editing_bindings(vault) as bound:
        for folder in list(bound.folders):
            slug = bound.folders.pop(folder)
            bound.folders.setdefault(str(moved_home.follow(folder, old_home)), slug)


def _merge_folder(source: Path, target: Path) -> None:
    """Move a folder's files into another. It can be repeated after a crash."""
    if not source.is_dir():
        return
    for file in record_files.files_at(source):
        _merge_file(file, target / file.relative_to(source))
    shutil.rmtree(source)


def _merge_file(source: Path, target: Path) -> None:
    """Add what `source` holds to `target`. Where the two disagree, `target` is the newer and wins."""
    if not target.exists():
        private_files.write_private(target, source.read_bytes())
    elif target.suffix == ".json":
        earlier = private_files.read_json(source)
        if target.name == stores.ERASED_SOURCES.name:
            # Its digests only mean something together with its own key.
            earlier = {"adopted": [*earlier.pop("adopted", []), earlier]}
        with private_files.editing_json(target) as stored:
            _merge_objects(earlier, stored)
    elif target.suffix in (".jsonl", ".key"):
        lines = dict.fromkeys([*target.read_bytes().splitlines(), *source.read_bytes().splitlines()])
        private_files.write_private(target, b"".join(line + b"\n" for line in lines))


def _merge_objects(source: dict[str, Any], target: dict[str, Any]) -> None:
    for name, value in source.items():
        present = target.setdefault(name, value)
        if isinstance(present, dict) and isinstance(value, dict):
            _merge_objects(value, present)
        elif isinstance(present, list) and isinstance(value, list):
            present += [item for item in value if item not in present]
