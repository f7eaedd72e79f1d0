from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import TEXT, outcome, seeded
from vault_tools import VaultError
from vault_tools.erasure import request_parser
from vault_tools.text import dates, periods
from vault_tools.text.time_ranges import TimeRange

DAYS = st.dates(date(1971, 1, 1), date(2098, 12, 31))
MOMENTS = st.builds(
    lambda seconds, quarters: datetime.fromtimestamp(seconds, timezone(timedelta(minutes=15 * quarters))),
    st.integers(10**8, 4 * 10**9),
    st.integers(-48, 56),
)
CASES = st.sampled_from([str, str.lower, str.upper])
IN_A_SENTENCE = [
    "{0:%Y-%m-%d}",
    "{0.day} {0:%B %Y}",
    "{0:%b} {0.day}, {0.year}",
    "{0.year}年{0.month}月{0.day}日",
]
DAY_SPELLINGS = [
    *IN_A_SENTENCE,
    *("{0.year}/{0.month}/{0.day}", "{0:%Y.%m.%d}", "{0:%Y%m%d}", "{0:%d-%b-%Y}", "{0:%A, %B %d, %Y}"),
    *("{0:%Y-%m-%d %A}", "{0:%Y-%m-%d (%a)}", "{0.year}年{0.month}月{0.day}日 星期一"),
]
PRINTERS = {
    "ISO 8601": datetime.isoformat,
    "basic ISO 8601": "{:%Y%m%dT%H%M%S%z}".format,
    "mail": format_datetime,
    "git log": "{0:%a %b} {0.day} {0:%H:%M:%S %Y %z}".format,
    "date": lambda moment: f"{moment.astimezone(UTC):%a %b %d %H:%M:%S UTC %Y}",
    "JavaScript": "{:%a %b %d %Y %H:%M:%S GMT%z (Some Standard Time)}".format,
    "Go": "{:%Y-%m-%d %H:%M:%S %z CST}".format,
    "PowerShell": "{:%A, %B %d, %Y %I:%M:%S %p %z}".format,
    "macOS": lambda moment: f"{moment.astimezone(UTC):%B %d, %Y at %I:%M:%S\u202f%p}",
}
PHRASES = st.lists(
    st.sampled_from(
        [
            *("last", "this", "in", "past", "ago", "week", "month", "years", "days", "March", "feb", "29"),
            *("0", "999", "2024", "9999", "2024-13", "from", "to", "between", "and", "before", "since"),
            *("上", "个", "月", "年", "三", "前", "到", "最近", "去年", "３", "Friday", '"', "acme", "İ"),
        ]
    )
    | TEXT,
    max_size=6,
)
SENTENCES = st.builds(str.join, st.sampled_from([" ", ""]), PHRASES)


def start_of(day):
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


@seeded(100)
@given(DAYS, st.sampled_from(DAY_SPELLINGS), CASES)
def test_every_spelling_of_a_day_names_that_day(day, spelling, case):
    typed = case(spelling.format(day))
    assert dates.parse(typed) == start_of(day)
    assert dates.iso(dates.parse(typed, end_of_day=True)) == f"{day}T23:59:59Z"


@seeded(100)
@given(MOMENTS, st.sampled_from(list(PRINTERS)))
def test_a_time_as_other_programs_print_it_is_the_same_instant(moment, program):
    assert dates.parse(PRINTERS[program](moment)) == moment.timestamp()
    assert dates.parse(dates.iso(moment.timestamp())) == moment.timestamp()


@seeded(60)
@given(DAYS, st.sampled_from(["{:%d/%m/%Y}", "{:%m/%d/%Y}", "{:%d.%m.%Y}"]))
def test_day_and_month_are_never_guessed(day, spelling):
    if day.day > 12 or day.day == day.month:
        assert dates.parse(spelling.format(day)) == start_of(day)
    else:
        with pytest.raises(ValueError, match="ambiguous"):
            dates.parse(spelling.format(day))


@seeded(140)
@given(MOMENTS, st.sampled_from(list(PRINTERS)), st.integers(0, 30), st.text("0129:+-/ aTz３", max_size=3))
def test_a_mistyped_time_can_be_written_back_or_is_quoted_in_the_refusal(moment, program, at, typo):
    printed = PRINTERS[program](moment)
    typed = (printed[:at] + typo + printed[at + 1 :]).strip()
    try:
        seconds = dates.parse(typed)
    except ValueError as error:
        assert repr(typed) in str(error)  # noqa: PT017 - either result is right
    else:
        assert dates.parse(dates.iso(seconds)) == seconds // 1


@seeded(70)
@given(DAYS, st.sampled_from(IN_A_SENTENCE), MOMENTS)
def test_a_query_and_an_erasure_read_a_day_alike(day, spelling, now):
    span = TimeRange(start_of(day), start_of(day) + dates.DAY)
    period = periods.find(f"the outage on {spelling.format(day)}", now.timestamp())
    assert TimeRange(period.start, period.end) == span
    understood = request_parser.understand(f"everything about Acme {spelling.format(day)}", now.timestamp())
    assert understood.words == ("Acme",)
    assert understood.period == span


@seeded(70)
@given(
    DAYS, DAYS, st.sampled_from(IN_A_SENTENCE[:3]), st.sampled_from(["from {} to {}", "between {} and {}"])
)
def test_an_erasure_takes_both_ends_of_a_range_in_either_order(one, other, spelling, phrase):
    request = "Acme " + phrase.format(spelling.format(one), spelling.format(other))
    span = TimeRange(start_of(min(one, other)), start_of(max(one, other)) + dates.DAY)
    understood = request_parser.understand(request, 1.7e9)
    assert understood.words == ("Acme",)
    assert understood.period == span


@seeded(160)
@given(SENTENCES, MOMENTS)
def test_a_period_is_whole_days_named_by_words_of_the_query(query, now):
    if period := periods.find(query, now.timestamp()):
        assert period.start < period.end
        assert period.start % dates.DAY == period.end % dates.DAY == 0
        assert period.words in query.lower()


@seeded(140)
@given(SENTENCES, MOMENTS)
def test_an_erasure_always_has_a_topic_and_keeps_its_quoted_words(request, now):
    understood = outcome(request_parser.understand, request, now.timestamp())
    if not isinstance(understood, VaultError):
        assert understood.words
        assert all(word in str(understood) for word in understood.words)
    assert "March" in request_parser.understand(f'"March" {request}', now.timestamp()).words
