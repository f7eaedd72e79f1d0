from vault_tools import Memory


def subjects(memory, **options):
    return [change.subject for change in memory.history(**options).changes]


def test_the_timeline_ends_with_the_latest_change(memory):
    assert subjects(memory) == []
    first = memory.remember("Tabs are wide.")
    memory.review_accept(memory.propose(text="Deploy on Tuesdays.").id)
    retired = memory.retire(first.path, base=first.revision, reason="Spaces won.")
    _, added, accepted, last = memory.history().changes
    assert added.subject == "remember: Tabs are wide"
    assert accepted.count == 1
    assert "Deploy on Tuesdays" in accepted.subject
    assert last.commit == retired.commit
    assert last.paths == [first.path]
    assert last.reason == "Spaces won."
    latest = memory.history(limit=2)
    assert latest.changes == [accepted, last]
    assert latest.has_older is True
    assert memory.history().has_older is False


def test_the_timeline_shows_nothing_of_what_is_out_of_view(memory, home, vault, by_hand):
    memory.remember("Tabs are wide.")
    before = memory.history()
    (home / "blog").mkdir()
    Memory(pwd=home / "blog", slug="blog").remember("The blog has a walrus.")
    memory.propose(text="A proposed heron.")
    memory.remember("A secret otter.", confidentiality="restricted")
    memory.remember("An expired newt.", valid_until="2020-01-01")
    memory.restricted_seal(memory.remember("A badger, sealed later.").path)
    moved = memory.remember("A lynx that moves away.")
    memory.move(moved.path, base=moved.revision, to="blog")
    by_hand(memory.remember("A vole, restricted by hand.").path, "---\nconfidentiality: restricted\n---\nx")
    assert memory.history() == before

    everywhere = str(memory.history(all=True))
    animals = ["walrus", "heron", "otter", "newt", "badger", "lynx", "vole", "sealed"]
    assert [animal for animal in animals if animal in everywhere] == ["walrus", "lynx"]


def test_an_erased_entry_leaves_the_timeline(memory):
    memory.remember("Tabs are wide.")
    before = subjects(memory)
    path = memory.remember("A walrus.").path
    memory.forget(path=path, yes=True, plan=memory.forget(path=path).plan)
    assert subjects(memory) == before


def test_a_commit_that_is_partly_out_of_view_loses_its_message(memory, vault, git, by_hand):
    memory.remember("Tabs are wide.")
    by_hand("projects/shop/a.md", "Ours.")
    by_hand("projects/blog/walrus.md", "Theirs.")
    git(vault, "add", "-A")
    git(vault, "commit", "-qm", "Add the walrus\n\nIt has tusks.")
    last = memory.history().changes[-1]
    assert last.subject == "added"
    assert last.reason == ""
    assert last.paths == ["projects/shop/a.md"]
    assert last.count == 1
    assert subjects(memory, all=True)[-1] == "Add the walrus"
