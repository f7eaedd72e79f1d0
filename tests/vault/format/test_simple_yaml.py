import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_tools.vault import bundled_files
from vault_tools.vault.format import editing, front_matter, full_yaml, simple_yaml

PIECES = [
    *("a", "7", "é", "文", "run:x", "null", "{{", "---", "...", ", ", ": ", " #", "\n", "\n ", "\nb: "),
    *" :#,-?*&!|>%@`'\"\\[]{}\t\r\x85\xa0\u2028\ufeff",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
SCALARS = st.builds(str.format, st.sampled_from(["{}", "a{}", "a{}b", "'{}'", '"{}"']), TEXTS)
LISTS = st.lists(SCALARS, max_size=2).map(lambda items: f"[{', '.join(items)}]")


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(["title: ", "when: ", "tags: ", "# "]), SCALARS | LISTS)
def test_whatever_it_parses_is_what_yaml_reads(start, value):
    block = f"{start}{value}\nid: x\n"
    simple = simple_yaml.parse(block)
    if simple is not None:
        assert simple == full_yaml.parse(block)


@pytest.mark.parametrize(
    "line",
    ["a: b: c", "a: b:", "a: b #c", "a: b ", "a: 'it''s'", 'a: "\\n"', "a: [b:]", "a: *b", " a: b", "a: b\r"],
)
def test_a_line_that_yaml_reads_another_way_is_left_to_it(line):
    assert simple_yaml.parse(f"id: x\n{line}\n") is None


def test_what_we_write_is_simple():
    fields = {
        "when": ["run:npm install|i", "error:ERR: no lock"],
        "aliases": ["add a dependency", "装依赖", "what's new?"],
        "check": "file:package.json#pnpm@",
        "confidence": "0.8",
    }
    text = editing.compose("fact", "A title", {"text": "A fact."}, fields)
    front = front_matter.locate(text)
    assert simple_yaml.parse(text[front.start : front.end]).items() >= fields.items()
    assert simple_yaml.parse(bundled_files.template("vault/vault.yaml"))["review"] == "ask"
