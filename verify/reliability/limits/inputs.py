"""Oversized files. Each function returns a step that writes one into a HOME, when its case is run."""

import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from vault_tools.exchange import encrypted_pack
from verify.reliability.limits import capped

MEGABYTE = 10**6
GIGABYTE = 10**9

Prepare = Callable[[Path], None]


def text(path: str, unit: str, times: int = 1, before: str = "", after: str = "") -> Prepare:
    """Return a step that writes `unit` many times over, between two other texts."""
    return lambda home: capped.write(home, path, before + unit * times + after)


def sparse(path: str, start: str = "", size: int = 10 * GIGABYTE) -> Prepare:
    """Return a step that writes `start` and then zeros, which take no room on the disk."""

    def prepare(home: Path) -> None:
        capped.write(home, path, start)
        os.truncate(home / path, size)

    return prepare


def many(pattern: str, count: int, content: str = "") -> Prepare:
    """Return a step that writes many files. Each one's number replaces `{}` in the pattern of its path."""

    def prepare(home: Path) -> None:
        for number in range(count):
            capped.write(home, pattern.format(number), content)

    return prepare


def zip_bomb(path: str, members: int, megabytes: int) -> Prepare:
    """Return a step that writes an archive, each member of which is so many megabytes of zeros."""

    def prepare(home: Path) -> None:
        with zipfile.ZipFile(home / path, "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(members):
                with archive.open(f"{number}.xml", "w") as member:
                    for _ in range(megabytes):
                        member.write(bytes(MEGABYTE))

    return prepare


def pack_bomb(path: str, password: str, megabytes: int) -> Prepare:
    """Return a step that writes an encrypted pack, which expands to over so many megabytes of spaces."""

    def prepare(home: Path) -> None:
        compressor = zlib.compressobj()
        # After a full flush, a block of deflate can be repeated as it is.
        first = compressor.compress(b" " * MEGABYTE) + compressor.flush(zlib.Z_FULL_FLUSH)
        repeated = compressor.compress(b" " * MEGABYTE) + compressor.flush(zlib.Z_FULL_FLUSH)
        salt = bytes(16)
        nonce = bytes(12)
        header = encrypted_pack.MAGIC + bytes([encrypted_pack.VERSION]) + salt + nonce
        cipher = AESGCM(Scrypt(salt, length=32, n=1 << 17, r=8, p=1).derive(password.encode()))
        (home / path).write_bytes(header + cipher.encrypt(nonce, first + repeated * megabytes, header))

    return prepare
