import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import JSON, PROSE, WORDS, mutated, outcome, seeded
from vault_tools import VaultError
from vault_tools.commands.table import TASKS
from vault_tools.core import requests
from vault_tools.core.caller import Caller, Scope
from vault_tools.frontends import tasks
from vault_tools.learning import events

EVENTS = st.one_of(
    st.fixed_dictionaries(
        {
            "tool": st.just("rg"),
            "command": WORDS,
            "exit_code": st.integers(0, 2),
            "user_action": st.just("accept"),
        }
    ),
    st.fixed_dictionaries({"source": st.just("behaviour"), "text": WORDS}),
    st.fixed_dictionaries({"source": st.just("config"), "key": st.just("output.style"), "value": WORDS}),
)
LAYOUTS = {
    "a list": json.dumps,
    "lines": lambda sent: "\n".join(map(json.dumps, sent)),
    "as jq prints them": lambda sent: "\n".join(json.dumps(event, indent=2) for event in sent),
    "files joined by cat": lambda sent: "".join(f"\ufeff{json.dumps(event)}\n" for event in sent),
}
SPELLINGS = st.sampled_from([str, str.upper, lambda key: key.title().replace("_", "")])
# The others change guidance or settings, or read a path, and any value would soon leave nothing to test on.
HARMLESS = sorted(name for name, row in TASKS.items() if row.level != "P")
PLAUSIBLE = WORDS | st.sampled_from(["global/a.md", "2026-03-01", "lesson", "1", 1, 10**9, True, ["a"]])
VALUES_BY_TYPE = {bool: st.booleans(), int: st.sampled_from([1, 500, 10**30])}


def meaning(item):
    """Return the event without the id and the time, which differ each time that it is read."""
    return events.parse_event(item, "shop", ())._replace(id="", time=0)


@seeded(70)
@given(
    st.lists(EVENTS, min_size=1, max_size=3),
    st.sampled_from(list(LAYOUTS)),
    SPELLINGS,
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([int, float, str]),
)
def test_events_mean_the_same_however_a_program_wrote_them(sent, layout, spell, newline, number):
    respelled = [{spell(k): number(v) if k == "exit_code" else v for k, v in event.items()} for event in sent]
    found = events.parse_items(LAYOUTS[layout](respelled).replace("\n", newline))
    assert [meaning(item) for _, item in found] == list(map(meaning, sent))


@seeded(50)
@given(EVENTS, EVENTS.flatmap(mutated).map(json.dumps) | st.text('{}[]":, a', min_size=1).filter(str.strip))
def test_a_bad_line_is_named_and_the_other_events_are_kept(memory, good, line):
    result = memory.observe("\n".join([json.dumps(good), line, json.dumps(good)]))
    assert len(result.ids) + len(result.skipped) == 3
    assert [skipped.item for skipped in result.skipped] in ([], ["line 2"])


@seeded(160)
@given(st.sampled_from(HARMLESS), st.data())
def test_any_task_gives_json_or_a_clear_error(memory, shop, by_hand, name, data):
    by_hand("global/a.md", "# Deploy\nThe port is 5433.\n")
    required = {}
    optional = {}
    for parameter in requests.parameters(TASKS[name].request_type()):
        fields = required if parameter.required else optional
        fields[parameter.key] = VALUES_BY_TYPE.get(parameter.kind, PLAUSIBLE)
    values = data.draw(st.fixed_dictionaries(required, optional=optional))
    task = {"type": name, "input": data.draw(st.just(values) | mutated(values))}
    answer = outcome(tasks.run, json.dumps(task), Scope(pwd=str(shop), slug="shop"), Caller("cli", "cli"))
    if not isinstance(answer, VaultError):
        strict_json = json.dumps(answer, ensure_ascii=False, allow_nan=False).encode()
        assert json.loads(strict_json).keys() == answer.keys()


@seeded(70)
@given(mutated({"type": "memory.search", "slug": "shop", "no_llm": True, "input": {"query": "a"}}) | JSON)
def test_a_task_of_any_shape_runs_or_gets_a_clear_error(task):
    answer = outcome(tasks.run, json.dumps(task), Scope(), Caller("cli", "cli"))
    assert isinstance(answer, VaultError) or answer["hits"] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@seeded(4)
@given(PROSE)
def test_text_in_a_task_file_or_a_content_file_arrives_as_it_was_typed(cli, memory, home, encoding, words):
    text = f"{'Plain words. ' * 30}Café 数据库 {words}."
    task = {"type": "handoff.write", "input": {"content": text, "name": "task"}}
    (home / "task.json").write_bytes(json.dumps(task, ensure_ascii=False).encode(encoding))
    (home / "text.md").write_bytes(text.encode(encoding))
    assert cli("task", "--task-file", home / "task.json").code == 0
    assert cli("handoff", "write", "--name", "file", "--content-file", home / "text.md").code == 0
    assert all(text in memory.handoff_read(name=name).files[0].text for name in ("task", "file"))
