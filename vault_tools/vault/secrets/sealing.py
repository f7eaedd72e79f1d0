"""Seals a restricted entry with AES-256-GCM, under a key that never enters the vault."""

import base64
import hashlib
import os
import re
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.vault import naming, private_files
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.vault import Vault

_KEY_LINE = re.compile(r"agent-memory-key-1:([0-9a-f]{64}):([0-9a-f]{12})")
_NONCE_BYTES = 12
_PADDING = 256


class Keys:
    """A vault's keys on this machine. The first seals; the others, from other machines, only open."""

    def __init__(self, vault: Vault) -> None:
        self.file: Path = vault.config / "sealing.key"
        self.keys = (
            parse_keys(self.file.read_text("ascii", "replace"), str(self.file)) if self.file.exists() else []
        )

    def add(self, keys: list[bytes]) -> None:
        """The caller holds the vault's write lock."""
        self.keys = list(dict.fromkeys([*self.keys, *keys]))
        private_files.write_private(self.file, self.export().encode())

    def create(self) -> None:
        self.add([os.urandom(32)])

    def export(self) -> str:
        return "".join(f"agent-memory-key-1:{key.hex()}:{fingerprint(key)}\n" for key in self.keys)

    def seal(self, name: str, data: bytes, entry_id: str) -> bytes:
        """The name goes inside with the text, and padding hides the exact length."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        plain = b"%b\0%b\x01" % (name.encode(), data)
        plain += bytes(-len(plain) % _PADDING)
        nonce, key = os.urandom(_NONCE_BYTES), self.keys[0]
        cipher = base64.encodebytes(nonce + AESGCM(key).encrypt(nonce, plain, entry_id.encode()))
        head = f"id: {entry_id}\nconfidentiality: restricted\nsealed: aes-256-gcm\nkey: k{fingerprint(key)}\n"
        return f"---\n{head}---\n".encode() + cipher

    def can_open(self, sealed: Document) -> bool:
        return self._key_of(sealed) is not None

    def open(self, sealed: Document) -> Document:
        """The entry inside, in memory only, under the sealed file's path, revision and id."""
        name, data = self.unseal(sealed)
        inner = documents.parse(f"{sealed.path.rpartition('/')[0]}/{name}", data)
        return inner._replace(
            path=sealed.path, revision=sealed.revision, fields=inner.fields | {"id": sealed.id or ""}
        )

    def unseal(self, sealed: Document) -> tuple[str, bytes]:
        """The name and the bytes that were sealed."""
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if (key := self._key_of(sealed)) is None:
            raise self.missing(f"The key that sealed {sealed.path} is not on this machine.")
        try:
            cipher = base64.b64decode(sealed.body)
            plain = AESGCM(key).decrypt(
                cipher[:_NONCE_BYTES], cipher[_NONCE_BYTES:], (sealed.id or "").encode()
            )
        except (InvalidTag, ValueError):
            hint = f"Restore it with `git checkout HEAD -- {sealed.path}` in the vault."
            raise VaultError("damaged", f"{sealed.path} was changed after it was sealed.", hint) from None
        name, _, data = plain.rstrip(b"\0")[:-1].partition(b"\0")
        return name.decode(), data

    def _key_of(self, sealed: Document) -> bytes | None:
        return next((key for key in self.keys if f"k{fingerprint(key)}" == sealed.field("key")), None)

    def missing(self, message: str) -> VaultError:
        hint = (
            "Run `memory restricted key export FILE` where it was sealed, and `memory restricted key import "
            f"FILE` here. If the vault has moved, import its old sealing.key from {self.file.parents[1]}."
        )
        return VaultError("missing_key", message, hint)


def sealed_path(folder: str, entry_id: str) -> str:
    return f"{folder}/sealed-{entry_id}.md"


def has_sealed_name(path: str) -> bool:
    return bool(re.search(r"(?:^|/)sealed-[a-z0-9]{10}(?:-\d+)?\.md$", path))


def opaque_id(typed: str | None) -> str:
    """An id that someone typed could say what the entry is about."""
    return typed if typed and re.fullmatch(r"[a-z](?=.*\d)[a-z0-9]{9}", typed) else naming.new_id()


def fingerprint(key: bytes) -> str:
    return hashlib.sha256(b"agent-memory key " + key).hexdigest()[:12]


def parse_keys(text: str, name: str) -> list[bytes]:
    found = [_KEY_LINE.fullmatch(line) for line in text.split()]
    keys = [
        bytes.fromhex(line[1]) for line in found if line and fingerprint(bytes.fromhex(line[1])) == line[2]
    ]
    if not keys or len(keys) < len(found):
        hint = "Use an unchanged file from `memory restricted key export`."
        raise VaultError("damaged", f"{name} does not hold a sealing key, or is damaged.", hint)
    return keys
