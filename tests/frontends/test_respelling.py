import pytest

from vault_tools.commands.table import COMMANDS
from vault_tools.frontends import tasks
from vault_tools.frontends.mcp import tools
from vault_tools.frontends.respelling import Respelling
from vault_tools.text.phrases import CommandName, SeeHelp, phrase, sentences


@pytest.mark.parametrize(
    ("name", "given", "said"),
    [
        ("memory.set", {"path": "style", "text": "x"}, "`memory.set` needs `base`."),
        ("memory.set", {"path": "style", "text": "x", "base": "12345678"}, "then pass `base: "),
        ("memory.move", {"path": "style"}, "Pass `to` SLUG or `global`."),
        ("loop.reflect", {"task": "x"}, "`root_cause` and `next_change`"),
        ("memory.propose", {"steps": ["x"]}, "a `steps` for each"),
        ("memory.create", {"content": "AKIAIOSFODNN7QWERTYU"}, "`confidentiality: restricted`."),
        ("memory.search", {"query": "x", "pwd": "shop"}, "`pwd` must be"),
        ("memory.create", {"content": "x", "scope": "global", "check": "file:/x"}, "`check` could never"),
    ],
)
def test_a_task_is_told_of_keys_and_not_of_flags(task, memory, name, given, said):
    memory.remember("Brief.", key="style")
    error = task(name, given, scoped=True).json["error"]
    assert said in f"{error['message']} {error['hint']}", error
    assert "--" not in str(error), error


def test_a_whole_command_in_a_hint_keeps_its_flags(task, memory):
    memory.remember("Brief.", key="style")
    error = task("memory.read", {"path": "gone"}, scoped=True).json["error"]
    assert "`memory index --retired`" in error["hint"]


def test_a_warning_names_keys(task, memory):
    memory.handoff_write(content="Later.", name="other")
    output = task("handoff.read", {}, scoped=True).json["output"]
    assert output["warnings"][0].endswith("Read one with `name`.")


@pytest.fixture
def spelling():
    keys = ["path", "base", "tags"]
    return Respelling(COMMANDS["set"], name="memory.set", keys=keys, schema_hint="See the schema.")


def test_each_part_of_a_phrase_is_put_in_the_callers_terms(spelling):
    message = phrase("{command} needs {--tag} or {--base:new}.", command=CommandName("set"))
    assert spelling.render(message) == "`memory.set` needs `tags` or `base: new`."
    assert spelling.render_hint(sentences("Read it.", SeeHelp("set"))) == "Read it. See the schema."


def test_advice_about_an_option_with_no_key_is_left_out(spelling):
    unusable = phrase("Or pass {--allow-secret}.")
    assert spelling.render_hint(sentences(phrase("Pass {--base}."), unusable)) == "Pass `base`."
    assert spelling.render_hint(unusable) == "See the schema."
    assert spelling.render(phrase("{--here} names no project.")) == "--here names no project."


def test_plain_text_and_values_are_never_rewritten(spelling):
    assert spelling.render("`set` takes --base.") == "`set` takes --base."
    assert spelling.render(phrase("{--base} is {typed}.", typed="--base")) == "`base` is --base."


def test_a_schema_describes_no_field_by_an_option():
    described = [task["task"]["properties"]["input"] for task in tasks.describe_all().values()]
    described += [tools.input_schema(row, False) for row in tools.tool_commands(read_only=False).values()]
    descriptions = [field["description"] for schema in described for field in schema["properties"].values()]
    assert [text for text in descriptions if "--" in text] == []
