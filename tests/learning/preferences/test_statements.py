from vault_tools.learning.preferences.statements import signals_in


def test_one_sentence_on_two_topics_gives_each_its_own_words():
    found = signals_in("From now on use pnpm and keep your answers short.")
    assert [signal.wording for signal in found] == [
        "Use `pnpm` for JavaScript packages.",
        "Style of answers: concise.",
    ]
