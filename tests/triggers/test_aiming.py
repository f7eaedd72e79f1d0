import time

import pytest

from vault_tools.errors import NotFoundError, StaleError, UsageError
from vault_tools.local import stores
from vault_tools.services import trigger_counts
from vault_tools.triggers import counts
from vault_tools.vault.format import documents
from vault_tools.vault.vault import Vault

NPM = "run:npm install|i|ci"
BODY = "# Old\n\n## Premise\nAlways.\n\n## Guidance\nUse pnpm.\n\n## Why\nIt broke.\n"


def test_old_lessons_are_aimed_in_one_batch_and_every_other_byte_stays(memory, by_hand, vault):
    head = "\ufeff---\ntags:   [a]  # mine\n"
    first = by_hand("projects/shop/a.md", f"{head}---\n{BODY}".replace("\n", "\r\n"))
    second = by_hand("global/b.md", BODY)
    assert [file.path for file in memory.triggers(missing=True).files] == [first, second]

    memory.propose(target=first, when=NPM)
    memory.propose(target=first, aliases="add a dependency")
    proposed = memory.propose(target=second, when="error:ENOSPC")
    assert "memory review accept --batch aim" in proposed.warnings[-1]
    assert not memory.triggers(missing=True).files
    assert sorted(candidate.triggers for candidate in memory.inbox().candidates) == [
        ["Holds a command that runs `npm` with `install` or `i` or `ci`."],
        ["Tells when a command's output has `ENOSPC`."],
    ]

    accepted = memory.review_accept(batch="aim")
    aimed = f'{head}when: ["{NPM}"]\naliases: [add a dependency]\n---\n{BODY}'
    assert (vault / first).read_bytes() == aimed.replace("\n", "\r\n").encode()
    assert documents.load(vault, second).when == ("error:ENOSPC",)
    memory.review_undo(accepted.commit)
    assert (vault / second).read_text() == BODY


def test_a_stale_proposal_is_refused_and_can_be_made_anew(memory, by_hand, vault):
    path = by_hand("projects/shop/a.md", BODY)
    memory.propose(target=path, when=NPM)
    by_hand(path, BODY.replace("pnpm", "bun"))
    with pytest.raises(StaleError):
        memory.review_accept(batch="aim")
    memory.propose(target=path, when=NPM)
    memory.review_accept(batch="aim")
    assert "Use bun." in (vault / path).read_text()
    assert memory.propose(target=path, when=NPM).status == "duplicate"


def test_a_rejection_applies_to_those_triggers_alone(memory, aim):
    path = aim("run:yarn")
    proposed = memory.propose(target=path, when=NPM)
    assert memory.inbox().candidates[0].note == "It drops `run:yarn`."
    with pytest.raises(UsageError, match="only triggers"):
        memory.review_supersede(proposed.path)
    memory.review_reject(proposed.path)
    assert memory.propose(target=path, when="run:npm ci").status == "candidate"
    assert memory.propose(target=path, when=NPM).status == "duplicate"
    assert len(memory.inbox().candidates) == 1


def test_what_cannot_be_aimed_is_refused(memory, aim, by_hand):
    with pytest.raises(NotFoundError):
        memory.propose(target=aim(name="secret", fields="confidentiality: restricted\n"), when=NPM)
    with pytest.raises(UsageError, match="takes no"):
        memory.propose(target=aim(), when=NPM, guidance="Something else.")
    several = by_hand("projects/shop/all.md", BODY + BODY.replace("Old", "New").replace("pnpm", "tabs"))
    with pytest.raises(UsageError, match="all of"):
        memory.propose(target=f"{several}#Old", when=NPM)
    assert "all 2 sections" in memory.propose(target=several, when=NPM).warnings[0]


def test_trying_a_call_shows_what_would_fire_and_records_nothing(memory, aim, held):
    path = aim(NPM, "edit:*.py#utcnow(", "path:db/**", "error:ENOSPC")
    aim(NPM, name="stale", fields="check: file:missing.txt\n")
    tried = {
        "run:cd web && npm i": ["holds"],
        "run:echo npm i": [],
        "edit:src/a.py#now = utcnow()": ["holds"],
        "edit:db/a.sql": ["tells"],
        "path:./db/a.sql": ["tells"],
        "error:write: enospc": ["tells"],
    }
    assert {typed: [file.effect for file in memory.triggers(try_=typed).files] for typed in tried} == tried
    assert memory.status().trigger_week.fired == 0
    assert path in held("npm i")


def test_a_trigger_that_is_mostly_overridden_is_counted_and_narrowed(memory, aim, held, vault):
    path = aim("edit:db/**", NPM)
    for conversation in "abc":
        for _ in range(2):
            held({"file_path": "db/a.sql", "content": "x"}, tool="Write", session_id=conversation)
    held("npm i")
    held("pnpm i")
    [file] = memory.triggers().files
    assert [trigger.fired for trigger in file.triggers] == [3, 1]
    assert [trigger.heeded for trigger in file.triggers] == [0, 1]
    assert [trigger.overridden for trigger in file.triggers] == [3, 0]
    assert str(memory.status().trigger_week) == "hold; in the last week 4 fired, 1 heeded, 3 overridden"

    curated = memory.curate()
    assert "overridden 3 times and heeded 0" in curated.suggestions[0].reason
    memory.review_accept(curated.candidates[0].path)
    assert documents.load(vault, path).when == ("path:db/**", NPM)
    assert path in next(vault.glob("records/used/*.md")).read_text()


def test_a_session_start_shortens_the_ledger_and_keeps_each_last_use(aim, hook, vault):
    path = aim(NPM)
    opened = Vault(root=vault, workspace="personal")
    rare = counts.new_event(counts.TOLD, "global/rare.md", None, NPM)._replace(time=time.time() - 1000)
    often = counts.new_event(counts.TOLD, path, None, NPM)
    counts.record(str(stores.TRIGGER_COUNTS.path(opened)), [rare, *[often] * 35_000])
    hook("session-start")
    kept = trigger_counts.load(opened)
    assert len(kept) < 6_000
    assert rare in kept


def test_doctor_names_the_line_of_a_faulty_trigger(memory, by_hand):
    path = by_hand("global/a.md", f"---\nwhen:\n  - run:git\n  - Tuesdays\n  - run:\n---\n{BODY}")
    found = memory.doctor()
    assert [(problem.path, problem.line) for problem in found.problems] == [(path, 5)]
    assert [note.line for note in found.notes if "nearly everything" in note.message] == [3]


def test_the_setting_tell_stops_calls_from_being_held(memory, aim, held):
    aim(NPM)
    with pytest.raises(UsageError, match="hold or tell or off"):
        memory.config_set("triggers", "loud")
    memory.config_set("triggers", "tell")
    assert held("npm i") is None
    assert memory.triggers(try_="run:npm i").files[0].effect == "tells"
    assert memory.config_unset("triggers").settings == {"triggers": "hold"}
    assert held("npm i", session_id="two")
