def test_a_retired_entry_is_listed_and_restored(memory, lesson):
    written = memory.capture(**lesson)
    memory.retire(written.path, base=written.revision, reason="Not any more.")
    assert memory.search("pnpm").hits == []
    assert [file.path for file in memory.index(retired=True).files] == [written.path]
    assert memory.rollback(written.id, 1).revision == written.revision
    assert memory.index(retired=True).files == []
