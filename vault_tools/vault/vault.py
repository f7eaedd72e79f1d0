"""One vault: where it and its private folders are, and what its vault.yaml says."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import ECHOED_CHARS, VaultError
from vault_tools.text.decoding import decode, with_line_feeds
from vault_tools.vault import app_dirs, identity, layout, paths
from vault_tools.vault.folders import git_folder_of, work_folder_of
from vault_tools.vault.identity import Identity

FORMAT = 1
# The folders of the personal vault that have a link in ~/.agents.
SHORTCUTS = ("logs", "handoffs")
REVIEW_MODES = ("ask", "strict")
MASKABLE = ("email", "phone")

# Under a mistyped key, these values would silently protect nothing.
_PROTECTIVE_VALUES = {"strict", *MASKABLE}
_NOTHING_MASKED = ("null", "~", "none")


class VaultSettings(NamedTuple):
    """What vault.yaml sets."""

    review: str = "ask"
    mask: tuple[str, ...] = ()


class Vault:
    """The vault at `root`, which need not exist yet."""

    def __init__(self, root: Path, workspace: str, is_personal: bool = False) -> None:
        self.root = root
        self.workspace = workspace
        self.is_personal = is_personal

    @property
    def exists(self) -> bool:
        """Whether the folder has a vault.yaml."""
        return (self.root / layout.SETTINGS).exists()

    @property
    def has_history(self) -> bool:
        """Whether the folder is a Git repository."""
        return (self.git_folder / "HEAD").exists()

    @cached_property
    def git_folder(self) -> Path:
        """Where Git keeps the vault's history."""
        return git_folder_of(self.root)

    @cached_property
    def work_folder(self) -> Path:
        """The folder of the write lock and the journal, shared by whatever can reach the vault."""
        return work_folder_of(self.root)

    @property
    def journal(self) -> Path:
        """The file that records a write in progress."""
        return self.work_folder / "journal.json"

    @cached_property
    def identity(self) -> Identity:
        """The key of this vault's folders on this machine."""
        return identity.identify(self.root)

    @cached_property
    def config(self) -> Path:
        """This vault's config folder on this machine."""
        return app_dirs.config_home() / app_dirs.VAULTS / self.identity.key

    @cached_property
    def cache(self) -> Path:
        """This vault's cache folder on this machine."""
        return app_dirs.cache_home() / app_dirs.VAULTS / self.identity.key

    @cached_property
    def state(self) -> Path:
        """This vault's state folder on this machine."""
        return app_dirs.state_home() / app_dirs.VAULTS / self.identity.key

    def predecessors(self) -> list[app_dirs.VaultFolders]:
        """Return the folders of the vaults that were in this one's place, and were not seen since."""
        return [app_dirs.vault_folders(key) for key in identity.predecessors(self.root, self.identity.key)]

    def record_identity(self) -> None:
        """Make this machine's folders follow the vault from now on."""
        self.identity = identity.record(self.root)

    def prepare_work_folder(self) -> None:
        """Create the work folder, and a missing vault folder for this user alone.

        A new vault gets its identity here, and so does a copy: from its first write it is a vault of its own.
        """
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.work_folder.mkdir(parents=True, exist_ok=True)
        if not self.has_history or self.identity.standing == "copy":
            # A sandbox that keeps us out of the config folder must not stop the write.
            with suppress(OSError):
                self.record_identity()

    def link_shortcuts(self) -> None:
        """Point ~/.agents/logs and ~/.agents/handoffs into the personal vault, where those names are free."""
        if not self.is_personal:
            return
        for name in SHORTCUTS:
            link = app_dirs.agents_home() / name
            with suppress(OSError):
                (self.root / name).mkdir(exist_ok=True)
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(self.root / name, target_is_directory=True)

    def require_known_format(self) -> None:
        """Refuse a vault of a newer format. Every command asks this, so it loads no YAML parser."""
        typed = re.findall(_key_pattern("format") + r"""\s*["']?v?(\d{1,9})""", self._uncommented_settings())
        found = max(map(int, typed), default=FORMAT)
        if found > FORMAT:
            message = f"The vault at {self.root} has format {found}, and this version knows only {FORMAT}."
            raise VaultError("newer_format", message, "Update Agent Memory; the vault was not touched.")

    def settings_text(self) -> str:
        """Return the text of vault.yaml, which is empty if there is none."""
        data = paths.read(self.root, layout.SETTINGS) or b""
        return with_line_feeds(decode(data, layout.SETTINGS))

    def settings(self) -> VaultSettings:
        """Return what vault.yaml sets. One in doubt is an error: a guess could switch strict review off."""
        words = self._words_by_key()
        self._refuse_mistyped_keys(words)
        self._refuse_hidden_keys(words)
        review = " ".join(words.get("review", ["ask"]))
        if not review:
            raise self._bad_settings(
                f"has `review:` with no value; it takes one of {', '.join(REVIEW_MODES)}"
            )
        self._require_known("review", review, REVIEW_MODES)
        mask = tuple(word for word in words.get("mask", []) if word not in _NOTHING_MASKED)
        for word in mask:
            self._require_known("mask", word, MASKABLE)
        return VaultSettings(review=review, mask=mask)

    def _words_by_key(self) -> dict[str, list[str]]:
        """Parse vault.yaml, and return the words of each value in lower case."""
        import yaml

        from vault_tools.vault.format import field_values, front_matter

        try:
            fields = front_matter.load(self.settings_text())
        except yaml.YAMLError as error:
            line, reason = front_matter.explain(error)
            raise self._bad_settings(f"does not parse at line {line}: {reason}") from None
        texts = {key: field_values.as_text(fields, key) or "" for key in fields}
        return {key: re.findall(r"[^\s,，、]+", text.lower()) for key, text in texts.items()}

    def _refuse_mistyped_keys(self, words: dict[str, list[str]]) -> None:
        for key, values in words.items():
            if key not in VaultSettings._fields and values and _PROTECTIVE_VALUES.issuperset(values):
                shown = key[:ECHOED_CHARS]
                raise self._bad_settings(f"has `{shown}`, where `review` or `mask` seems to be meant")

    def _refuse_hidden_keys(self, parsed_keys: Collection[str]) -> None:
        """Refuse a key that stands in the text more often than the parser reports it."""
        text = self._uncommented_settings()
        for key in VaultSettings._fields:
            times_parsed = 1 if key in parsed_keys else 0
            if len(re.findall(_key_pattern(key), text)) > times_parsed:
                raise self._bad_settings(f"has a `{key}` that is repeated or indented")

    def _require_known(self, key: str, value: str, known: tuple[str, ...]) -> None:
        if value not in known:
            shown = value[:ECHOED_CHARS]
            raise self._bad_settings(f"has `{key}: {shown}`, which is not one of {', '.join(known)}")

    def _uncommented_settings(self) -> str:
        return re.sub(r"(?<!\S)#.*", "", self.settings_text())

    def _bad_settings(self, problem: str) -> VaultError:
        message = f"{self.root / layout.SETTINGS} {problem}."
        return VaultError("bad_settings", message, "Mend it in an editor.")


def _key_pattern(name: str) -> str:
    """Return a pattern for `name` wherever YAML could take it for a key."""
    return rf"""(?i)\b{name}["']?[ \t]*[:：]"""
