def test_a_candidate_that_is_edited_to_be_restricted_is_sealed(memory, vault):
    waiting = memory.propose(text="The zebra earns most.")
    edited = memory.review_edit(waiting.id, content="---\nconfidentiality: restricted\n---\nA zebra.\n")
    assert "history still holds" in edited.warnings[-1]
    assert [file for file in vault.rglob("*.md") if "zebra" in file.read_text() + file.name] == []
    assert "A zebra." in memory.restricted_read(memory.review_accept(edited.id).path).files[0].text
