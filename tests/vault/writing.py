"""What the tests of writing to a vault share."""


def save(memory, path, text, base="new"):
    return memory.save(path=path, base=base, content=text, reason="A test.")


def assert_clean(git, vault):
    """Check that nothing is uncommitted, damaged or left locked."""
    assert git(vault, "status", "--porcelain") == ""
    assert "error" not in git(vault, "fsck", "--strict")
    assert not list((vault / ".git").rglob("index.lock"))
