import json
import os
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from vault_tools import VaultError
from vault_tools.commands.dispatch import confirmation_question
from vault_tools.core.caller import Caller, Scope
from vault_tools.local.ledger import Ledger
from vault_tools.search import segment
from vault_tools.vault.secrets.sealing import Keys
from vault_tools.vault.vault import Vault

MARKER = "zanzibarite"
LONG = "Nothing much happened here at all. " * 50


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_marker_in_every_layer_goes_and_the_persons_work_stays(
    memory, vault, home, git, plant, erase, traces
):
    plant(memory, vault, MARKER)
    sealed = git(vault, "rev-parse", f"HEAD:{memory.restricted_list().files[0].path}")
    stamps = git(vault, "log", "--format=%an %ae %at %cn %ct")
    assert len(traces(home, MARKER)) > 30

    done = erase(f"everything about {MARKER}")

    assert done.done
    assert traces(home, MARKER) == []
    assert not git(vault, "cat-file", "-t", sealed, check=False)
    assert git(vault, "log", "--format=%an %ae %at %cn %ct", "HEAD~") == stamps
    assert "Others are not." in git(vault, "log")
    assert git(vault, "status", "--short") == "AM global/staged.md"
    assert git(vault, "show", ":global/staged.md") == "Staged work."
    git(vault, "stash", "pop")
    assert (vault / "global/stashed.md").read_text() == "Stashed work."
    assert (vault / "conversations/shop/chat.md").read_text() == "# A chat\n\n## user\nAnd lunch?\n"
    assert git(vault, "fsck", "--strict", "--no-dangling") == ""
    assert git(vault, "tag") == "v1"
    assert memory.search("backups").hits
    assert [note.text for note in memory.scratch().notes] == ["The printer is out of paper"]
    assert memory.forget(verify=done.receipt).verified
    assert memory.remember("Life goes on.").status == "active"


def test_the_preview_changes_nothing_and_prints_the_command_that_works(memory, vault, cli):
    target = memory.remember("The Acme contract ends in May.")
    other = memory.remember("Acme sells anvils.")
    before = snapshot(vault)
    shown = cli("forget", "everything about the Acme contract")
    assert snapshot(vault) == before
    assert "Acme, contract" in shown.out
    assert shown.out.index("memory retire") < shown.out.index("memory forget")
    preview = cli("forget", "everything about the Acme contract", "--json").json
    assert (preview["targets"], preview["related"], preview["done"]) == ([target.path], [other.path], False)
    assert cli("forget", "Acme", "--yes").code == 2
    assert cli(*shlex.split(shown.out.splitlines()[-1])[1:], scoped=False).code == 0
    assert [file.path for file in memory.index().files] == [other.path]


