"""An experience pack: entries in one file, encrypted with a passphrase. docs/import.md has the format."""

import json
import os
import unicodedata
import zlib
from typing import TYPE_CHECKING

from vault_tools.errors import VaultError
from vault_tools.exchange.items import Found, Item, Options, Skipped
from vault_tools.exchange.sources import Source
from vault_tools.text.decoding import well_formed
from vault_tools.vault import layout, paths
from vault_tools.vault.format import front_matter

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

MAGIC = b"AGENT-MEMORY-PACK\n"
VERSION = 1
AREAS = (*layout.GUIDANCE, "logs")
PLAIN_BYTES = 64 * 1024 * 1024

_SALT_BYTES, _NONCE_BYTES, _TAG_BYTES = 16, 12, 16
_HEADER_BYTES = len(MAGIC) + 1 + _SALT_BYTES + _NONCE_BYTES
_AGAIN = "Nothing was written. Get the file again."


def recognises(source: Source) -> bool:
    """Also with a damaged start, so that such a pack is an error and not archived as some other file."""
    return sum(a == b for a, b in zip(source.head(len(MAGIC)), MAGIC, strict=False)) >= len(MAGIC) - 2


def sealed(entries: dict[str, str], passphrase: str) -> bytes:
    """`entries` maps a path in the vault to the file's text."""
    listed = [{"path": path, "text": text} for path, text in entries.items()]
    plain = json.dumps({"entries": listed}, ensure_ascii=False).encode()
    if len(plain) > PLAIN_BYTES:
        raise _too_large("The pack")
    salt, nonce = os.urandom(_SALT_BYTES), os.urandom(_NONCE_BYTES)
    header = MAGIC + bytes([VERSION]) + salt + nonce
    return header + _cipher(passphrase, salt).encrypt(nonce, zlib.compress(plain), header)


def read(source: Source, passphrase: str, options: Options) -> Found:
    # Text never grows by half when it is compressed.
    if source.size > PLAIN_BYTES * 1.5:
        raise _too_large(source.origin)
    return _items_of(opened(source.head(source.size), passphrase, source.origin), source, options)


def opened(data: bytes, passphrase: str, name: str) -> dict[str, str]:
    from cryptography.exceptions import InvalidTag

    header, cipher_text = data[:_HEADER_BYTES], data[_HEADER_BYTES:]
    if not header.startswith(MAGIC) or len(cipher_text) < _TAG_BYTES:
        raise VaultError("damaged", f"{name} is not a pack, or is damaged.", _AGAIN)
    if (version := header[len(MAGIC)]) != VERSION:
        message = f"{name} is damaged, or has pack format {version}; this version reads only {VERSION}."
        hint = "Nothing was written. Update Agent Memory, or get the file again."
        raise VaultError("damaged", message, hint)
    salt, nonce = header[len(MAGIC) + 1 : -_NONCE_BYTES], header[-_NONCE_BYTES:]
    try:
        packed = _cipher(passphrase, salt).decrypt(nonce, cipher_text, header)
    except InvalidTag:
        message = f"{name} cannot be opened: the passphrase is wrong, or the file was changed."
        hint = "Nothing was written. Check the passphrase, or get the file again."
        raise VaultError("bad_passphrase", message, hint) from None
    try:
        if len(plain := zlib.decompressobj().decompress(packed, PLAIN_BYTES + 1)) > PLAIN_BYTES:
            raise _too_large(name)
        listed = json.loads(plain)["entries"]
        return {well_formed(entry["path"]): well_formed(entry["text"]) for entry in listed}
    except (zlib.error, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise VaultError("damaged", f"{name} opens, but does not hold a list of entries.", _AGAIN) from None


def _items_of(entries: dict[str, str], source: Source, options: Options) -> Found:
    """What was global is proposed as global. All else goes to the project that imports it."""
    for path, text in entries.items():
        origin = f"{source.origin}#{path}"
        if not _is_entry(path):
            yield Skipped(origin, "Its path is not that of guidance or a decision.", True)
            continue
        *folders, name = layout.below_folder(path)[:-3].split("/")
        item = Item(options.guidance, tuple(folders), name, text, identity_of(text), origin, source.modified)
        if (area := layout.area_of(path)) != "projects":
            item = item._replace(area="logs" if area == "logs" else "global")
        yield item._replace(proposed=True, keeps_name=True)


def identity_of(text: str) -> str:
    """An entry is the same in every vault that it has been passed to."""
    return f"entry {front_matter.read(text).fields.get('id') or text}"


def _too_large(name: str) -> VaultError:
    message = f"{name} holds more than the limit of {PLAIN_BYTES:,} bytes."
    return VaultError("too_large", message, "Export several packs, choosing with --kind or --tag.")


def _is_entry(path: str) -> bool:
    try:
        return paths.clean(path) == path and path.lower().endswith(".md") and layout.area_of(path) in AREAS
    except VaultError:
        return False


def _cipher(passphrase: str, salt: bytes) -> "AESGCM":
    """The cost is fixed by the version, so that a file cannot ask for more memory or time."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    secret = unicodedata.normalize("NFKC", passphrase).encode()
    return AESGCM(Scrypt(salt, length=32, n=1 << 17, r=8, p=1).derive(secret))
