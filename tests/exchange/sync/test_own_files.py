"""What a person tracks with plain Git stays tracked, and is written on no other machine."""


def test_an_editors_folder_and_a_submodule_stay_in_the_branch(machine, remote, git, shop):
    one = machine("one")
    two = machine("two")
    one.write(".obsidian/app.json", "{}")
    one.git("add", "-f", ".obsidian")
    one.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", shop, "vendor")
    one.git("commit", "-qm", "By hand")
    one.sync()
    own = [".gitmodules", ".obsidian/app.json", "vendor"]
    two.write(".obsidian/app.json", "This machine's own.")
    two.remember("Tea is at four.")
    assert two.sync().workspaces[0].still_tracked == own
    two.remember("Deploy on Mondays.")
    one.write(".obsidian/app.json", "{ }")
    for clone in (two, one, two):
        assert clone.sync().workspaces[0].held == []
    assert git(remote, "ls-tree", "-r", "--name-only", "main", *own).split() == own
    assert git(remote, "show", "main:.obsidian/app.json") == "{ }"
    assert (two.vault / ".obsidian/app.json").read_text() == "This machine's own."
    assert not (two.vault / ".gitmodules").exists()
    assert one.git("status", "--short") + two.git("status", "--short") == ""
    assert any("does not write here: 3" in note.message for note in two.doctor().notes)

    one.git("rm", "-rq", "--cached", ".obsidian")
    (one.vault / ".obsidian/app.json").unlink()
    one.sync()
    two.sync()
    assert two.git("ls-files", ".obsidian") == ""
    assert (two.vault / ".obsidian/app.json").exists()


def test_they_stay_tracked_through_an_erasure(machine, remote, git):
    one = machine("one")
    two = machine("two")
    one.remember("The zanzibarite contract.")
    one.write(".obsidian/app.json", "{}")
    one.git("add", "-f", ".obsidian")
    one.git("commit", "-qm", "By hand")
    one.sync()
    two.sync()
    two.erase("zanzibarite")
    assert two.sync(rewrite_remote=True).exit_code == 0
    assert git(remote, "show", "main:.obsidian/app.json") == "{}"
