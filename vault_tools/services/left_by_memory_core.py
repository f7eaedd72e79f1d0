"""Says what memory-core has left on this machine, and how to bring it in."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.exchange import import_marks, sources
from vault_tools.exchange.earlier_imports import EarlierImports
from vault_tools.exchange.readers import memory_core
from vault_tools.local import bindings
from vault_tools.text.display import counted
from vault_tools.vault import layout, scan
from vault_tools.vault.vault import Vault


class Advice(NamedTuple):
    """Something that no search finds yet, and the command that changes that."""

    message: str
    hint: str


def describe(vault: Vault, but_for: str | None = None) -> list[str]:
    """Return a line for each thing that is left, without the folders of the project `but_for`."""
    found = [*find_unimported(vault, but_for), *_find_unfiled(vault)]
    return [f"{advice.message} {advice.hint}" for advice in found]


def find_unimported(vault: Vault, but_for: str | None = None) -> Iterator[Advice]:
    """Yield the folders of decisions and handoffs with files that were never imported into `vault`."""
    if not vault.is_personal:
        return
    for folder in memory_core.find_folders():
        if folder.slug == but_for:
            continue
        earlier = EarlierImports(vault, folder.slug, with_removed=True)
        origins = [sources.display_path(file) for file in folder.files]
        count = sum(not earlier.versions(import_marks.key_for(origin)) for origin in origins)
        if count:
            files = counted(count, layout.AREA_KINDS[folder.area])
            command = shlex.join(("memory", "import", str(folder.path)))
            message = f"{sources.display_path(folder.path)} has {files} of memory-core, outside the vault."
            yield Advice(message, f"Run `{command}`.")


def _find_unfiled(vault: Vault) -> Iterator[Advice]:
    """Yield how many files lie outside the layout, as the lessons in a vault of memory-core may."""
    count = sum(1 for _ in scan.markdown(vault.root, layout.UNFILED))
    if count:
        message = f"The vault has {counted(count, 'file')} outside its folders, which no agent is given."
        yield Advice(message, "`memory doctor` offers a place for each.")


def known_slugs(vault: Vault) -> set[str]:
    """Return the projects of the vault, and those of memory-core."""
    return {*bindings.slugs(vault), *(folder.slug for folder in memory_core.find_folders())}


def offer_place(path: str, revision: str, slugs: set[str]) -> str:
    """Return the command that files an entry in the project that its path names, or else in global/."""
    names = path.lower().removesuffix(".md").split("/")
    slug = next((name for name in names if name in slugs), None)
    destination = ["--to", slug] if slug else ["--global"]
    return shlex.join(("memory", "move", path, *destination, "--base", revision))
