"""Writes and reads an encrypted pack: entries in one file, under a passphrase.

docs/import.md has the format.
"""

import json
import os
import unicodedata
import zlib
from typing import TYPE_CHECKING

from vault_tools.errors import VaultError
from vault_tools.exchange.items import Area, Found, Item, Options, Skipped
from vault_tools.exchange.sources import Source
from vault_tools.text.decoding import well_formed
from vault_tools.text.phrases import phrase
from vault_tools.vault import layout, paths
from vault_tools.vault.format import front_matter

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

MAGIC = b"AGENT-MEMORY-PACK\n"
VERSION = 1
AREAS = (*layout.GUIDANCE, "logs")
PLAIN_BYTES = 64 * 1024 * 1024

# Text never grows by half when it is compressed and encrypted.
_FILE_BYTES = PLAIN_BYTES * 3 // 2
# A file whose magic differs in this many bytes is still a pack, though a damaged one.
_DAMAGED_MAGIC_BYTES = 2

# The header is the magic, one byte for the version, the salt and the nonce.
_SALT_BYTES = 16
_NONCE_BYTES = 12
_SALT_START = len(MAGIC) + 1
_NONCE_START = _SALT_START + _SALT_BYTES
_HEADER_BYTES = _NONCE_START + _NONCE_BYTES
_TAG_BYTES = 16

# The version fixes the cost of scrypt (128 MiB), so that a file cannot ask for more memory or time.
_SCRYPT_COST = 1 << 17
_SCRYPT_BLOCK_SIZE = 8
_KEY_BYTES = 32

_GET_IT_AGAIN = "Nothing was written. Get the file again."


def recognises(source: Source) -> bool:
    """Return whether the file is an encrypted pack.

    One with a damaged start counts, so that it is an error and is not archived as some other file.
    """
    pairs = zip(source.head(len(MAGIC)), MAGIC, strict=False)
    matching = sum(found == expected for found, expected in pairs)
    return matching >= len(MAGIC) - _DAMAGED_MAGIC_BYTES


def read(source: Source, passphrase: str, options: Options) -> Found:
    """Decrypt the file at once, and return its entries as items to propose."""
    if source.size > _FILE_BYTES:
        raise _size_error(source.origin)
    entries = decrypt(source.head(source.size), passphrase, source.origin)
    return (_to_item(path, text, source, options) for path, text in entries.items())


def encrypt(entries: dict[str, str], passphrase: str) -> bytes:
    """Return the encrypted pack of `entries`, which maps a path in the vault to the file's text."""
    listed = [{"path": path, "text": text} for path, text in entries.items()]
    plain = json.dumps({"entries": listed}, ensure_ascii=False).encode()
    if len(plain) > PLAIN_BYTES:
        raise _size_error("The pack")
    salt = os.urandom(_SALT_BYTES)
    nonce = os.urandom(_NONCE_BYTES)
    header = MAGIC + bytes([VERSION]) + salt + nonce
    return header + _cipher(passphrase, salt).encrypt(nonce, zlib.compress(plain), header)


def decrypt(data: bytes, passphrase: str, name: str) -> dict[str, str]:
    """Return the entries of an encrypted pack. `name` is what errors call the file."""
    from cryptography.exceptions import InvalidTag

    _check_header(data, name)
    header = data[:_HEADER_BYTES]
    salt = header[_SALT_START:_NONCE_START]
    nonce = header[_NONCE_START:]
    try:
        compressed = _cipher(passphrase, salt).decrypt(nonce, data[_HEADER_BYTES:], header)
    except InvalidTag:
        message = f"{name} cannot be opened: the passphrase is wrong, or the file was changed."
        hint = "Nothing was written. Check the passphrase, or get the file again."
        raise VaultError("bad_passphrase", message, hint) from None
    return _parse_entries(compressed, name)


def entry_identity(text: str) -> str:
    """Return an identity that is the same in every vault that the entry has been passed to."""
    return f"entry {front_matter.read(text).fields.get('id') or text}"


def _check_header(data: bytes, name: str) -> None:
    if not data.startswith(MAGIC) or len(data) < _HEADER_BYTES + _TAG_BYTES:
        raise VaultError("damaged", f"{name} is not a pack, or is damaged.", _GET_IT_AGAIN)
    version = data[len(MAGIC)]
    if version != VERSION:
        message = f"{name} is damaged, or has pack format {version}; this version reads only {VERSION}."
        hint = "Nothing was written. Update Agent Memory, or get the file again."
        raise VaultError("damaged", message, hint)


def _parse_entries(compressed: bytes, name: str) -> dict[str, str]:
    try:
        plain = zlib.decompressobj().decompress(compressed, PLAIN_BYTES + 1)
        if len(plain) > PLAIN_BYTES:
            raise _size_error(name)
        listed = json.loads(plain)["entries"]
        return {well_formed(entry["path"]): well_formed(entry["text"]) for entry in listed}
    except (zlib.error, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        message = f"{name} opens, but does not hold a list of entries."
        raise VaultError("damaged", message, _GET_IT_AGAIN) from None


def _to_item(path: str, text: str, source: Source, options: Options) -> Item | Skipped:
    origin = f"{source.origin}#{path}"
    if not _is_entry_path(path):
        return Skipped(origin, "Its path is not that of guidance or a decision.", is_damage=True)
    *folders, name = layout.below_folder(path)[: -len(".md")].split("/")
    return Item(
        area=_target_area(path, options),
        folders=tuple(folders),
        name=name,
        text=text,
        identity=entry_identity(text),
        origin=origin,
        date=source.modified,
        proposed=True,
        keeps_name=True,
    )


def _target_area(path: str, options: Options) -> Area:
    """Return where an entry is proposed. What was global stays so; the rest goes to the importing project."""
    area = layout.area_of(path)
    if area == "projects":
        return options.guidance
    if area == "logs":
        return "logs"
    return "global"


def _is_entry_path(path: str) -> bool:
    try:
        return paths.clean(path) == path and path.lower().endswith(".md") and layout.area_of(path) in AREAS
    except VaultError:
        return False


def _size_error(name: str) -> VaultError:
    message = f"{name} holds more than the limit of {PLAIN_BYTES:,} bytes."
    return VaultError(
        "too_large", message, phrase("Export several packs, choosing with {--kind} or {--tag}.")
    )


def _cipher(passphrase: str, salt: bytes) -> "AESGCM":
    """Return the cipher whose key is derived from the passphrase."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    secret = unicodedata.normalize("NFKC", passphrase).encode()
    derivation = Scrypt(salt, length=_KEY_BYTES, n=_SCRYPT_COST, r=_SCRYPT_BLOCK_SIZE, p=1)
    return AESGCM(derivation.derive(secret))
