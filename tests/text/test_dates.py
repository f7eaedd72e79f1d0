import pytest

from tests.fresh_python import run_python
from vault_tools.text import dates


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Sept. 1st, 2026 at 5:30 PM", "2026-09-01T17:30:00Z"),
        ("1 Febr 2026", "2026-02-01T00:00:00Z"),
        ("2026年3月1日 下午17:30", "2026-03-01T17:30:00Z"),
        ("2026-03-01 10:00 GMT+8", "2026-03-01T02:00:00Z"),
        ("2026-03-01 10:00 -00:30", "2026-03-01T10:30:00Z"),
    ],
)
def test_a_date_typed_by_hand_is_read(typed, meant):
    assert dates.iso(dates.parse(typed)) == meant


@pytest.mark.parametrize(
    "typed", ["", "5", "2026", "March 2026", "March 1", "2026-03", "2026-W10", "1/13/26", "2026-03-01+08:00"]
)
def test_nothing_missing_is_filled_in(typed):
    with pytest.raises(ValueError, match="is not a date"):
        dates.parse(typed)


@pytest.mark.parametrize("typed", ["2026-02-30", "2026-13-01", "20261301", "2026-03-01T25:00:00Z"])
def test_a_day_or_time_that_does_not_exist_is_refused(typed):
    with pytest.raises(ValueError, match="not a real"):
        dates.parse(typed)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("2026-03-01 10:00 CST", "time zone"),
        ("2026-03-01 13:00 am", "real"),
        ("2026-03-01 10:00 :30", "zone"),
    ],
)
def test_a_time_in_doubt_is_refused_with_its_reason(typed, reason):
    with pytest.raises(ValueError, match=reason):
        dates.parse(typed)


def test_the_dates_that_we_write_are_read_without_dateutil():
    script = (
        "import sys; from vault_tools.text import dates;"
        "dates.parse(dates.iso(0)); dates.parse('2026-03-01'); print('dateutil' in sys.modules)"
    )
    assert run_python(script).stdout == "False\n"


@pytest.mark.parametrize(
    ("seconds", "said"), [(59, "just now"), (60, "1 minute ago"), (200_000, "2 days ago")]
)
def test_an_age_is_given_in_its_largest_unit(seconds, said):
    assert dates.age(seconds) == said
