"""A merge never lowers confidentiality or strictness, and brings no old version back."""

import pytest

from vault_tools import VaultError

PATH = "projects/shop/safe.md"
WITH_ID = "---\nid: a1b2c3d4e5\n---\n"


def start(machine, text):
    """Return two machines that both have `text` at PATH."""
    one = machine("one")
    one.write(PATH, text)
    one.sync()
    return one, machine("two")


def settle(first, second):
    for clone in (first, second, first, second):
        assert clone.sync().exit_code == 0
    assert first.git("rev-parse", "HEAD") == second.git("rev-parse", "HEAD")
    assert first.git("status", "--short") + second.git("status", "--short") == ""


def entries(clone):
    return clone.git("ls-files", "projects", "inbox").split()


@pytest.mark.parametrize(("front", "sealer_first"), [(WITH_ID, True), ("", True), ("", False)])
def test_an_edit_of_what_was_sealed_meanwhile_waits_sealed_in_review(machine, front, sealer_first):
    one, two = start(machine, f"{front}The walrus code.")
    sealed = one.restricted_seal(PATH).path
    two.write(PATH, f"{front}The walrus code has changed.")
    settle(*((one, two) if sealer_first else (two, one)))
    assert "walrus" not in one.text() + two.text()
    [candidate] = one.inbox().candidates
    one.review_accept(candidate.id)
    assert entries(one) == [sealed]
    assert "has changed" in one.restricted_read(sealed).files[0].text


def test_a_machine_without_the_key_withholds_its_edit(machine):
    one, two = start(machine, "The walrus code.")
    one.restricted_seal(PATH)
    one.sync()
    two.write(PATH, "The walrus code has changed.")
    [candidate] = two.sync().workspaces[0].both_changed.values()
    assert "walrus" not in f"{two.search('walrus').hits}{two.context('walrus code').text}{two.inbox()}"
    assert [problem.path for problem in two.doctor().problems if problem.path] == [candidate]


@pytest.mark.parametrize("renamer_first", [True, False])
def test_a_rename_brings_back_nothing_that_was_sealed_retired_or_rejected(machine, renamer_first):
    one = machine("one")
    one.write(PATH, "The walrus code.")
    one.write("projects/shop/old.md", "An old rule.")
    one.write("projects/shop/kept.md", "As it was.")
    proposed = one.propose(text="A poor idea.")
    one.sync()
    two = machine("two")
    sealed = one.restricted_seal(PATH).path
    (one.vault / "projects/shop/old.md").unlink()
    one.write("projects/shop/kept.md", "As it is now.")
    one.review_reject(proposed.path)
    two.project_rename("shop", "store")
    settle(*((two, one) if renamer_first else (one, two)))
    assert entries(one) == ["projects/store/kept.md", sealed.replace("/shop/", "/store/")]
    assert (one.vault / "projects/store/kept.md").read_text() == "As it is now."


def test_a_new_entry_under_the_name_of_a_sealed_one_stays_plain(machine):
    one = machine("one")
    two = machine("two")
    one.write(PATH, f"{WITH_ID}The walrus code.")
    one.commit()
    one.restricted_seal(PATH)
    two.write(PATH, "---\nid: z9y8x7w6v5\n---\nLock the safe at night.")
    settle(one, two)
    assert [hit.path for hit in one.search("night").hits] == [PATH]


@pytest.mark.parametrize("text", ["The walrus code.", "The walrus code has changed."])
def test_the_path_of_a_sealed_entry_can_be_used_again(machine, text):
    one, two = start(machine, "The walrus code.")
    one.restricted_seal(PATH)
    one.write(PATH, "Lock the safe at night.")
    two.write(PATH, text)
    settle(one, two)
    assert "walrus" not in one.text()
    assert (one.vault / PATH).read_text() == "Lock the safe at night."
    assert len(one.inbox().candidates) == int("changed" in text)


def test_an_erasure_reaches_what_another_machine_has_edited_and_sealed(machine):
    one, two = start(machine, "The walrus.")
    two.write(PATH, "The walrus.\nIt has moved.")
    two.restricted_seal(PATH)
    one.erase("walrus")
    one.sync(rewrite_remote=True)
    assert two.sync(yes=True).exit_code == 0
    assert entries(two) == []


def test_an_erasure_reaches_an_edit_that_waits_sealed(machine):
    one, two = start(machine, "The walrus.")
    three = machine("three")
    one.write(PATH, "The walrus.\nIt has moved.")
    two.restricted_seal(PATH)
    three.erase("walrus")
    settle(one, two)
    two.restricted_key_export(two.home / "key")
    three.restricted_key_import(two.home / "key")
    assert three.sync(yes=True, rewrite_remote=True).exit_code == 0
    assert entries(three) == []


def test_doctor_names_a_plain_copy_of_a_sealed_entry(machine):
    one, _ = start(machine, f"{WITH_ID}The walrus code.")
    one.restricted_seal(PATH)
    one.write(PATH, f"{WITH_ID}The walrus code.")
    one.commit()
    [problem] = one.doctor().problems
    assert (problem.path, "plain copy" in problem.message) == (PATH, True)


def test_both_versions_get_the_narrower_audience(machine):
    one, two = start(machine, "The margin.")
    one.write(PATH, "The margin, reworded.")
    two.write(PATH, "---\nconfidentiality: internal\n---\nThe margin.")
    settle(one, two)
    assert (one.vault / PATH).read_text() == "---\nconfidentiality: internal\n---\nThe margin, reworded."
    assert "confidentiality: internal" in one.inbox().candidates[0].text


@pytest.mark.parametrize("strict_first", [True, False])
def test_settings_merge_by_key_and_the_stricter_value_wins(machine, strict_first):
    one = machine("one")
    two = machine("two")
    settings = (one.vault / "vault.yaml").read_text()
    one.write("vault.yaml", settings.replace("[]", "[phone]") + "# Mine.\nowner: me\n")
    two.write("vault.yaml", settings.replace("[]", "[email]").replace("review: ask", "review: strict"))
    first, second = (two, one) if strict_first else (one, two)
    first.sync_at_terminal()
    assert second.sync_at_terminal().workspaces[0].both_changed == {}
    merged = (second.vault / "vault.yaml").read_text()
    for wanted in ("\nreview: strict\n", "# Mine.\n", "owner: me\n", "# ask: the client's"):
        assert merged.count(wanted) == 1
    assert "mask: [email, phone]" in merged or "mask: [phone, email]" in merged
    assert second.git("ls-files", "*.yaml") == "vault.yaml"


def test_settings_that_do_not_parse_are_not_merged(machine):
    one = machine("one")
    two = machine("two")
    one.write("vault.yaml", "review: [strict\n")
    one.git("commit", "-qam", "By hand")
    one.git("push", "-q", "origin", "main")
    two.config_set("mask", "email")
    before = two.git("rev-parse", "HEAD")
    with pytest.raises(VaultError, match="on the remote it is not"):
        two.sync()
    assert (two.git("rev-parse", "HEAD"), two.git("status", "--short")) == (before, "")


def test_doctor_names_settings_that_were_set_aside(machine):
    one = machine("one")
    one.write("vault-2.yaml", "review: strict\n")
    assert [problem.path for problem in one.doctor().problems] == ["vault-2.yaml"]
