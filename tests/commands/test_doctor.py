import os
import sys

import pytest


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and links")
def test_bad_files_are_reported_and_stop_nothing(memory, cli, vault, by_hand):
    good = memory.remember("A walrus.").path
    broken = by_hand("global/broken.md", "---\ntitle: Deploy: staging first\n---\nAnother walrus.\n")
    by_hand("global/empty.md", "")
    by_hand("global/image.md", b"\x89PNG\0\0\0\x01\x02")
    by_hand("global/huge.md", b"walrus " * 1_200_000)
    by_hand("global/merge.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n")
    by_hand("global/date.md", "---\nvalid_until: 03/04/2999\n---\nA withheld walrus.")
    for ignored in (".obsidian/a.md", "global/.trash/a.md", "global/.a.md.swp"):
        by_hand(ignored, "An ignored walrus.")
    os.mkfifo(vault / "global/pipe.md")
    (vault / "global/loop.md").symlink_to("loop.md")
    (vault / "global/circle").symlink_to(".")
    assert {hit.path for hit in memory.search("walrus").hits} == {good, broken}
    assert len(memory.read().files) == len(memory.index().files) == sum(memory.status().entries.values()) == 2
    report = cli("doctor", "--json")
    problems = {problem["path"]: problem for problem in report.json["problems"]}
    expected = {
        f"global/{name}.md" for name in ("broken", "empty", "image", "huge", "merge", "date", "pipe", "loop")
    }
    assert report.code == 1
    assert set(problems) - {"global/circle"} == expected
    assert problems[broken]["line"] == 2
    assert "ambiguous" in problems["global/date.md"]["message"]


def test_a_sound_vault_passes(memory, cli, by_hand):
    memory.remember("A fact.")
    by_hand("global/note.md", "Not committed yet.")
    report = cli("doctor")
    assert report.code == 0
    assert "memory commit" in report.out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_skipped_and_reported(memory, by_hand):
    good = memory.remember("A walrus.").path
    by_hand("global/caf\udce9.md", "Another walrus.")
    assert [hit.path for hit in memory.search("walrus").hits] == [good]
    assert [file.path for file in memory.read().files] == [good]
    assert "not UTF-8" in memory.doctor().problems[0].message


def test_the_links_into_a_vault_that_has_moved_are_named(memory, lesson, vault, home, cli):
    memory.capture(**lesson)
    vault.rename(home / "moved")
    cli("config", "set", "vault", home / "moved", scoped=False)

    assert f"{home}/.agents/logs is a link to {vault}/logs, which is missing." in cli("doctor").out
