from hypothesis import given
from hypothesis import strategies as st

from vault_tools.vault import conversations, documents
from vault_tools.vault.conversations import Turn

PIECES = ["## user", "# x", "```", "````verbatim", "~~~", "---", "\n", "\r\n", "\r", " ", "words", "数据"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join)


@given(TEXTS, st.lists(st.builds(Turn, st.sampled_from(["user", "assistant"]), TEXTS), max_size=4))
def test_any_text_survives(title, turns):
    text = conversations.compose(title, turns, 86_400, {})
    assert conversations.turns_of(text) == turns
    assert documents.parse("conversations/shop/a.md", text.encode()).created == 86_400


def test_injected_context_goes_and_a_mention_of_it_stays():
    said = "Why <agent-memory> tags? <agent-memory>\nRecalled\n</agent-memory>Tell me."
    assert conversations.without_injected(said) == "Why <agent-memory> tags? Tell me."
