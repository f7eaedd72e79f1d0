import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import MARKDOWN, NEWLINES, UNICODE, outcome, seeded
from vault_tools import VaultError
from vault_tools.clients import instructions, json_text, plan, settings_entries
from vault_tools.clients.manifest import Manifest
from vault_tools.clients.parts import Entry, Part
from vault_tools.vault.vault import Vault, VaultSettings

OURS = (
    Entry(("permissions", "allow"), "Bash(memory search *)", listed=True),
    Entry(("servers", "memory"), {"command": "/bin/memory", "args": ["mcp"]}),
)
TEXTS = st.text('a/*"\\,]}é \n', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=5,
)
OBJECTS = st.dictionaries(TEXTS, VALUES, max_size=3)
INDENTS = st.sampled_from([None, 2, "\t"])
THEIRS = st.fixed_dictionaries(
    {},
    optional={
        "permissions": st.sampled_from([{}, {"allow": []}, {"allow": ["Read"], "deny": ["a//b"]}]),
        "servers": st.sampled_from([{}, {"other": {"command": "x"}}]),
        "more": VALUES,
    },
)
TOML_TOP = [
    'model = "x" # mine',
    "# top",
    "",
    'permissions.deny = ["a"]',
    'servers = { o = { command = "x" } }',
]
TOML_TABLES = [
    '[permissions]\nallow = [\n  "Read", # mine\n]',
    '[permissions]\nallow = ["Read"]\n# below',
    '# above\n[servers.other]\ncommand = "x"',
    '[servers]\nplain = { command = "x" }',
    '[servers.last.env]\nA = """\n# text\n"""',
    "[[profiles]]\nname = 'a'",
    "[tui]\n",
]


def install_twice_and_remove(file, theirs, form, **wanted):
    """Return the steps that put our part into the file, put it there again, and take it out."""
    file.write_bytes(theirs.encode())
    record = Manifest()
    steps = []
    for content in (wanted, wanted, {}):
        step = plan.step_for(Part(file, "settings", form, **content), record, [])
        steps.append(step)
        if step.problem:
            break
        file.write_bytes(step.new.encode())
        record.files[str(file)] = step.record
    return steps


def with_ours(theirs):
    permissions = theirs.get("permissions", {})
    allowed = [*permissions.get("allow", []), OURS[0].value]
    servers = {**theirs.get("servers", {}), "memory": OURS[1].value}
    return {**theirs, "permissions": {**permissions, "allow": allowed}, "servers": servers}


def is_toml(text):
    try:
        tomllib.loads(text)
    except ValueError:
        return False
    return True


@seeded(70)
@given(MARKDOWN, MARKDOWN, st.sampled_from(["", "\ufeff"]))
def test_a_block_is_added_once_and_removing_it_restores_the_file(tmp_path, before, after, mark):
    first, second, removal = install_twice_and_remove(
        tmp_path / "AGENTS.md", mark + before, "block", text="Ours\n"
    )
    assert first.new.startswith(mark + before)
    assert first.new.count("Ours") == 1
    assert second.new == first.new
    assert removal.new == mark + before
    updated = instructions.with_block(first.new + after, "Newer\n")
    assert updated.replace("\r\n", "\n") == (first.new + after).replace("Ours", "Newer").replace("\r\n", "\n")


@seeded(40)
@given(MARKDOWN, st.lists(st.sampled_from([instructions.BEGIN, instructions.END]), min_size=1, max_size=4))
def test_markers_that_do_not_pair_are_reported_and_nothing_is_rewritten(tmp_path, text, markers):
    steps = install_twice_and_remove(
        tmp_path / "AGENTS.md", f"\n{text}\n".join(["", *markers, ""]), "block", text="Ours\n"
    )
    is_pair = markers == [instructions.BEGIN, instructions.END]
    assert steps[0].action == ("update" if is_pair else "skip")


