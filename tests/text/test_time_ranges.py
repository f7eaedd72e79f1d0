import pytest

from vault_tools.text import dates, time_ranges
from vault_tools.text.time_ranges import TimeRange

NOW = dates.parse("2026-06-10")


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("5 April last year", "2025-04-05", "2025-04-06"),
        ("from March to May last year", "2025-03-01", "2025-06-01"),
        ("between Nov 2024 and Feb", "2024-11-01", "2025-03-01"),
        ("before Sept", "1970-01-01", "2025-09-01"),
        ("until 2024", "1970-01-01", "2025-01-01"),
        ("从去年十一月到去年十二月", "2025-11-01", "2026-01-01"),
        ("三月以前", "1970-01-01", "2026-03-01"),
    ],
)
def test_a_range_is_found_with_the_words_that_name_it(words, start, end):
    found = time_ranges.find(f"Marchetti {words}", NOW)
    assert found.range == TimeRange(start=dates.parse(start), end=dates.parse(end))
    assert found.words == words


def test_the_end_of_a_word_is_no_month():
    found = time_ranges.find("grammar last year", NOW)
    assert found.range == TimeRange(start=dates.parse("2025-01-01"), end=dates.parse("2026-01-01"))
    assert found.words == "last year"
