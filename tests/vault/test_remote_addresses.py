from pathlib import Path

import pytest

from vault_tools.vault import remote_addresses


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@example.com/Org/shop.git",
        "git@example.com:org/shop",
        "ssh://git@Example.com:2222/org/shop.git/",
        "https://example.com/org/shop?t=1",
    ],
)
def test_every_spelling_of_a_remote_gives_the_same_address(url):
    assert remote_addresses.normalize(url, Path("/")) == "example.com/org/shop"
