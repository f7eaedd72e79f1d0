"""Seals a restricted entry with AES-256-GCM, under a key that never enters the vault."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.vault import disk, naming, private_files
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.vault import Vault

_KEY_LINE = re.compile(r"agent-memory-key-1:(?P<key>[0-9a-f]{64}):(?P<fingerprint>[0-9a-f]{12})")
_KEY_BYTES = 32
_FINGERPRINT_DIGITS = 12
_NONCE_BYTES = 12
# The plain text is padded with zeros to a multiple of this, which hides its exact length.
_PADDING_BYTES = 256
# Stands between the data, which may end in zeros of its own, and the padding.
_END_OF_DATA = b"\x01"


class Keys:
    """A vault's keys on this machine. The first seals; the others, from other machines, only open."""

    def __init__(self, vault: Vault) -> None:
        self.file: Path = vault.config / "sealing.key"
        self.keys = _read_keys(self.file)
        self._vault = vault

    def add(self, keys: list[bytes]) -> None:
        """Store these keys after those that are there. The caller holds the vault's write lock."""
        self.keys = list(dict.fromkeys([*self.keys, *keys]))
        private_files.write_private(self.file, self.export().encode())
        # Whatever made these folders may not have synced them, and nothing can replace a lost key.
        disk.sync_parents(self.file)

    def create(self) -> None:
        """Add a new random key."""
        self.add([os.urandom(_KEY_BYTES)])

    def export(self) -> str:
        """Return the keys as the text of a key file."""
        return "".join(f"agent-memory-key-1:{key.hex()}:{fingerprint(key)}\n" for key in self.keys)

    def seal(self, name: str, data: bytes, entry_id: str) -> bytes:
        """Return the sealed file for `data`. Its `name` is encrypted with it, and only the id shows."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        plain = name.encode() + b"\0" + data + _END_OF_DATA
        plain += bytes(-len(plain) % _PADDING_BYTES)
        key = self.keys[0]
        nonce = os.urandom(_NONCE_BYTES)
        cipher_text = AESGCM(key).encrypt(nonce, plain, entry_id.encode())
        fields = f"id: {entry_id}\nconfidentiality: restricted\nsealed: aes-256-gcm\nkey: {_key_field(key)}\n"
        return f"---\n{fields}---\n".encode() + base64.encodebytes(nonce + cipher_text)

    def can_open(self, sealed: Document) -> bool:
        """Return whether the key that sealed this file is on this machine."""
        return self._find_key(sealed) is not None

    def open(self, sealed: Document) -> Document:
        """Return the entry inside, in memory only, under the sealed file's path, revision and id."""
        name, data = self.unseal(sealed)
        folder = sealed.path.rpartition("/")[0]
        inner = documents.parse(f"{folder}/{name}", data)
        fields = inner.fields | {"id": sealed.id or ""}
        return inner._replace(path=sealed.path, revision=sealed.revision, fields=fields)

    def unseal(self, sealed: Document) -> tuple[str, bytes]:
        """Return the name and the bytes that were sealed."""
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        key = self._find_key(sealed)
        if key is None:
            raise self.missing(f"The key that sealed {sealed.path} is not on this machine.")
        try:
            body = base64.b64decode(sealed.body)
            nonce = body[:_NONCE_BYTES]
            plain = AESGCM(key).decrypt(nonce, body[_NONCE_BYTES:], (sealed.id or "").encode())
        except (InvalidTag, ValueError):
            hint = f"Restore it with `git checkout HEAD -- {sealed.path}` in the vault."
            raise VaultError("damaged", f"{sealed.path} was changed after it was sealed.", hint) from None
        name, _, data = plain.rstrip(b"\0").removesuffix(_END_OF_DATA).partition(b"\0")
        return name.decode(), data

    def missing(self, message: str) -> VaultError:
        """Return the error for a key that is not here, with the hint that says how to bring it."""
        hint = (
            "Run `memory restricted key export FILE` where it was sealed, and `memory restricted key import "
            f"FILE` here. The keys of this machine's other vaults are in {self.file.parents[1]}."
        )
        return VaultError("missing_key", message, hint)

    def _find_key(self, sealed: Document) -> bytes | None:
        return next((key for key in self._opening_keys() if _key_field(key) == sealed.field("key")), None)

    def _opening_keys(self) -> Iterator[bytes]:
        """Yield our keys, then those of a vault that was in this place: it may have been synced anew."""
        yield from self.keys
        for folders in self._vault.predecessors():
            yield from _read_keys(folders.config / self.file.name)


def _read_keys(file: Path) -> list[bytes]:
    if not file.exists():
        return []
    return parse_keys(file.read_text("ascii", "replace"), str(file))


def sealed_path(folder: str, entry_id: str) -> str:
    """Return the path of a sealed entry, which says nothing about its subject."""
    return f"{folder}/sealed-{entry_id}.md"


def has_sealed_name(path: str) -> bool:
    """Return whether `path` is named as `sealed_path` names files, perhaps with a number."""
    return bool(re.search(r"(?:^|/)sealed-[a-z0-9]{10}(?:-\d+)?\.md$", path))


def opaque_id(typed: str | None) -> str:
    """Return `typed` if it looks random, and else a new id. One that someone chose could name the subject."""
    if typed and re.fullmatch(r"[a-z](?=.*\d)[a-z0-9]{9}", typed):
        return typed
    return naming.new_id()


def fingerprint(key: bytes) -> str:
    """Return a short public name for a key."""
    return hashlib.sha256(b"agent-memory key " + key).hexdigest()[:_FINGERPRINT_DIGITS]


def parse_keys(text: str, name: str) -> list[bytes]:
    """Return the keys in the key file called `name`. Raises VaultError unless it has some, all intact."""
    lines = text.split()
    keys = [key for key in map(_parse_key, lines) if key]
    if not keys or len(keys) < len(lines):
        hint = "Use an unchanged file from `memory restricted key export`."
        raise VaultError("damaged", f"{name} does not hold a sealing key, or is damaged.", hint)
    return keys


def _parse_key(line: str) -> bytes | None:
    found = _KEY_LINE.fullmatch(line)
    if found is None:
        return None
    key = bytes.fromhex(found["key"])
    return key if fingerprint(key) == found["fingerprint"] else None


def _key_field(key: bytes) -> str:
    # The letter keeps YAML readers from taking the digits for a number.
    return f"k{fingerprint(key)}"
