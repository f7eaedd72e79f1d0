"""The names that people bring from LAOS and MemoryOS."""

import json

import pytest

from vault_tools.errors import UsageError

CONCISE = "我偏好简洁的输出风格"
DETAILED = "我偏好详细的输出风格"


def test_a_liking_for_a_style_is_a_preference_with_versions(memory, cli):
    first = memory.remember(CONCISE)
    assert memory.remember(DETAILED).path == first.path == "projects/shop/preferences/output/style.md"
    assert CONCISE not in memory.recall_context().text
    assert memory.preferences() == memory.prefs()

    assert len(cli("pref-history", "output:style", "--json").json["versions"]) == 2
    assert f"+{DETAILED}" in cli("pref-diff", "output:style", "1", "2").out
    assert CONCISE in cli("pref-checkout", "output:style", "1").out
    assert DETAILED in cli("recall", "输出风格").out
    assert cli("pref-rollback", "output:style", "1").code == 0
    assert CONCISE in memory.recall("输出风格").hits[0].text


@pytest.mark.parametrize(
    "text", ["I prefer concise answers. Tests live in spec/.", "The API answers in JSON.", "I prefer pnpm."]
)
def test_text_that_is_not_only_a_liking_for_a_style_is_no_preference(memory, text):
    assert "/preferences/" not in memory.remember(text).path


def test_forget_resume_answers_as_forget_with_resume_does(memory, cli):
    memory.remember("The port is 5433.")
    assert cli("forget-resume", "abc", "--json").json == cli("forget", "--resume", "abc", "--json").json


def test_the_full_help_does_not_list_the_other_tools_names(cli):
    words = set(cli("help", "--all", scoped=False).out.split())
    assert "forget" in words
    assert not words & {"recall", "pref-history", "forget-resume"}


def test_forget_erases_only_when_confirmed(memory):
    memory.remember("The zebra server is in Oslo.")
    assert not memory.forget("zebra", confirm=False).done
    with pytest.raises(UsageError):
        memory.forget("zebra", confirm=False, yes=True)
    assert memory.forget("zebra", confirm=True).done
    assert memory.recall("zebra").hits == []


def test_a_type_to_export_is_a_kind_or_a_tag(memory, home, lesson):
    wanted = {memory.capture(**lesson).path, memory.remember("Tag, then push.", tags="workflow").path}
    memory.remember("The port is 5433.")
    exported = memory.export(home / "a.pack", types="workflow,lesson", password="a long passphrase")
    assert {entry.path for entry in exported.entries} == wanted


def test_a_tasks_project_is_taken_as_its_slug(memory, task):
    created = task("memory.create", {"project": "shop", "content": "The port is 5433."}).json["output"]
    memory.review_accept(created["candidate_id"])
    found = task("memory.search", {"project": "shop", "query": "port"}).json["output"]
    assert found["hits"][0]["path"].startswith("projects/shop/")
    refused = task("memory.search", {"project": "shop", "slug": "blog", "query": "port"}).json
    assert refused["error"]["code"] == "usage"


def test_an_error_and_a_reflection_are_kept_with_the_run(task, vault):
    run = {"project": "shop", "task": "Deploy", "result": "It stopped.", "outcome": "fail"}
    done = task("loop.coordinate", run | {"error": "ENOSPC", "reflection": "Old images pile up."})
    text = (vault / done.json["output"]["run"]["path"]).read_text()
    assert "It stopped.\n\nENOSPC" in text
    assert "Old images pile up." in text


def test_messages_are_saved_once_as_the_turns_of_the_session(task):
    session = {"project": "shop", "session_id": "s1"}
    messages = [{"role": "user", "content": "Which port?"}, {"role": "assistant", "content": "5433."}]
    for _ in range(2):
        recorded = task("reflection.record", session | {"messages": messages}).json["output"]
        assert recorded["conversation"] == "s1"
        assert recorded["unreviewed"] == 2
    assert "Which port?" in json.dumps(task("reflection.prepare", session).json["output"])