def test_what_is_close_only_in_meaning_goes_only_if_it_is_added(memory, vault, model, erase, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    target = memory.remember("My salary was raised.")
    close = memory.remember("Wages and pay go up in spring.")
    for unrelated in ("Run the linter before a commit.", "Use tabs.", "Answer briefly.", "Tag releases."):
        memory.remember(unrelated)
    preview = memory.forget("my salary")
    assert (preview.targets, preview.related) == ([target.path], [close.path])
    assert erase("my salary", path=close.path).targets == [target.path, close.path]


def test_targets_that_changed_since_the_preview_are_not_erased(memory, vault, cli):
    first = memory.remember("Acme pays late.")
    plan = memory.forget("Acme").plan
    memory.remember("Tea is at four.")
    assert memory.search("acme").hits
    assert memory.forget("Acme").plan == plan
    memory.remember("Acme has a new address.")
    assert cli("forget", "Acme", "--yes", "--plan", plan).code == 3
    assert (vault / first.path).exists()


def test_a_time_and_a_project_narrow_it(memory, vault, by_hand, git):
    memory.remember("Start.")
    for path, day in (
        ("projects/shop/a.md", "04-10"),
        ("projects/shop/b.md", "05-01"),
        ("global/c.md", "04-10"),
    ):
        by_hand(
            path, f"---\ncreated: 2024-{day}\n---\nThe Acme contract is discussed at length in this entry."
        )
        memory.commit(reason="On the Acme contract")
    preview = memory.forget("the Acme contract in April 2024")
    assert preview.targets == ["projects/shop/a.md"]
    assert preview.related == ["global/c.md", "projects/shop/b.md"]
    assert memory.forget("the Acme contract in April 2024", yes=True, plan=preview.plan).receipt
    assert git(vault, "log").count("On the Acme contract") == 2
    assert len(memory.search("acme").hits) == 2


def test_only_the_old_version_goes_if_the_entry_has_moved_on(memory, vault, home, by_hand, erase, traces):
    for text in ("Deploy on Fridays.", f"Deploy for {MARKER}.", "Deploy on Mondays."):
        by_hand("global/deploy.md", text)
        memory.commit()
    assert "the current text stays" in erase(MARKER).details["global/deploy.md"]
    assert (vault / "global/deploy.md").read_text() == "Deploy on Mondays."
    assert memory.read("global/deploy.md", at="1").files[0].text == "Deploy on Fridays."
    assert traces(home, MARKER) == []


def test_a_long_note_loses_only_its_matching_sections(memory, vault, by_hand, erase):
    kept = [f"# Diary\r\n\r\n## One\r\n{LONG}Acme.\r\n", f"## Three\r\n{LONG}A contract.\r\n"]
    gone = f"## The Acme contract\r\n{LONG}\r\n### Price\r\nHigh.\r\n"
    by_hand("imports/shop/diary.md", gone.join(kept).encode("utf-16"))
    memory.commit()
    assert erase("Acme contract").receipt
    assert (vault / "imports/shop/diary.md").read_bytes() == "".join(kept).encode("utf-16")


def test_a_first_section_is_not_the_whole_note(memory, vault, by_hand, erase):
    rest = "## Anvils\nAcme sells them.\n\n## Rent\nThe contract is due.\n"
    by_hand(
        "global/diary.md", f"## The Acme contract\n{LONG * 2}\n\n## Its contract with Acme\n{LONG}\n{rest}"
    )
    memory.commit()
    assert erase("Acme contract").receipt
    assert (vault / "global/diary.md").read_text() == rest


def test_a_successor_loses_only_the_field_that_names_it(memory, vault, home, erase, traces):
    old = memory.remember(f"Bill {MARKER} monthly.")
    new = memory.review_supersede(memory.propose(text="Bill everyone yearly.").id, target=old.path)
    erase(MARKER)
    assert "Bill everyone yearly." in (vault / new.path).read_text()
    assert traces(home, MARKER) == []


def test_a_path_is_erased_under_every_name_with_what_quotes_it(memory, vault, home, git, by_hand, traces):
    line = f"The {MARKER} merger closes on the ninth."
    by_hand("global/first.md", f"# Plans\n{line}\nIt is not public.\n")
    memory.commit()
    git(vault, "mv", "global/first.md", "global/second.md")
    by_hand("global/second.md", f"# Plans\n{line}\nIt is not public.\nMore.\n")
    git(vault, "commit", "-qam", "Rename")
    by_hand("global/first.md", "Another entry with the old name.")
    memory.commit()
    memory.retire("global/second.md", base=memory.read("global/second.md").files[0].revision, reason="Over")
    quoting = memory.propose(text=f"Remember: {line}")
    innocent = memory.propose(text="Water the plants.")
    memory.scratch(line)
    done = memory.forget(path="global/second.md", yes=True)
    assert done.targets == ["global/first.md", "global/second.md", quoting.path]
    assert (vault / "global/first.md").exists()
    assert (vault / innocent.path).exists()
    assert traces(home, MARKER) == []


def test_a_string_is_blanked_everywhere_and_the_rest_stays(memory, vault, home, git, by_hand, traces):
    key = "Tok_9fQ2xLm7Zr"
    named = memory.remember(f"Use {key} for staging")
    memory.remember(f"Sealed {key} too.", confidentiality="restricted")
    memory.scratch(f"try {key} now")
    by_hand("global/gbk.md", f"数据库的名字是{key}，每天凌晨备份。".encode("gbk"))
    by_hand("imports/shop/dump.bin", b"\0\1\2 " + key.encode())
    memory.commit(reason=f"Saves {key}.")
    memory.forget(text=key, all=True, yes=True)
    assert traces(home, key) == traces(home, "tok-9fq2xlm7zr") == []
    assert (vault / "global/gbk.md").read_bytes() == "数据库的名字是(erased)，每天凌晨备份。".encode("gbk")
    assert "Use (erased) for staging" in memory.read(named.id).files[0].text
    assert len(memory.history(named.id).versions) == 1
    assert "Sealed (erased) too." in memory.restricted_search("sealed").hits[0].text
    assert memory.scratch().notes[0].text == "try (erased) now"
    assert "Saves (erased)." in git(vault, "log")
    assert git(vault, "status", "--short") + git(vault, "fsck", "--strict") == ""


@pytest.mark.parametrize("version", ["2", "4"])
def test_another_work_tree_and_the_index_caches_are_reached(
    memory, vault, home, git, by_hand, erase, traces, version
):
    by_hand(f"projects/{MARKER}/note.md", "A note.")
    memory.commit()
    git(vault, "worktree", "add", "-q", "--detach", home / "second")
    git(vault, "update-index", "--index-version", version)
    by_hand("global/intended.md", "Soon.")
    git(vault, "add", "-N", "global/intended.md")
    git(vault, "write-tree")
    erase(MARKER)
    assert traces(home, MARKER) == []
    assert git(vault, "status", "--short") == " A global/intended.md"
    assert git(home / "second", "status", "--short") == ""


def test_a_missing_key_stops_it_before_anything_changes(memory, vault, erase):
    memory.remember("Acme pays late.")
    sealed = memory.remember("Who knows what this says.", confidentiality="restricted")
    Keys(Vault(vault, "personal")).file.unlink()
    head = memory.status().commit
    with pytest.raises(VaultError, match="cannot be unsealed"):
        erase("Acme")
    assert memory.status().commit == head
    assert erase("Acme", path=sealed.path).receipt


def test_residue_means_no_receipt(memory, vault, git):
    memory.remember("The token is Tok_9fQ2xLm7Zr.")
    git(vault, "config", "my.token", "Tok_9fQ2xLm7Zr")
    with pytest.raises(VaultError, match=r"no receipt.*config"):
        memory.forget(text="Tok_9fQ2xLm7Zr", yes=True)
    assert not (vault / "records/receipts").exists()


def test_a_slot_that_cannot_be_erased_leaves_it_unfinished(memory, vault, erase):
    from vault_tools.models.llm.llama_cache import Slot

    statuses = [501, 200]
    asked = []

    class Server(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path)
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(statuses[0])
            self.end_headers()
            self.wfile.write(b"{}")

    written = memory.remember("Acme pays late.")
    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with Ledger(Vault(vault, "personal"), "slots", Slot).editing() as slots:
            slots.append(Slot(f"http://127.0.0.1:{server.server_port}", 2, [written.path]))
        with pytest.raises(VaultError, match="unfinished") as failure:
            erase("Acme")
        assert not (vault / "records").exists()
        assert memory.doctor().problems
        statuses.pop(0)
        assert memory.forget(resume=failure.value.hint.split()[-1].strip("`.")).receipt
        server.shutdown()
    assert asked[-1] == "/slots/2?action=erase"


def test_strict_review_lets_an_agent_preview_only(memory, erase):
    memory.remember("Acme pays late.")
    memory.config_set("review", "strict")
    assert memory.forget("Acme").targets
    with pytest.raises(VaultError, match="person"):
        erase("Acme")


def test_a_dialog_shows_the_targets_and_pins_them(memory):
    written = memory.remember("Acme pays late.")
    asked = confirmation_question("forget", {"request": "Acme"}, Scope(), Caller("mcp", "mcp"))
    assert written.path in asked.text
    assert asked.pins == {"yes": True, "plan": memory.forget("Acme", all=True).plan}


def test_a_failed_erasure_saves_no_draft_of_the_string(memory, vault, home, traces):
    memory.remember("Start.")
    (vault / ".git/MERGE_HEAD").write_text(memory.status().commit)
    with pytest.raises(VaultError, match="merge"):
        memory.forget(text=MARKER, yes=True)
    assert traces(home, MARKER) == []


def test_importing_the_source_again_restores_nothing(memory, vault, tmp_path, erase, traces):
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "deal.md").write_text(f"The {MARKER} deal.")
    (notes / "diary.md").write_text(f"# Diary\n## A\n{LONG}\n## B\n{MARKER}\n## C\n{LONG}{LONG}")
    (tmp_path / "offer.txt").write_text(f"An offer to {MARKER}.")
    (tmp_path / "CLAUDE.md").write_text(f"- Always invoice {MARKER} in euros.\n- Always run the tests.\n")
    sources = [notes, tmp_path / "offer.txt", tmp_path / "CLAUDE.md"]
    assert sum(memory.import_(source).added for source in sources) == 5
    erase(MARKER)
    (notes / "deal.md").write_text(f"The {MARKER} deal, revised.")
    os.utime(notes / "deal.md", (2**31 - 9, 2**31 - 9))
    assert not any(result.added or result.updated for result in map(memory.import_, sources))
    assert traces(vault, MARKER) == []
    assert len(memory.inbox().candidates) == 1


