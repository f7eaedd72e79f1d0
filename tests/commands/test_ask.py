def test_with_no_model_ask_gives_the_context(memory, lesson):
    memory.capture(**lesson)
    result = memory.ask("How do I install?")
    assert result.answer is None
    assert result.sent is None
    assert "pnpm install" in result.context


def test_the_pack_starts_the_same_for_any_question(memory, llm):
    # Only the question brings a rule of another folder.
    for animal in ("walrus", "otter"):
        memory.remember(f"Feed the {animal} at noon.", global_=True, when=["path:zoo/**"])
    memory.remember("A fact of the project.")
    llm.requests.clear()
    starts = set()
    for animal in ("walrus", "otter"):
        memory.ask(animal)
        start, _, relevant = llm.requests[-1]["messages"][0]["content"].partition("## Relevant")
        assert animal in relevant
        starts.add(start)
    assert len(llm.requests) == 2
    assert len(starts) == 1
