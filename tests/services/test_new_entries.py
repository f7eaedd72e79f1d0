import pytest


def test_the_same_lesson_twice_is_stored_once(memory, lesson):
    first = memory.capture(**lesson, global_=True)
    again = memory.capture(**{**lesson, "title": "Another", "why": f"  {lesson['why'].upper()}"})
    assert again.status == "duplicate"
    assert again.path == first.path
    assert again.commit == first.commit
    assert again.id == first.id


def test_an_expired_duplicate_does_not_stop_a_lesson(memory, lesson):
    memory.capture(**lesson, valid_until="2020-01-01")
    assert memory.capture(**lesson).status == "active"


def test_one_title_never_overwrites_another_lesson(memory, lesson):
    paths = {memory.capture(**{**lesson, "guidance": text}).path for text in ("One.", "Two.")}
    assert paths == {"projects/shop/install-with-pnpm.md", "projects/shop/install-with-pnpm-2.md"}


def test_a_new_value_of_a_preference_keeps_its_confidentiality_tags_and_expiry(memory):
    memory.remember("One.", key="a:b", confidentiality="internal", tags=["t"], valid_until="2999-01-01")
    memory.remember("Two.", key="a:b")
    text = memory.read("a:b").files[0].text
    assert all(line in text for line in ("confidentiality: internal", "tags: [t]", "valid_until: 2999-01-01"))


@pytest.mark.parametrize(
    "texts", [("Run git branch -D", "Run git branch -d"), ("a:\n  b:\n  c:", "a:\n  b:\n    c:")]
)
def test_code_that_differs_by_case_or_indentation_is_another_entry(memory, texts):
    assert [memory.remember(text).status for text in texts] == ["active", "active"]
