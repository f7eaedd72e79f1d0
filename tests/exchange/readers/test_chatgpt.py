import json

import pytest

from vault_tools.vault.format.conversations import turns_of


def said(vault, item):
    return [turn.text for turn in turns_of((vault / item.path).read_text())]


def reasons(result):
    return {skipped.item.rpartition("/")[2]: skipped.reason for skipped in result.skipped}


def test_a_split_export_is_one_commit_of_evidence_with_its_own_dates(memory, vault, git, archive, chat):
    listed = ["conversations-000.json", "conversations-001.json", "conversations-002.json"]
    result = memory.import_(
        archive({
            "x/conversations-000.json": [chat("a", "How are quokkas fed?", "By hand.")],
            "x/conversations-001.json": {"conversations": [chat("b", "Hello", "Hi", title=None)]},
            "x/export_manifest.json": {"logical_files": {"conversations.json": {"files": listed}}},
            "x/user.json": {"email": "someone@example.com"},
        })
    )  # fmt: skip
    assert [item.path for item in result.items] == [
        "conversations/shop/chatgpt/2023-11/2023-11-14-chat-a.md",
        "conversations/shop/chatgpt/2023-11/2023-11-14-hello.md",
    ]
    assert list(reasons(result)) == ["conversations-002.json"]
    text = (vault / result.items[0].path).read_text()
    assert "date: 2023-11-14T22:13:20Z" in text
    assert "~/export.zip/x/conversations-000.json#a" in text
    assert git(vault, "log", "--format=%s").splitlines() == ["import: export.zip", "Start the vault"]
    assert not memory.search("quokkas").hits
    assert memory.search("quokkas", kinds=["conversation"]).hits[0].path == result.items[0].path


@pytest.mark.parametrize(("current", "answer"), [("n1", "First answer"), (None, "Regenerated")])
def test_only_the_branch_last_seen_is_kept(memory, vault, archive, chat, current, answer):
    tree = chat("a", "Question", "First answer", current_node=current)
    nodes, message = tree["mapping"], tree["mapping"]["n1"]["message"]
    nodes["gap"] = {"parent": "n0", "message": None}
    nodes["call"] = {"parent": "gap", "message": {**message, "recipient": "python"}}
    newer = {**message, "create_time": 1_800_000_000, "content": {"parts": [{}, "Regenerated【7†source】"]}}
    nodes["again"] = {"parent": "call", "message": newer}
    [item] = memory.import_(archive({"conversations.json": [tree]})).items
    assert said(vault, item) == ["Question", answer]


def test_bad_chats_are_named_and_the_rest_arrive(memory, vault, source, chat):
    cycle = chat("loop", "a", "b")
    cycle["mapping"]["n0"]["parent"] = "n1"
    chats = [
        cycle,
        None,
        chat("empty"),
        chat("shy", "x", is_do_not_remember=True),
        chat("ok", "half \udc00 \0"),
    ]
    result = memory.import_(source({"conversations.json": json.dumps([*chats, chat("cut", "y")])[:-40]}))
    assert said(vault, *result.items) == ["half \ufffd \ufffd"]
    expected = ("cycle", "not a conversation", "no messages", "not to be remembered", "Record 6")
    assert all(word in skipped.reason for word, skipped in zip(expected, result.skipped, strict=True))
    assert "#loop" in result.skipped[0].item


def test_a_chat_grows_but_an_older_export_does_not_shrink_it(memory, vault, source, chat):
    def imported(*texts, **fields):
        return memory.import_(source({"conversations.json": json.dumps([chat("a", *texts, **fields)])}))

    [first] = imported("one", "two").items
    grown = imported("one", "two", "three", title="Renamed")
    assert (grown.added, grown.updated, grown.items[0].path) == (0, 1, first.path)
    assert imported("one", "two").unchanged == 1
    assert said(vault, first) == ["one", "two", "three"]


def test_a_secret_reaches_no_text_title_or_file_name(memory, archive, chat, token, everything):
    chats = [chat("a", f"{'word' * 14}:{token} is mine", title=None), chat("b", "x", title=f"Key {token}")]
    assert memory.import_(archive({"conversations.json": chats})).added == 2
    assert token[:12].lower() not in everything()
    assert "[masked github token]" in everything()
