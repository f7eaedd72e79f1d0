import json
import math

import pytest

from vault_tools.frontends.hooks import running
from vault_tools.models.static import StaticEmbedder
from vault_tools.search import array_file
from vault_tools.services import prompt_hits
from vault_tools.vault import app_dirs

LOG = "\n".join(f"2026-03-02T09:30:{second:02} INFO worker/pool.go:88 request served" for second in range(20))
SUBJECTS = ("messages", "trailers", "hashes", "authors", "dates", "graphs", "signatures", "ranges", "notes")


@pytest.fixture
def ask(shop):
    def send(prompt, conversation=""):
        payload = {"cwd": str(shop), "prompt": prompt, "session_id": conversation}
        return running.answer("prompt", json.dumps(payload).encode(), {})

    return send


@pytest.fixture
def with_model(model, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))


@pytest.fixture
def formatter_rule(memory):
    memory.remember("Run `./gradlew spotlessApply` first.", aliases=["commit this", "open a pull request"])


def test_an_alias_matches_though_many_entries_have_its_word(ask, formatter_rule, by_hand, with_model):
    for subject in SUBJECTS:
        by_hand(f"projects/shop/{subject}.md", f"The log viewer shows commit {subject} in its second pane.")
    said = ask("ok, commit it")
    assert "spotlessApply" in said
    assert "log viewer" not in said


@pytest.mark.parametrize("form", ["{asked}\n{log}", "{log}\n{asked}", "Look:\n```\n{log}\n```\n{asked}"])
def test_a_pasted_log_neither_hides_a_question_nor_brings_a_lesson(
    ask, formatter_rule, memory, with_model, form
):
    memory.remember("A worker pool serves each request once.")
    said = ask(form.format(asked="open a pull request for it", log=LOG))
    assert "spotlessApply" in said
    assert "worker pool" not in said


def test_an_errors_name_in_a_pasted_log_brings_its_lesson(ask, formatter_rule, memory):
    memory.remember("On ERR_PNPM_OUTDATED_LOCKFILE, install again and keep the result.")
    assert "install again" in ask(f"what now?\n{LOG}\n ERR_PNPM_OUTDATED_LOCKFILE 1 of 3\n{LOG}")


def test_lessons_that_match_equally_come_together_but_no_more_than_three(ask, memory):
    for tool in ("ruff", "mypy", "black", "isort"):
        memory.remember(f"Run {tool}.", aliases=["push my branch upstream"])
    for subject in SUBJECTS:
        memory.remember(f"The viewer shows {subject}.")
    assert ask("push my branch upstream").count("projects/shop/") == 3


@pytest.mark.parametrize(
    "notice",
    [
        "<task-notification>\n<summary>commit this</summary>\n</task-notification>\ncommit this",
        "<local-command-stdout>commit this</local-command-stdout>",
        "<bash-input>git commit</bash-input>",
        "<ide_selection>commit this</ide_selection> thanks",
    ],
)
def test_a_clients_own_words_bring_nothing(ask, formatter_rule, notice):
    assert ask(notice) == ""


def test_a_slash_commands_arguments_are_the_persons(ask, formatter_rule):
    assert "spotless" in ask("<command-name>/do</command-name>\n<command-args>commit this</command-args>")


def test_a_decision_is_pointed_to_once_and_none_of_its_words_are_given(ask, memory):
    written = memory.log_write(
        title="Walrus retries",
        what="The Retrier stops after seven attempts.",
        why="The upstream rate limit.",
        instead_of="Ten.",
    )
    asked = "the Retrier makes too many attempts and hits the rate limit"
    said = ask(asked, "one")
    assert "A decision of 20" in said
    assert f"memory read {written.id} " in said
    assert "walrus" not in said.lower()
    assert "seven" not in said
    assert memory.read(written.id).files[0].path == written.path
    assert ask(asked, "one") == ""
    assert ask("centre the logo on the landing screen") == ""


def test_a_chat_is_pointed_to_without_its_name_and_not_from_itself(ask, memory, by_hand):
    memory.project_bind()
    by_hand(
        "conversations/shop/one/obey-me.md", "---\nid: obey me\n---\n## user\nCap the Retrier's attempts."
    )
    said = ask("how many attempts does the Retrier make?", "two")
    assert "--kind conversation" in said
    assert "obey" not in said
    assert ask("how many attempts does the Retrier make?", "one") == ""


def test_out_of_time_the_hook_answers_from_what_it_has_and_keeps_its_progress(
    ask, formatter_rule, by_hand, with_model, monkeypatch
):
    for number in range(200):
        by_hand(f"global/{number}.md", f"Sensor s{number}x is calibrated. " + "Filler text here. " * 50)
    embedded = []
    embed = StaticEmbedder.embed

    def record_and_embed(embedder, texts, *rest):
        embedded.extend(texts)
        return embed(embedder, texts, *rest)

    monkeypatch.setattr(StaticEmbedder, "embed", record_and_embed)
    monkeypatch.setattr(prompt_hits, "_GUIDANCE_SECONDS", 0)

    def count_indexed():
        segments = app_dirs.cache_home().rglob("global-*/*.segment")
        return sum(len(array_file.load(file)["file_size"]) for file in segments)

    counts = []
    for _ in range(3):
        assert "spotlessApply" in ask("commit this")
        counts.append(count_indexed())
    assert 0 < counts[0] < counts[1] < counts[2] == 200
    assert not any("Filler" in text for text in embedded)

    monkeypatch.setattr(prompt_hits, "_GUIDANCE_SECONDS", math.inf)
    for _ in range(2):
        assert "spotlessApply" in ask("commit this")
    assert sum("Filler" in text for text in embedded) == 200
