"""What the tests of the file format share."""

from hypothesis import strategies as st

from tests.properties.drawing import CHARACTERS, NEWLINES
from vault_tools.vault.format import documents

TEXT = st.text(CHARACTERS, max_size=20)

# Lines that the format could take for its own structure.
TRICKY = st.sampled_from(
    [
        "---",
        "## Why",
        "# Title",
        "```",
        "````verbatim",
        "~~~",
        "Why: so",
        "**Premise:** x",
        "check: file:a",
        "",
        " ",
    ]
)

PROSE = st.builds(str.join, NEWLINES, st.lists(TRICKY | TEXT, min_size=1, max_size=5)).filter(str.strip)


def parse(text, path="global/some-note.md"):
    return documents.parse(path, text if isinstance(text, bytes) else text.encode())


def parts(section):
    return {name: part.value for name, part in section.parts.items()}
