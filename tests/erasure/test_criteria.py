import pytest

from vault_tools.erasure.criteria import Criteria


@pytest.mark.parametrize(
    ("words", "text", "found"),
    [
        (["Acme", "contract"], "Two contracts with **ACME**.", True),
        (["Acme", "contract"], "A contract with Acmesoft.", False),
        (["Acme", "contract"], "Acme only.", False),
        (["ACME-42"], "see old-acme-42-notes", True),
        (["ACME-42"], "ACME-421", False),
        (["cafe"], "the Café", True),
        (["张三合同"], "这是张三的合同", True),
        (["张三合同"], "这是李四的合同", False),
        (["Acme合同"], "和acme签了合同", True),
    ],
)
def test_a_target_has_all_of_the_words(words, text, found):
    assert Criteria(words).has_topic(text) is found