@seeded(70)
@given(THEIRS, INDENTS, NEWLINES, st.sampled_from(["", "\ufeff", "// mine\n"]), st.data())
def test_json_settings_gain_only_our_entries_and_come_back_to_the_byte(
    tmp_path, theirs, indent, newline, start, data
):
    lines = json.dumps(theirs, indent=indent, ensure_ascii=False).split("\n")
    for number in range(len(lines) - 1):
        closes = lines[number + 1].strip()[0] in "]}" and lines[number][-1] not in "[{"
        if closes:
            lines[number] += data.draw(st.sampled_from(["", ","]))
        lines[number] += data.draw(st.sampled_from(["", ' // mine, "}', " /* mine ] */"]))
    text = (start + "\n".join(lines)).replace("\n", newline)
    first, second, removal = install_twice_and_remove(
        tmp_path / "settings.jsonc", text, "jsonc", entries=OURS
    )
    assert settings_entries.parse(first.new, "jsonc") == with_ours(theirs)
    assert first.new.count("mine") == text.count("mine")
    assert second.new == first.new
    assert removal.new == text


@seeded(70)
@given(
    st.builds(
        lambda top, tables, end: "\n".join([*top, *tables]) + end,
        st.lists(st.sampled_from(TOML_TOP), unique=True, max_size=3),
        st.lists(st.sampled_from(TOML_TABLES), unique=True, max_size=3),
        st.sampled_from(["", "\n"]),
    ).filter(is_toml),
    NEWLINES,
    st.sampled_from(["", "\ufeff"]),
)
def test_toml_settings_gain_only_our_entries_and_come_back_to_the_byte(tmp_path, plain, newline, mark):
    text = mark + plain.replace("\n", newline)
    steps = install_twice_and_remove(tmp_path / "config.toml", text, "toml", entries=OURS)
    assert steps[0].problem is None
    first, second, removal = steps
    assert tomllib.loads(first.new.removeprefix(mark)) == with_ours(tomllib.loads(plain))
    assert first.new.count("#") == text.count("#")
    assert second.new == first.new
    assert removal.new == text


@seeded(60)
@given(OBJECTS, st.lists(VALUES, max_size=2), VALUES, INDENTS)
def test_remove_undoes_put_to_the_byte(members, items, value, indent):
    text = "// mine\n" + json.dumps({"list": items, **members}, indent=indent)
    added = json_text.put(json_text.put(text, ("list", len(items)), value), ("new",), value)
    assert json_text.load(added) == {**members, "list": [*items, value], "new": value}
    assert json_text.remove(json_text.remove(added, ("list", len(items))), ("new",)) == text


@seeded(60)
@given(OBJECTS, INDENTS)
def test_any_member_can_be_removed(members, indent):
    for key in members:
        rest = json_text.load(json_text.remove(json.dumps(members, indent=indent), (key,)))
        assert rest == {other: value for other, value in members.items() if other != key}


def test_a_comment_beside_a_removed_value_stays_and_the_rest_still_parses():
    text = json_text.remove('{"a": 1, // about "a"\n "b": 2}', ("b",))
    assert json_text.load(text) == {"a": 1}
    assert '// about "a"' in text


def vault_with(folder, data):
    (folder / "vault.yaml").write_bytes(data)
    return Vault(folder, "personal")


@seeded(70)
@given(
    st.sampled_from(["review: strict", "Review: STRICT", "'review' : 'strict' # not review: ask"]),
    st.sampled_from(["mask: [email, phone]", "MASK: Email，phone", "mask:\n- email\n- phone"]),
    st.sampled_from(["", "---\n", "# format: 2\nmine: x\n"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    UNICODE,
)
def test_vault_yaml_reads_the_same_however_it_was_saved(tmp_path, review, mask, start, newline, encoding):
    vault = vault_with(
        tmp_path, f"{start}format: 1\n{review}\n{mask}\n".replace("\n", newline).encode(encoding)
    )
    vault.require_known_format()
    assert vault.settings() == VaultSettings("strict", ("email", "phone"))


@seeded(140)
@given(st.integers(0, 13), st.sampled_from([*" \t\xa0:：'\"[-\nsx", ""]), st.booleans())
def test_one_typo_never_switches_strict_review_off(tmp_path, at, typo, replaces):
    line = "review: strict"[:at] + typo + "review: strict"[at + replaces :]
    rules = outcome(vault_with(tmp_path, f"format: 1\n{line}\n".encode()).settings)
    assert isinstance(rules, VaultError) or rules.review == "strict"


@pytest.mark.parametrize(
    "text", ['{"format": 2}', "  format: 2", "review: ask\rFormat: '2'", "format: 1\nformat: 2"]
)
def test_a_newer_format_is_seen_in_any_layout(tmp_path, text):
    assert outcome(vault_with(tmp_path, text.encode()).require_known_format).code == "newer_format"
