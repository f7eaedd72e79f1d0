from vault_tools.vault.format import markdown


def test_a_text_is_split_at_second_level_headings_outside_fences():
    first = "## One \r\na\n```\n## fenced\n```\n### deeper\n\n"
    second = f"## Two\n{markdown.verbatim(' b ')}"
    text = f"# Title\n{first}{second}"
    found = markdown.subsections(text)
    assert [text[part.start : part.end] for part in found] == [first, second]
    assert [(part.title, part.value) for part in found] == [
        ("One", "a\n```\n## fenced\n```\n### deeper"),
        ("Two", " b "),
    ]


def test_headings_before_the_start_are_not_split_at():
    assert markdown.subsections("## One\ntext", start=7) == []
