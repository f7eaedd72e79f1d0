import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import seeded
from vault_tools.errors import VaultError
from vault_tools.search import query
from vault_tools.search.analysis import count_terms, whole_terms


@pytest.mark.parametrize(
    ("stored", "queries"),
    [
        ("数据库每天凌晨备份", ["数据库", "备份", "库", "数据库什么时候备份？"]),
        ("先运行pytest再提交", ["pytest", "提交"]),
        ("毎晩データベースをバックアップする", ["データベース"]),
        ("데이터베이스를 백업한다", ["데이터베이스", "백업"]),
        ("Call self.load_config() first", ["load_config", "config", "LOAD_CONFIG"]),
        ("See parseHttpHeader", ["parseHttpHeader", "parsehttpheader", "http header"]),
        ("It is in lib/src/app.py, since v2.4.1", ["app.py", "src/app.py", "2.4.1"]),
        ("See adr-0012-use-postgres and load_config_file", ["ADR-0012", "load_config"]),
        ("Meet at the café", ["cafe", "CAFÉ", "cafe\u0301"]),
        ("The ＡＰＩ is frozen", ["api"]),
        ("We deployed the services", ["deploying", "service"]),
        ("Резервная копия", ["копия"]),
        ("To be or not to be", ["to be or not to be"]),
    ],
)
def test_text_is_found_however_it_is_asked_for(either, stored, queries):
    either.fill(wanted=stored, other="Unrelated words about gardening")
    for asked in queries:
        assert either.names(asked) == ["wanted"], asked


@pytest.mark.parametrize(
    ("exact", "near"),
    [
        ("ADR-0012", "ADR-0013"),
        ("2.4.1", "2.4.10"),
        ("2.4.1", "4.2.1"),
        ("src/app.py", "src/main/app.ts"),
        ("@acme/ui", "@acme/api"),
        ("C++", "C#"),
        ("C#", "C"),
        ("--no-verify", "--verify"),
    ],
)
def test_an_identifier_comes_ahead_of_its_near_misses(either, exact, near):
    either.fill(exact=f"A longer note that mentions {exact} once, among other things.", near=f"{near} {near}")
    assert either.names(exact)[0] == "exact"
    either.put("near", f"A longer note that mentions {near} once, among other things.")
    assert either.names(f"what about {exact} here")[0] == "exact"


@pytest.mark.parametrize(
    "asked", ["a AND (", '"', "*", "title:x", "", " ", "\ud800", "🚀", "\0", "NOT [a TO"]
)
def test_query_syntax_is_plain_text(either, asked):
    either.put("note", "Install with pnpm")
    assert either.names(asked) == []


def test_entries_that_match_more_keywords_come_first(either):
    padding = " ".join(f"word{number}" for number in range(100))
    either.fill(both=f"redis and postgres. {padding}", one="redis redis redis", none="bananas")
    for number in range(5):
        either.put(f"common{number}", f"postgres {padding}")
    assert either.names("redis", "postgres", "absent")[:2] == ["both", "one"]
    assert "none" not in either.names("redis", "postgres")


def test_omitted_counts_the_matches_beyond_the_limit(keyword):
    for number in range(7):
        keyword.put(f"n{number}", "cache")
    found = keyword.search("cache", limit=3)
    assert len(found.hits) == 3
    assert found.omitted == 4
    assert found.mode == "keyword"


def test_a_query_above_the_size_limit_is_refused(keyword):
    with pytest.raises(VaultError, match="limit"):
        keyword.search("word " * 5000)


@seeded(100)
@given(st.text(max_size=40))
def test_any_text_is_indexed_under_the_terms_that_ask_for_it(text):
    assert set(whole_terms(text)) | set(query.parse([text], 1e9).terms) <= count_terms(text).keys()
