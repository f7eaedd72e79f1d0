MEMORY = """---
id: "principle-{status}"
type: "principle"
title: "Deploys"
status: "{status}"
content: |-
  Deploy on {day} only.
  ---
  Ask first.
tags: ["release"]
---
"""


def test_the_content_is_the_body_and_what_is_deprecated_stays_out(memory, home, source):
    source(
        {
            "memory/principles/new.md": MEMORY.format(status="active", day="Tuesday"),
            "memory/principles/old.md": MEMORY.format(status="deprecated", day="Friday"),
        }
    )
    [skipped] = memory.import_(home / "in").skipped
    assert (skipped.item, skipped.reason) == ("~/in/memory/principles/old.md", "It is marked as deprecated.")
    [hit] = memory.search("deploy").hits
    assert "Deploy on Tuesday only.\n---\nAsk first." in hit.text
    assert hit.title == "Deploys"


def test_one_that_was_imported_without_a_body_is_mended_in_place(memory, source):
    file = source({"new.md": MEMORY.format(status="active", day="Tuesday")})
    [before] = memory.import_(file, format="notes").items
    [after] = memory.import_(file).items
    assert (after.status, after.path) == ("updated", before.path)


def test_any_other_deprecated_note_is_imported(memory, source):
    assert memory.import_(source({"old.md": "---\nstatus: deprecated\n---\nThe old API.\n"})).added == 1
