"""Short names for texts, without the cost of importing `hashlib`."""

import zlib


def checksum(*parts: object) -> str:
    """Return sixteen hexadecimal digits that tell these values from others. They protect no secret."""
    data = ascii(parts).encode()
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
