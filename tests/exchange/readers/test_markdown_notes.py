import os

import pytest

from vault_tools.vault.format import documents


def counts(result):
    return result.added, result.updated, result.unchanged, len(result.skipped)


def test_notes_are_searched_but_are_not_guidance(memory, home, vault, git, source):
    note = "---\ntitle: Deploy: staging first\ncreated: 2020-02-02\n---\nSee [[Wombat care]].\n"
    source({"a/Deploy.md": note, ".obsidian/app.json": "{}", ".env": "A=1"})
    os.utime(source({"a/Wombat care.md": "袋熊每天凌晨吃草".encode("gbk")}), (1e9, 1e9))
    assert counts(memory.import_(home / "in", dry_run=True)) == (2, 0, 0, 1)
    assert not vault.exists()
    result = memory.import_(home / "in")
    deploy, wombat = (documents.load(vault, item.path) for item in result.items)
    assert (deploy.body, deploy.field("created")) == ("See [[Wombat care]].\n", "2020-02-02")
    assert (wombat.path, wombat.created) == ("imports/shop/in/a/Wombat care.md", 1e9)
    assert memory.search("袋熊").hits[0].path == wombat.path
    assert not memory.read().files
    assert counts(memory.import_(home / "in")) == (0, 0, 2, 1)
    assert counts(memory.import_((home / "in").rename(home / "moved"))) == (0, 0, 2, 1)
    assert (git(vault, "rev-parse", "HEAD"), git(vault, "status", "--short")) == (result.commit, "")


@pytest.mark.parametrize(
    "name", ["2021-04-29.md", "2021_04_29.md", "Standup 2021-04-29.md", "2021-04-29.txt"]
)
def test_a_daily_note_is_dated_by_its_name(memory, vault, source, name):
    [item] = memory.import_(source({name: "Met the printers.\n"})).items
    assert "created: 2021-04-29" in (vault / item.path).read_text()


def test_a_name_that_is_no_day_dates_nothing(memory, vault, source):
    [item] = memory.import_(source({"2021-14-39.md": "Met the printers.\n"})).items
    assert "created: 2021" not in (vault / item.path).read_text()


def test_a_korean_note_in_its_code_page_is_read_as_korean(memory, source):
    text = "배포 전에 항상 테스트를 실행하세요."
    memory.import_(source({"note.md": f"# 배포\n{text}\n".encode("euc-kr")}))
    assert text in memory.search("테스트").hits[0].text
