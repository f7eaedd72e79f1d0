from datetime import UTC, datetime

import pytest

from vault_tools.erasure.request_parser import understand
from vault_tools.errors import UsageError

NOW = datetime(2026, 6, 10, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("typed", "words", "when"),
    [
        (
            "everything about the Acme contract last April",
            "Acme contract",
            "2026-04-01 up to and including 2026-04-30",
        ),
        ("forget what I told you about Dana's salary", "Dana's salary", "any time"),
        ("please delete all notes related to Project Falcon", "Project Falcon", "any time"),
        ("release notes of Falcon", "release Falcon", "any time"),
        ("Acme last June", "Acme", "2025-06-01 up to and including 2025-06-30"),
        ("Acme in April last year", "Acme", "2025-04-01 up to and including 2025-04-30"),
        ("Acme before March 2025", "Acme", "written up to and including 2025-02-28"),
        ("Acme since April", "Acme", "from 2026-04-01 (UTC)"),
        ("Acme between March and May", "Acme", "2026-03-01 up to and including 2026-05-31"),
        ("Acme from 2025-01-05 to 2025-02-10", "Acme", "2025-01-05 up to and including 2025-02-10"),
        ('"March 2025" report', "March 2025 report", "any time"),
        ("忘掉去年四月关于Acme合同的所有内容", "Acme合同", "2025-04-01 up to and including 2025-04-30"),
        ("把上个月有关张三的信息都删掉", "张三", "2026-05-01 up to and including 2026-05-31"),
        ("三月到五月的信息安全审计", "信息安全审计", "2026-03-01 up to and including 2026-05-31"),
        ("2025年3月以前的报价", "报价", "written up to and including 2025-02-28"),
    ],
)
def test_a_request_is_a_topic_and_a_time(typed, words, when):
    understood = understand(typed, NOW)
    assert " ".join(understood.words) == words
    assert when in str(understood)


@pytest.mark.parametrize(
    "typed",
    ["everything", "forget everything from last April", "all of it", "*", "忘掉所有内容", "删除上周的一切"],
)
def test_a_request_without_a_topic_is_refused(typed):
    with pytest.raises(UsageError, match="no topic"):
        understand(typed, NOW)
