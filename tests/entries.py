"""What the tests of `set`, `move` and `retire` share."""

TWO_LESSONS = """# Lessons

## Tabs
- premise: Makefiles
- guidance: Indent with tabs.
- why: make insists.

## Ports
- premise: Local runs
- guidance: Use port 8080.
- why: 80 needs root.
"""


def revision(memory, path):
    """Return the current revision of an entry, to pass as `base`."""
    return memory.read(path).files[0].revision
