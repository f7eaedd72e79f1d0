import pytest

from tests.vault.format.parsing import parse
from vault_tools.text import dates


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\nconfidentiality: restricted\n---\nx",
        "---\rconfidentiality: restricted\r---\rx",
        "---\nConfidentiality: Restricted\n---\nx",
        "\n---\nconfidentiality: restricted\n---\nx",
        "---\nconfidentiality: restricted\nx",
        "---\ntitle: a\n\nconfidentiality: restricted\nx",
        "---\nconfidentiality:restricted\n---\nx",
        "---\nconfidentiality：restricted\n---\nx",
        "---\nconfidentiality: restricted\nconfidentiality: public\n---\nx",
        "---\nmeta:\n  confidentiality: restricted\n---\nx",
        "---\nconfidentiality: secret\n---\nx",
        "---\ntitle: a: b\nconfidentiality: public\n---\nx",
        "---\ntitle: a: b\nvalid_until: 2999-01-01\n---\nx",
        "---\nvalid_until: 03/04/2999\n---\nx",
        "---\nvalid_from: 2026-02-30\n---\nx",
        "---\nvalid_until: soon\n---\nx",
        '+++\nconfidentiality = "restricted"\n+++\nx',
    ],
)
def test_an_entry_is_restricted_if_it_says_so_in_any_form_or_its_access_fields_are_unclear(text):
    assert parse(text).restricted


def test_an_ambiguous_date_says_so():
    assert "ambiguous" in parse("---\nvalid_until: 03/04/2026\n---\nx").doubt.message


@pytest.mark.parametrize("typed", ["2026/3/1", "1 March 2026", "2026年3月1日", "Mar 1st, 2026", "2026-03-01"])
def test_valid_until_includes_its_day(typed):
    until = parse(f"---\nvalid_until: {typed}\n---\nx").access.valid_until
    assert dates.parse("2026-03-01T23:59:59Z") <= until < dates.parse("2026-03-02")
