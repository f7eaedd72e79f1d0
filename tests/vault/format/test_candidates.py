from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import FAILED_PREMISE, Proposal

ENTRY = documents.parse("global/a.md", b"---\nid: abc\n---\nWords.\n")


def test_what_a_candidate_is_for_does_not_depend_on_its_note():
    proposal = Proposal(
        "retire", ENTRY.path, note="Other words.", batch="b1", cause=FAILED_PREMISE, quotes="global/b.md"
    )
    candidate, _ = candidates.make(ENTRY, proposal)
    assert candidate.proposal == proposal
    assert candidate.text == ENTRY.text


def test_a_field_wins_over_what_format_1_would_read_in_the_note():
    proposal = Proposal("add", ENTRY.path, note="Imported in the batch old.", batch="b1")
    assert candidates.make(ENTRY, proposal)[0].proposal.batch == "b1"


def test_new_candidates_store_their_batch_cause_and_quoted_entry(memory, vault, shop, lesson):
    (shop / "AGENTS.md").write_text("- Mock nothing but the clock.\n")
    batch = memory.import_(str(shop / "AGENTS.md")).batch
    memory.remember("Builds need yarn.", check="file:yarn.lock")
    similar = {"title": "pnpm", "guidance": "Always run `pnpm install`, not `npm install`.", "why": "Faster."}
    duplicates = {memory.capture(**lesson).path, memory.capture(**lesson | similar).path}
    memory.curate()

    def stored(field):
        return {candidate.file.field(field) for candidate in candidates.waiting(vault)} - {None}

    assert stored("candidate_batch") == {batch}
    assert stored("candidate_cause") == {FAILED_PREMISE}
    assert stored("candidate_quotes") == duplicates
