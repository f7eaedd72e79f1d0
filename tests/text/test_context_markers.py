from vault_tools.text.context_markers import without_injected


def test_injected_context_is_removed_and_a_mention_of_it_stays():
    said = "Why <agent-memory> tags? <agent-memory>\nRecalled\n</agent-memory>Tell me."
    assert without_injected(said) == "Why <agent-memory> tags? Tell me."
