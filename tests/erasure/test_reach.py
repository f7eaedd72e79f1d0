"""What `forget` takes is what search would find, no more and no less, and it says where it cannot reach."""

import shutil
import string
import subprocess
import sys

import pytest

from vault_tools import VaultError

MARKER = "zanzibarite"


@pytest.fixture
def library(home, git):
    """A repository with the marker in its history, and in one of its files."""
    folder = home / "library"
    git(home, "init", "-q", "-b", "main", folder)
    (folder / "deal.md").write_text(f"The {MARKER} deal.\n")
    (folder / "other.md").write_text("Nothing much.\n")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder


@pytest.mark.parametrize("how", ["clone", "history only", "bare", "submodule", "removed submodule"])
def test_text_in_a_nested_repository_stops_the_erasure(memory, vault, git, library, erase, how):
    entry = memory.remember(f"We owe {MARKER} a call.").path
    memory.remember("Walruses have tusks.")
    if "submodule" in how:
        git(vault, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "global/lib")
        git(vault, "commit", "-qm", "Add a library")
    else:
        git(vault, "clone", "-q", "--bare" if how == "bare" else "--no-bare", library, "global/lib")
    if how == "history only":
        (vault / "global/lib/deal.md").unlink()
    if how == "removed submodule":
        git(vault, "rm", "-q", "global/lib")
        git(vault, "commit", "-qm", "Remove it")

    assert any("global/lib" in note.message for note in memory.doctor().notes)
    assert "global/lib" in memory.forget(MARKER, all=True).warnings[0]
    with pytest.raises(VaultError, match=r"another Git repository, at .*global/lib"):
        erase(MARKER)
    assert (vault / entry).exists()
    assert erase("walruses").receipt
    for folder in ("global/lib", ".git/modules"):
        shutil.rmtree(vault / folder, ignore_errors=True)
    assert erase(MARKER).receipt


@pytest.mark.parametrize(
    "text",
    [
        '---\naliases: ["zanzi\\x62arite"]\n---\nA note.\n',
        '---\nclient: "zanzi\\\n  barite"\n---\nA note.\n',
        "A note on ZANZIBARITE.\n",
        "A note on zanzi\u00adbarite.\n",
        "A note on ｚａｎｚｉｂａｒｉｔｅ and Zanzi\u0301barite.\n",
    ],
)
@pytest.mark.parametrize("request_", [{"request": MARKER}, {"text": MARKER}])
def test_no_form_that_search_finds_outlives_a_receipt(memory, by_hand, erase, text, request_):
    memory.remember(f"We owe {MARKER} a call.")
    path = by_hand("global/note.md", text)
    assert path in [hit.path for hit in memory.search(MARKER).hits]
    assert erase(**request_).receipt
    assert memory.search(MARKER).hits == []


def test_another_spelling_inside_a_longer_word_stays(memory, by_hand, vault):
    memory.remember("Ask Mark first.")
    path = by_hand("global/note.md", "MARK knows the market.\n")
    memory.forget(text="Mark", all=True, yes=True)
    assert (vault / path).read_text() == "(erased) knows the market.\n"


def test_a_letter_of_a_random_id_is_no_topic(memory, monkeypatch):
    ids = (f"x{number}x0{letter}7bcdf" for number in range(10) for letter in string.ascii_lowercase[:8])
    monkeypatch.setattr("vault_tools.vault.naming.new_id", lambda: next(ids))
    memory.remember("备份每晚运行。")
    memory.remember("保险箱转七圈。", confidentiality="restricted")
    memory.review_accept(memory.propose(text="发布之前先问。").id)
    memory.review_reject(memory.propose(text="不要打电话。").id)
    memory.propose(text="周五不部署。")
    wanted = memory.remember("项目 X 已经取消。").path
    shown = memory.forget("忘记X")
    assert (shown.targets, shown.also) == ([wanted], ["1 commit or tag message"])
    assert memory.forget("忘记X", yes=True, plan=shown.plan).receipt


@pytest.mark.parametrize(
    ("request_", "entry"),
    [("忘记我对输出风格的偏好", "我偏好简洁的输出风格"), ("请忘掉我的手机号码", "我的手机号是 13800138000")],
)
def test_a_chinese_request_finds_its_entry(memory, request_, entry):
    memory.remember("我的手机是黑色的")
    path = memory.remember(entry).path
    assert memory.forget(request_).targets == [path]


@pytest.mark.parametrize(
    ("requests", "detail"),
    [
        (["忘记关于邮箱的一切", "my e-mail"], "ada@example.com"),
        (["忘记我的电话", "phones"], "+44 20 7946 0958"),
    ],
)
def test_entries_with_an_address_or_a_number_are_related_to_a_request_about_those(memory, requests, detail):
    memory.remember("Backups run every night.")
    paths = [memory.remember(f"{start} {detail}").path for start in ("发票寄给", "Ada is at")]
    for request in requests:
        assert memory.forget(request).related == sorted(paths)


def test_only_a_chinese_request_loads_the_word_splitter():
    script = (
        "import sys; from vault_tools.erasure.request_parser import understand; "
        "understand('the café last April', 2e9); assert 'rjieba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
