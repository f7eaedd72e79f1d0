import pytest

from vault_tools.text import dates, periods

WEDNESDAY = dates.parse("2024-06-12T15:00")


@pytest.mark.parametrize(
    ("asked", "first", "last"),
    [
        ("what broke yesterday", "2024-06-11", "2024-06-11"),
        ("Last week's deploy", "2024-06-03", "2024-06-09"),
        ("上周的发布", "2024-06-03", "2024-06-09"),
        ("deploy上周", "2024-06-03", "2024-06-09"),
        ("上个月", "2024-05-01", "2024-05-31"),
        ("this year", "2024-01-01", "2024-12-31"),
        ("去年", "2023-01-01", "2023-12-31"),
        ("in March", "2024-03-01", "2024-03-31"),
        ("in December", "2023-12-01", "2023-12-31"),
        ("the last week of October 2023", "2023-10-01", "2023-10-31"),
        ("三月的会议", "2024-03-01", "2024-03-31"),
        ("2023年10月5日", "2023-10-05", "2023-10-05"),
        ("on 1 May, 2023", "2023-05-01", "2023-05-01"),
        ("October 13th, 2023", "2023-10-13", "2023-10-13"),
        ("2024-02-29", "2024-02-29", "2024-02-29"),
        ("three days ago", "2024-06-09", "2024-06-09"),
        ("两周前", "2024-05-27", "2024-05-31"),
        ("in the past two weeks", "2024-05-29", "2024-06-12"),
        ("最近3天", "2024-06-09", "2024-06-12"),
        ("last Saturday", "2024-06-08", "2024-06-08"),
        ("in 2022", "2022-01-01", "2022-12-31"),
    ],
)
def test_a_named_time_is_read_relative_to_the_day_of_asking(asked, first, last):
    period = periods.find(asked, WEDNESDAY)
    assert dates.iso(period.start)[:10] == first
    assert dates.iso(period.end - 1)[:10] == last


@pytest.mark.parametrize(
    "asked",
    ["may I deploy", "port 2024", "CVE-2021-12", "ADR-0012", "2023-02-30", "the last commit", "in marchpane"],
)
def test_other_numbers_and_words_are_no_time(asked):
    assert periods.find(asked, WEDNESDAY) is None
