def test_the_index_is_filtered_by_tag_kind_and_date(memory, by_hand, lesson):
    old = by_hand("global/old.md", "---\ncreated: 2020-01-01\ntags: Ops\n---\nOld.")
    new = memory.capture(**lesson).path

    def listed(**filters):
        return [file.path for file in memory.index(**filters).files]

    assert listed() == listed(rebuild=True) == [old, new]
    assert listed(tags=["ops"]) == listed(kinds=["note"]) == [old]
    assert listed(since="2021-01-01") == listed(kinds="lesson") == [new]


def test_a_tag_selects_the_same_entries_in_index_and_export(memory, home):
    paths = [memory.remember(f"About {tag}.", tags=tag).path for tag in ("ci", "js", "ops")]
    for tags in (["CI", "#js"], "ci, js"):
        assert [file.path for file in memory.index(tags=tags).files] == paths[:2]
    packed = memory.export(home / "pack", password="x", tags="ci, js", kinds="fact,lesson")
    assert [entry.path for entry in packed.entries] == paths[:2]
