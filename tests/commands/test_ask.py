def test_with_no_model_ask_gives_the_context(memory, lesson):
    memory.capture(**lesson)
    result = memory.ask("How do I install?")
    assert (result.answer, result.sent, "pnpm install" in result.context) == (None, None, True)


def test_the_pack_starts_the_same_for_any_question(memory, llm):
    # Only the question brings a rule of another folder.
    for animal in ("walrus", "otter"):
        memory.remember(f"Feed the {animal} at noon.", global_=True, when=["path:zoo/**"])
    memory.remember("A fact of the project.")
    llm.requests.clear()
    memory.ask("walrus"), memory.ask("otter")
    first, second = (r["messages"][0]["content"].partition("## Relevant") for r in llm.requests)
    assert (first[0] == second[0], "walrus" in first[2], "otter" in second[2]) == (True, True, True)
