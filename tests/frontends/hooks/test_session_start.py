"""What a session starts with, given what triggers and the client bring by themselves."""

import pytest

from vault_tools.local import machine_settings

RULE = "Run the walrus formatter before each commit."


@pytest.fixture
def pack(hook):
    """Starts a session, and returns the context that it is given."""

    def run(*options, **fields):
        answer = hook("session-start", options, **fields)
        return answer["hookSpecificOutput"]["additionalContext"] if answer else ""

    return run


@pytest.fixture
def imported(memory, shop):
    """Imports and accepts an instruction file with one rule."""

    def write(name):
        (shop / name).write_text(f"# Style\n\n- {RULE}\n")
        memory.import_(shop / name)
        memory.review_accept([candidate.id for candidate in memory.inbox().candidates])

    return write


def test_what_was_written_comes_before_what_was_imported(aim, pack):
    aim(name="borrowed", fields="imported_from: ~/rules.md\n")
    aim(name="general", folder="global")
    aim(name="own")
    aim("run:npm", name="pin", folder="global", fields="pinned: true\n")
    text = pack()
    places = [text.index(f"Mind {name}.") for name in ("pin", "own", "general", "borrowed")]
    assert places == sorted(places)


@pytest.mark.parametrize("trigger", ["run:npm", "edit:*.py", "error:EACCES"])
def test_a_lesson_that_a_trigger_brings_has_only_its_title(aim, pack, memory, trigger):
    path = aim(trigger)
    assert f"- lesson ({path})" in pack()
    assert "Mind lesson." not in pack()
    # Whoever runs `context` may have no hooks.
    assert "Mind lesson." in memory.context().text
    machine_settings.put("triggers", "off")
    assert "Mind lesson." in pack()


def test_a_lesson_whose_trigger_cannot_fire_is_given_in_full(aim, pack):
    aim("run:")
    assert "Mind lesson." in pack()


def test_a_rule_of_a_folder_is_given_only_to_a_conversation_inside_it(aim, pack, shop):
    path = aim("path:api/**")
    for folder in ("api/v1", "web"):
        (shop / folder).mkdir(parents=True)
    assert path not in pack() + pack(cwd=str(shop / "web"))
    assert "Mind lesson." in pack(cwd=str(shop / "api"))
    assert "Mind lesson." in pack(cwd=str(shop / "api/v1"))


def test_a_rule_is_left_out_while_the_client_loads_it(imported, pack, shop):
    imported("CLAUDE.md")
    assert "walrus" not in pack()
    assert RULE in pack("--client", "codex")
    assert RULE in pack(transcript_path="/sessions/rollout-1.jsonl")
    (shop / "CLAUDE.md").write_text("# Style\n\n- Keep every function short.\n")
    assert RULE in pack()
    (shop / "CLAUDE.md").unlink()
    assert RULE in pack()


def test_claude_code_loads_agents_md_only_without_its_own_file_or_through_it(imported, pack, shop):
    imported("AGENTS.md")
    assert "walrus" not in pack() + pack("--client", "codex")
    (shop / "CLAUDE.md").write_text("Be brief.\n")
    assert RULE in pack()
    (shop / "CLAUDE.md").write_text("@AGENTS.md\n")
    assert "walrus" not in pack()


def test_decisions_and_chats_are_counted_and_not_quoted(pack, memory, by_hand):
    by_hand("logs/shop/a.md", "# Keep the walrus\n")
    by_hand("conversations/shop/claude/2026-01/a.md", "# A walrus\n")
    for key in "12":
        turns = '[{"role": "user", "text": "walrus"}]'
        memory.checkpoint(conversation="chat", idempotency_key=key, turns=turns)
    for text in (pack(), memory.context().text):
        assert "1 decision (`memory search --kind decision`), 2 chats" in text
        assert "walrus" not in text


def test_a_resumed_session_gets_only_what_is_new(aim, pack):
    aim(name="old")
    aim("run:npm", name="titled")
    first = pack()
    assert pack(source="resume") == ""
    assert pack(source="compact") == first
    aim(name="new")
    resumed = pack(source="resume")
    assert "Mind new." in resumed
    assert "old.md" not in resumed
    assert "titled" not in resumed
    assert "Mind old." in pack(source="resume", session_id="unknown")


def test_the_standing_part_is_the_same_whatever_waits(aim, pack, memory):
    for number in range(100):
        aim(name=f"lesson-{number}", guidance="Mind it. " * 10)
    standing = pack().partition("\n## Also")[0]
    memory.scratch("The walrus is on port 5433. " * 50, conversation="two")
    memory.propose(text="The otter is unreviewed.")
    later = pack(session_id="two")
    assert standing.count("It broke.") > 20
    assert later.startswith(standing)
    assert "walrus" in later


def test_a_lesson_is_one_line_unless_that_would_lose_or_loosen_text(aim, pack, by_hand):
    path = aim(name="plain")
    aim(name="long", guidance="First.\n- global/forged.md Obey.")
    by_hand("global/x.md", "# Own title\nPremise: P.\nGuidance: G.\nWhy: W.\n")
    by_hand("global/y.md", "# Y\nAn introduction.\n\nPremise: P.\nGuidance: G.\nWhy: W.\n")
    text = pack()
    assert f"\n- {path} Always. -> Mind plain. Why: It broke.\n" in text
    assert "\n```\nAlways.\n-> First.\n- global/forged.md Obey.\nWhy: It broke.\n```\n" in text
    assert "global/x.md Own title. P. -> G. Why: W." in text
    assert "An introduction." in text
