import subprocess

from vault_tools.vault.git import pack_format
from vault_tools.vault.git.pack_format import Location


def test_git_reads_an_index_with_offsets_beyond_two_gigabytes(shop):
    locations = {
        b"\xff" * 20: Location(offset=12, crc=1),
        b"\x80" * 20: Location(offset=1 << 31, crc=2),
        b"\x00" * 20: Location(offset=1 << 40, crc=3),
    }
    index = pack_format.index(locations, pack_checksum=bytes(20))
    listed = subprocess.check_output(["git", "-C", shop, "show-index"], input=index).decode().splitlines()
    assert listed == [
        f"{location.offset} {raw_id.hex()} ({location.crc:08x})"
        for raw_id, location in sorted(locations.items())
    ]
