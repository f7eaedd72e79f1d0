from vault_tools.learning import curation
from vault_tools.text import dates
from vault_tools.vault.format import documents

NOW = dates.parse("2026-03-01T12:00:00Z")


def entry(name, fields="", body="Words."):
    return documents.parse(f"global/{name}.md", f"---\nid: {name}\n{fields}\n---\n{body}\n".encode())


def test_days_are_counted_from_the_latest_sign_of_use():
    old = entry("a", "created: 2026-01-01")
    assert curation.days_unused(old, {}, None, NOW) == 59
    assert curation.days_unused(old, {"a": "2026-02-18"}, None, NOW) == 10
    assert curation.days_unused(old, {"a": "2026-02-18"}, NOW - curation.DAY_SECONDS, NOW) == 1
    assert curation.days_unused(entry("b"), {}, None, NOW) == curation.RETIRE_DAYS


def test_a_merge_keeps_the_older_entry_unless_only_the_newer_is_pinned():
    def retired(older, newer):
        offers = curation.merge_duplicates(entry("older", older), entry("newer", newer))
        return [proposal.target for _, proposal in offers if proposal.action == "retire"]

    assert retired("", "") == ["global/newer.md"]
    assert retired("", "pinned: true") == ["global/older.md"]
    assert retired("pinned: true", "pinned: true") == []
    assert retired("", "valid_until: 2999-01-01") == []
