"""An erasure reaches the remote and the other clones, and nothing brings the text back."""

import os
import random

import pytest

from vault_tools import VaultError

MARKER = "zanzibarite"
LINE = f"The {MARKER} merger closes on the ninth."


@pytest.fixture
def everywhere(tmp_path, remote, git, traces):
    def scan(marker=MARKER):
        git(remote, "gc", "-q", "--prune=now")
        return traces(tmp_path, marker)

    return scan


@pytest.fixture
def pair(machine):
    """Two clones that share an entry with the marker, and its path."""
    one = machine("one")
    one.remember("Backups run every night.")
    path = one.remember(LINE).path
    one.sync()
    return one, machine("two"), path


def test_a_marker_in_every_layer_leaves_two_clones_and_their_remote(machine, plant, everywhere, traces):
    one = machine("one")
    plant(one, one.vault, MARKER)
    one.sync()
    two = machine("two")
    assert two.search(MARKER).hits
    two.remember("Pushed before the rewrite.")
    two.sync()
    two.remember("Never pushed.")
    two.scratch(f"The {MARKER} contract is worth a lot.")
    receipt = one.erase(MARKER).receipt

    assert one.sync().workspaces[0].waits_for == ["--rewrite-remote"]
    assert one.doctor().exit_code == 1
    assert one.sync(rewrite_remote=True).workspaces[0].rewrote_remote
    shown = two.sync()
    assert (shown.exit_code, shown.workspaces[0].waits_for) == (1, ["--yes"])
    assert two.search(MARKER).hits
    assert two.sync(yes=True, plan=shown.workspaces[0].erasure.plan).exit_code == 0
    one.sync()

    assert everywhere() == []
    assert one.git("rev-parse", "HEAD") == two.git("rev-parse", "HEAD")
    subjects = one.git("log", "--format=%s")
    assert [subjects.count(text) for text in ("Pushed before", "Never pushed", "Backups")] == [1, 1, 1]
    assert "both roots match" in two.forget(verify=receipt).verified


def test_new_work_keeps_all_but_its_edits_and_quotations_of_the_text(pair, everywhere):
    one, two, path = pair
    one.erase(MARKER)
    one.sync(rewrite_remote=True)
    two.write(path, (two.vault / path).read_text() + "\nAnd a secret price.")
    two.write("conversations/shop/chat.md", f"# Chat\n\n## user\n> {LINE}\n\n## user\nAnd lunch?\n")
    shown = two.sync().workspaces[0].erasure
    assert set(shown.targets) == {path, "conversations/shop/chat.md"}
    two.remember(f"Again: {LINE}")
    with pytest.raises(VaultError, match="not the one that was shown"):
        two.sync(yes=True, plan=shown.plan)
    two.sync(yes=True)
    one.sync()
    assert everywhere() == everywhere("secret price") == []
    assert "And lunch?" in one.text()


def test_a_quotation_that_was_pushed_meanwhile_is_shown_before_it_is_taken(pair, everywhere, traces):
    one, two, _ = pair
    quoting = two.remember(f"They say: {LINE}").path
    two.sync()
    one.erase(MARKER)
    report = one.sync(rewrite_remote=True).workspaces[0]
    assert quoting in report.erasure.targets
    assert report.waits_for == ["--rewrite-remote", "--yes"]
    assert traces(one.home, MARKER) == []
    one.sync(rewrite_remote=True, yes=True)
    two.sync(yes=True)
    assert everywhere() == []


def test_a_blanked_string_is_blanked_in_the_other_clones_new_work(pair, everywhere):
    one, two, path = pair
    two.write(path, (two.vault / path).read_text() + "\nA later line.")
    two.write("global/new.md", f"Ask {MARKER} too.")
    one.forget(text=MARKER, yes=True)
    one.sync(rewrite_remote=True)
    two.sync(yes=True)
    one.sync()
    assert everywhere() == []
    assert "The (erased) merger closes on the ninth.\n\nA later line." in one.text()
    assert "Ask (erased) too." in one.text()


def test_two_erasures_at_once_both_hold(pair, everywhere):
    one, two, _ = pair
    one.write("conversations/shop/c.md", f"# C\n\n## a\n{MARKER}\n\n## b\nlunch\n\n## a\nquillwort\n")
    one.remember("On quillwort.")
    one.sync()
    two.sync()
    one.erase(MARKER)
    two.erase("quillwort")
    one.sync(rewrite_remote=True)
    assert two.sync(rewrite_remote=True, yes=True).exit_code == 0
    assert one.sync(yes=True).exit_code == 0
    assert everywhere() == everywhere("quillwort") == []
    assert one.git("rev-parse", "HEAD") == two.git("rev-parse", "HEAD")
    assert (one.vault / "conversations/shop/c.md").read_text() == "# C\n\n## b\nlunch\n\n"
    assert one.git("log", "--format=%s").count("Backups") == 1


def test_text_that_plain_git_brought_back_is_noticed(pair, everywhere, traces):
    one, two, _ = pair
    one.erase(MARKER)
    one.sync(rewrite_remote=True)
    two.remember("New work.")
    two.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    two.git("push", "-q", "origin", "main")
    assert one.sync().workspaces[0].waits_for == ["--rewrite-remote"]
    assert traces(one.home, MARKER) == []
    assert one.sync(rewrite_remote=True).exit_code == 0
    assert two.sync(yes=True).exit_code == 0
    assert everywhere() == []
    assert "New work." in one.text()


