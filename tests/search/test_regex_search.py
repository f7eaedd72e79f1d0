import pytest

from vault_tools.errors import UsageError, VaultError


def test_regex_matches_lines_and_puts_more_patterns_first(keyword):
    keyword.fill(
        both="port 8080\r\nhost db-1\r\n", one="PORT 9090", none="---\nid: port 1234\n---\nno number"
    )
    found = keyword.search(r"^port \d+$", r"db-\d", regex=True)
    assert [hit.text for hit in found.hits] == ["port 8080\nhost db-1", "PORT 9090"]
    assert found.mode == "regex"


def test_regex_shows_the_passage_of_a_long_note(keyword):
    keyword.put("long", "Filler sentence here.\n\n" * 400 + "Ticket AB-1234 is open.\n\n" + "More.\n\n" * 400)
    (hit,) = keyword.search(r"AB-\d{4}", regex=True).hits
    assert "AB-1234" in hit.text
    assert len(hit.text) < 2000


@pytest.mark.parametrize("pattern", ["(", "*a", "[z-a]", "(a{60000}){60000}", "a{99999999999}", "(" * 3000])
def test_a_bad_regex_is_a_usage_error(keyword, pattern):
    with pytest.raises(UsageError, match="--regex"):
        keyword.search(pattern, regex=True)


def test_a_runaway_regex_is_stopped(keyword):
    keyword.put("note", "a" * 200 + "!")
    with pytest.raises(VaultError, match="too long"):
        keyword.search("^(a|aa)+$", regex=True)
