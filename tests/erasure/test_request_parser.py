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
        ("忘掉去年四月关于Acme合同的所有内容", "Acme 合同", "2025-04-01 up to and including 2025-04-30"),
        ("把上个月有关张三的信息都删掉", "张三", "2026-05-01 up to and including 2026-05-31"),
        ("三月到五月的信息安全审计", "信息安全 审计", "2026-03-01 up to and including 2026-05-31"),
        ("忘记我去年 4 月的所有合同细节", "合同", "2025-04-01 up to and including 2025-04-30"),
        ("删除 2024 年 3 月 到 5 月的报价", "报价", "2024-03-01 up to and including 2024-05-31"),
        ("忘掉去年的四月的报价", "报价", "2025-04-01 up to and including 2025-04-30"),
        ("忘记我对输出风格的偏好", "输出 风格", "any time"),
        ("忘记我的偏好", "偏好", "any time"),
        ("请忘掉我的手机号码", "手机号", "any time"),
        ("忘记我说过的目的地", "目的地", "any time"),
        ("把我们在美的集团的报价都删掉", "美的 集团 报价", "any time"),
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