def test_a_copy_that_never_synced_does_not_bring_it_back(pair, machine, remote, git, everywhere):
    one, two, _ = pair
    copy = machine("copy", connected=False)
    git(copy.home, "clone", "-q", remote, copy.vault)
    copy.remember("The copy's own.")
    one.erase(MARKER)
    one.sync(rewrite_remote=True)
    copy.git("fetch", "-q")
    assert copy.sync().exit_code == 1
    for clone in (copy, two):
        assert clone.sync(yes=True).exit_code == 0
    assert everywhere() == []
    assert "The copy's own." in two.text()


def test_text_that_was_never_pushed_needs_no_rewrite(machine, everywhere):
    one = machine("one")
    two = machine("two")
    one.remember(LINE)
    two.remember("Written in the same moment.")
    one.erase(MARKER)
    for clone in (one, two, one):
        assert clone.sync().exit_code == 0
    assert everywhere() == []
    assert "same moment" in one.text()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", 1))))
def test_random_writes_erasures_and_syncs_converge(machine, everywhere, seed):
    chance = random.Random(seed)
    clones = [machine(name) for name in "abc"]
    written = set()
    erased = set()
    for step in range(20):
        clone = chance.choice(clones)
        word = f"word{step}x"
        action = chance.choice(["remember", "type", "sync", "sync", "forget"])
        seen = sorted(word for word in written if word in clone.text())
        if action == "sync":
            assert clone.sync(rewrite_remote=True, yes=True).exit_code == 0
        elif action == "forget" and seen:
            word = chance.choice(seen)
            erased.add(word)
            assert clone.erase(word).receipt
        elif action == "type":
            clone.write(f"global/{step}.md", word)
            written.add(word)
        else:
            clone.remember(f"Say {word}.")
            written.add(word)
    for clone in [*clones, *clones]:
        assert clone.sync(rewrite_remote=True, yes=True).exit_code == 0
    assert len({clone.git("rev-parse", "HEAD") for clone in clones}) == 1
    assert {word for word in written if word in clones[0].text()} == written - erased
    assert erased
    assert [word for word in erased if everywhere(word)] == []


def test_the_other_clone_does_not_import_the_source_again_either(machine, tmp_path, traces):
    one = machine("one")
    source = tmp_path / "deal.md"
    source.write_text(LINE)
    one.import_(source)
    one.sync()
    two = machine("two")
    one.erase(MARKER)
    one.sync(rewrite_remote=True)
    two.sync(yes=True)
    assert "erased" in two.import_(source, again=True).skipped[0].reason
    assert traces(two.home, MARKER) == []


@pytest.fixture
def offline_work(machine):
    """A clone that has written, offline, around an entry which the other has erased since."""
    one = machine("one")
    generic = "Always run the tests before you deploy."
    one.write("projects/shop/deal.md", f"# The deal\n\n{LINE}\n{generic}\nIt is in build 7f3a9c21be44.\n")
    one.sync()
    two = machine("two")
    one.erase(MARKER)
    one.sync(rewrite_remote=True)
    unrelated = [
        two.capture(title="Test first", premise="We deploy daily.", guidance=generic, why="It broke.").path,
        two.log_write(title="Ship", what="Build 7f3a9c21be44 ships.", why="Green.", instead_of="Wait.").path,
        two.handoff_write(content="Tomorrow, tidy projects/shop/deal.md and the rest.").path,
    ]
    return one, two, unrelated


def test_offline_work_that_only_shares_a_line_an_id_or_a_path_stays(offline_work, everywhere):
    one, two, unrelated = offline_work
    assert two.sync().workspaces[0].erasure.targets == ["projects/shop/deal.md"]
    assert two.sync(yes=True).exit_code == 0
    one.sync()
    assert all((clone.vault / path).exists() for clone in (one, two) for path in unrelated)
    assert everywhere() == []


def test_a_quotation_of_the_line_with_the_topic_goes(offline_work, everywhere):
    one, two, _ = offline_work
    two.write("conversations/shop/chat.md", f"# Chat\n\n## user\n> {LINE}\n\n## user\nAnd lunch?\n")
    two.sync(yes=True)
    one.sync()
    assert everywhere() == []
    assert "And lunch?" in one.text()


def test_each_thing_that_is_taken_has_its_reason(offline_work):
    _, two, _ = offline_work
    two.write("global/copy.md", (two.vault / "projects/shop/deal.md").read_text())
    candidate = two.propose(text="Read projects/shop/deal.md first.").path
    details = two.sync().workspaces[0].erasure.details
    assert details["projects/shop/deal.md"].endswith("since it was erased")
    assert details["global/copy.md"].endswith("since it repeats what was erased")
    assert details[candidate].endswith("quotes or names it")


def test_new_work_can_be_kept_and_what_was_erased_cannot(offline_work):
    one, two, unrelated = offline_work
    quoting = two.remember(f"They say: {LINE}").path
    assert quoting in two.sync().workspaces[0].erasure.targets
    assert set(two.sync().workspaces[0].erasure.related) == {unrelated[0], unrelated[2]}
    with pytest.raises(VaultError, match="cannot be kept"):
        two.sync(spare="projects/shop/deal.md", yes=True)
    shown = two.sync(spare=quoting).workspaces[0].erasure
    assert shown.targets == ["projects/shop/deal.md"]
    assert two.sync(spare=quoting, yes=True, plan=shown.plan).exit_code == 0
    assert one.sync().exit_code == 0
    assert (one.vault / quoting).exists()
