import pytest

from vault_tools import Memory, VaultError
from vault_tools.exchange import encrypted_pack, import_marks

PHRASE = "correct horse 电池"


PROCEDURE = (
    "---\nid: p7k2p9xq4v\nkind: procedure\ncreated: 2025-01-01\nsource: manual\n---\n1. Tag\n2. Push\n"
)


@pytest.fixture
def cheap_keys(monkeypatch):
    """Spares a test that is not about encryption the slow derivation of each key."""
    monkeypatch.setattr(encrypted_pack, "_SCRYPT_COST", 16)


def test_a_pack_carries_entries_whole_to_another_home(
    memory, home, shop, vault, lesson, by_hand, monkeypatch
):
    paths = [
        memory.remember("Answer briefly.", key="output:style", global_=True).path,
        memory.log_write(title="Use a queue", what="A queue", why="Speed", instead_of="Threads").path,
        memory.capture(**lesson, check="cmd:true", tags=["js"]).path,
        by_hand("projects/shop/release.md", PROCEDURE),
    ]
    memory.remember("Internal plans.", confidentiality="internal")
    memory.remember("Restricted plans.", confidentiality="restricted")
    pack = home / "team.pack"
    assert [entry.path for entry in memory.export(pack, password=PHRASE).entries] == paths
    assert b"pnpm" not in pack.read_bytes()
    assert memory.import_(pack, password=PHRASE).unchanged == 4

    monkeypatch.setenv("HOME", str(home / "other"))
    theirs, their_vault = Memory(pwd=shop, slug="web"), home / "other/.agents/memory"
    (home / "phrase").write_bytes(f"{PHRASE}\r\n".encode())
    result = theirs.import_(pack, password_file=home / "phrase")
    assert [item.kind for item in result.items] == ["preference", "decision", "lesson", "procedure"]
    assert not theirs.index().files
    accepted = theirs.review_accept(batch=result.batch)
    for path in paths:
        arrived = (their_vault / path.replace("/shop/", "/web/")).read_text()
        assert import_marks.remove(arrived) == (vault / path).read_text()
    assert theirs.import_(pack, password=PHRASE).unchanged == 4
    theirs.review_undo(accepted.commit)
    assert len(theirs.inbox().candidates) == 3


def test_a_wrong_passphrase_or_a_changed_byte_writes_nothing(cli, memory, home, vault):
    data = encrypted_pack.encrypt({"global/a.md": "Words"}, PHRASE)
    changed = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in (0, 18, 19, len(data) - 20)]
    for content, phrase in [(data, "wrong"), (data[:30], PHRASE), *((one, PHRASE) for one in changed)]:
        (home / "p").write_bytes(content)
        with pytest.raises(VaultError, match="Nothing was written"):
            memory.import_(home / "p", password=phrase)
    (home / "p").write_bytes(changed[0])
    assert cli("import", home / "p").code != 0
    assert not vault.exists()


def test_a_pack_cannot_choose_where_it_lands(cli, home, memory, cheap_keys):
    aimed = "---\ncandidate_action: retire\ncandidate_target: README.md\n---\nWords\n"
    entries = {
        "global/../../x.md": "a",
        "vault.yaml": "b",
        "global/.git/c.md": "c",
        "projects/x/ok.md": aimed,
    }
    (home / "p").write_bytes(encrypted_pack.encrypt(entries, PHRASE))
    assert "1 added, 0 updated, 0 unchanged, 3 skipped" in cli("import", home / "p", "--password", PHRASE).out
    assert [(c.action, c.target) for c in memory.inbox().candidates] == [("add", "projects/shop/ok.md")]


def test_a_newer_pack_proposes_to_replace_only_what_was_not_edited(memory, home, vault, cheap_keys):
    def imported(words):
        entries = {f"global/{name}.md": f"---\nid: {name}\n---\n{name} {words}\n" for name in "ab"}
        (home / "p").write_bytes(encrypted_pack.encrypt(entries, PHRASE))
        return memory.import_(home / "p", password=PHRASE)

    memory.review_accept(batch=imported("old").batch)
    (vault / "global/b.md").write_text((vault / "global/b.md").read_text() + "Mine.\n")
    assert "edited by hand" in imported("new").skipped[0].reason
    assert [(c.action, c.target) for c in memory.inbox().candidates] == [("replace", "global/a.md")]
