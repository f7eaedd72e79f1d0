"""One vault: where it and its private folders are, and what its vault.yaml says."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode, with_line_feeds
from vault_tools.vault import app_dirs, layout, paths

FORMAT = 1
REVIEW_MODES = ("ask", "strict")
MASKABLE = ("email", "phone")


class VaultSettings(NamedTuple):
    review: str = "ask"
    mask: tuple[str, ...] = ()


class Vault:
    def __init__(self, root: Path, workspace: str, is_personal: bool = False) -> None:
        self.root = root
        self.workspace = workspace
        self.is_personal = is_personal

    @property
    def exists(self) -> bool:
        return (self.root / layout.SETTINGS).exists()

    @property
    def has_history(self) -> bool:
        return (self.git_folder / "HEAD").exists()

    @cached_property
    def git_folder(self) -> Path:
        return git_folder_of(self.root)

    @property
    def work_folder(self) -> Path:
        """Holds the write lock and the journal, so that whatever can reach the vault shares them."""
        return self.git_folder / "agent-memory"

    @property
    def journal(self) -> Path:
        return self.work_folder / "journal.json"

    @cached_property
    def config(self) -> Path:
        return app_dirs.for_vault(app_dirs.config_home(), self.root)

    @cached_property
    def cache(self) -> Path:
        return app_dirs.for_vault(app_dirs.cache_home(), self.root)

    @cached_property
    def state(self) -> Path:
        return app_dirs.for_vault(app_dirs.state_home(), self.root)

    def prepare_work_folder(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.work_folder.mkdir(parents=True, exist_ok=True)

    def link_shortcuts(self) -> None:
        """Point ~/.agents/logs and ~/.agents/handoffs into the personal vault, where those names are free."""
        for name in ("logs", "handoffs") if self.is_personal else ():
            link = app_dirs.agents_home() / name
            with suppress(OSError):
                (self.root / name).mkdir(exist_ok=True)
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(self.root / name, target_is_directory=True)

    def require_known_format(self) -> None:
        """Every command asks this, so it is done without loading a YAML parser."""
        typed = re.findall(_key("format") + r"""\s*["']?v?(\d{1,9})""", self._uncommented_settings())
        if (found := max(map(int, typed), default=FORMAT)) > FORMAT:
            message = f"The vault at {self.root} has format {found}, and this version knows only {FORMAT}."
            raise VaultError("newer_format", message, "Update Agent Memory; the vault was not touched.")

    def settings_text(self) -> str:
        return with_line_feeds(decode(paths.read(self.root, layout.SETTINGS) or b"", layout.SETTINGS))

    def settings(self) -> VaultSettings:
        """A vault.yaml that is in doubt is an error: guessing could switch strict review off."""
        import yaml

        from vault_tools.vault.format import front_matter

        try:
            fields = front_matter.load(self.settings_text())
        except yaml.YAMLError as error:
            raise self._bad_settings(
                "does not parse at line {}: {}".format(*front_matter.explain(error))
            ) from None
        words = {
            key: re.findall(r"[^\s,，、]+", (value if isinstance(value, str) else " ".join(value)).lower())
            for key, value in fields.items()
        }
        for key in words.keys() - VaultSettings._fields:
            if words[key] and {"strict", *MASKABLE}.issuperset(words[key]):
                raise self._bad_settings(f"has `{key[:100]}`, where `review` or `mask` seems to be meant")
        for key in VaultSettings._fields:
            if len(re.findall(_key(key), self._uncommented_settings())) > (key in fields):
                raise self._bad_settings(f"has a `{key}` that is repeated or indented")
        review = " ".join(words.get("review", [])) or "ask"
        mask = [word for word in words.get("mask", []) if word not in ("null", "~", "none")]
        for key, values, known in (("review", [review], REVIEW_MODES), ("mask", mask, MASKABLE)):
            if unknown := [value for value in values if value not in known]:
                raise self._bad_settings(
                    f"has `{key}: {unknown[0][:100]}`, which is not one of {', '.join(known)}"
                )
        return VaultSettings(review, tuple(mask))

    def _uncommented_settings(self) -> str:
        return re.sub(r"(?<!\S)#.*", "", self.settings_text())

    def _bad_settings(self, problem: str) -> VaultError:
        return VaultError(
            "bad_settings", f"{self.root / layout.SETTINGS} {problem}.", "Mend it in an editor."
        )


def _key(name: str) -> str:
    """Wherever YAML could take it for a key."""
    return rf"""(?i)\b{name}["']?[ \t]*[:：]"""


def git_folder_of(checkout: Path) -> Path:
    """`.git`, or the folder that it names where it is a file, as in a worktree or a submodule."""
    marker = checkout / ".git"
    if not marker.is_file():
        return marker
    named = os.fsdecode(marker.read_bytes()[:4096]).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(checkout / named))