def test_receipts_and_tombstones_hold_only_random_ids(memory, vault, git, erase):
    written = memory.remember("The PIN of Acme is 4711.")
    done = erase("Acme")
    records = "".join(file.read_text() for file in (vault / "records").rglob("*.json")) + git(vault, "log")
    assert not any(word in records.lower() for word in ("acme", "pin ", written.revision, written.commit))
    assert json.loads((vault / done.receipt).read_text())["out_of_reach"]


def test_a_receipt_is_checked_against_the_vault(memory, vault, tmp_path, git, by_hand, erase):
    written = memory.remember("Acme pays late.")
    old = (vault / written.path).read_bytes()
    memory.remember("Globex pays early.")
    first = erase("Acme").receipt
    memory.remember("Later work changes nothing.")
    assert "both roots match" in memory.forget(verify=first).verified
    receipt = json.loads((vault / first).read_text())
    for name, value in receipt.items():
        forged = receipt | {name: value[::-1] if isinstance(value, str | list) and value else {}}
        (tmp_path / "forged.json").write_text(json.dumps(forged))
        with pytest.raises(VaultError, match="does not hold"):
            memory.forget(verify=tmp_path / "forged.json")
    second = erase("Globex").receipt
    assert git(vault, "log").count("Receipt-Key") == 1
    assert "later erasure" in memory.forget(verify=first).verified
    assert "both roots match" in memory.forget(verify=second).verified
    by_hand("global/restored.md", old)
    with pytest.raises(VaultError, match="is back"):
        memory.forget(verify=first)


def test_a_search_that_overlaps_it_leaves_nothing_in_the_index(
    memory, vault, home, by_hand, traces, monkeypatch
):
    memory.commit()
    path = by_hand("global/deal.md", f"The {MARKER} deal.")
    build = segment.build

    def build_after_the_erasure(*arguments):
        monkeypatch.setattr(segment, "build", build)
        assert memory.forget(path=path, yes=True).receipt
        return build(*arguments)

    monkeypatch.setattr(segment, "build", build_after_the_erasure)
    assert memory.search(MARKER).hits == []
    assert traces(home, MARKER[:-1]) == []
