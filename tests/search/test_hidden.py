"""An entry that the caller may not see is in no result, and changes none."""

import pytest

from vault_tools.vault import layout

HIDDEN = [
    ("projects/shop", "---\nconfidentiality: restricted\n---\n"),
    ("projects/shop", "---\nvalid_until: 2001-01-01\n---\n"),
    ("projects/shop", "---\nvalid_from: 2999-01-01\n---\n"),
    ("projects/other", ""),
    ("inbox", ""),
    ("elsewhere", ""),
]


@pytest.mark.parametrize(("folder", "front"), HIDDEN)
def test_a_hidden_entry_changes_no_result(either, folder, front):
    def answers():
        index = either.index
        return (
            either.search("postgres", "backup", limit=1, explain=True),
            either.search("when is the postgres backup"),
            either.search("post", regex=True),
            index.neighbours(either.view, "postgres backup", 5),
            index.files(either.view, layout.AREAS),
        )

    either.fill(one="The postgres backup runs nightly", two="Postgres is on port 5432")
    without = answers()
    assert sorted(either.names("postgres")) == ["one", "two"]
    either.put("hidden", f"{front}postgres backup " * 3, folder=folder)
    assert answers() == without
    either.index.rebuild(either.view._replace(all_projects=True, purpose="maintenance"))
    assert answers() == without


def test_an_expired_entry_is_found_as_of_its_time(either):
    either.put("old", "---\nvalid_until: 2001-01-01\n---\npostgres")
    assert either.names("postgres") == []
    either.view = either.view._replace(as_of=0)
    assert either.names("postgres") == ["old"]


def test_text_leaves_the_index_when_its_file_is_restricted(keyword):
    keyword.fill(a="one", b="two", c="three", secret="# Zanzibar\nzanzibar")
    assert keyword.names("zanzibar") == ["secret"]
    assert keyword.index_holds("zanzibar")
    keyword.put("secret", "---\nconfidentiality: restricted\n---\n# Zanzibar\nzanzibar")
    assert keyword.names("zanzibar") == []
    assert not keyword.index_holds("anzibar")


def test_the_projects_preference_hides_the_global_one(keyword):
    keyword.put("style", "Answer briefly", folder="global/preferences/output")
    keyword.put("tone", "Answer kindly", folder="global/preferences/output")
    keyword.put("style", "Answer at length", folder="projects/shop/preferences/output")
    assert {hit.text for hit in keyword.search("answer").hits} == {"Answer kindly", "Answer at length"}
    keyword.view = keyword.view._replace(slug="other")
    assert {hit.text for hit in keyword.search("answer").hits} == {"Answer kindly", "Answer briefly"}


def test_a_lesson_search_does_not_index_conversations(keyword):
    keyword.put("note", "postgres")
    keyword.put("chat", "## user\npostgres zanzibar", folder="conversations/shop")
    assert keyword.names("postgres", kinds=layout.GUIDANCE_KINDS) == ["note"]
    assert not keyword.index_holds("zanzibar")
    assert keyword.names("postgres", kinds=["conversation"]) == ["chat"]
