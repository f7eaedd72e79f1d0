"""Two claims are related the way a reader would relate them, and left alone when in doubt."""

import gc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import seeded
from vault_tools.guards.claims import agreement
from vault_tools.guards.claims.parsed_claim import READ_CHARS, ParsedClaim
from vault_tools.guards.relations import Claim, relate
from vault_tools.models.store import ModelStore
from verify.accuracy.conflicts import pairs


def parse_claim(written):
    """Return the claim that is written as `premise => text`, or as a text alone."""
    premise, _, text = written.rpartition(" => ")
    return Claim(text, premise)


def both_ways(new, old, embedder=None):
    """Return the relations of two claims, taking each in turn as the new one."""
    one = parse_claim(new)
    other = parse_claim(old)
    return {relate(one, other, embedder), relate(other, one, embedder)}


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("Always sign release tags.", "Never sign release tags."),
        ("Don't use Redux or MobX.", "Use MobX."),
        ("Run `pnpm install`, never `npm install`.", "Run `npm install`."),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Bundle the app with Vite.", "We switched from Rollup to webpack."),
        ("Service A uses MySQL.", "Service A uses Postgres."),
        ("Keep the lease for 90 seconds.", "Keep the lease for two minutes."),
        ("Fixtures live in tests/data.", "Put fixtures in `fixtures/`."),
        ("Seed the cache before the import.", "Seed the cache after the import."),
        ("Allow shell access only in staging.", "Allow shell access in production."),
        ("Never merge without a review.", "Merging without a review is fine."),
        ("The linter is slow, so skip it in hooks. Use tabs.", "Indent with spaces."),
        ("The repo pins pnpm => Use pnpm.", "CI images ship an old toolchain => Use yarn."),
        ("Use pnpm workspaces.", "Use yarn berry."),
        ("Use Jest.", "Use Vitest with jsdom and coverage."),
        ("Line length is 100.", "Wrap at a line length of 80."),
        ("Line length is 100, except in tables and URLs.", "Line length is 80."),
        ("2 reviewers are required.", "3 reviewers are required."),
        ("The timeout is 30 seconds.", "The timeout is 60 seconds in the nginx ingress config."),
        ("必须压缩图片。", "不要压缩图片。"),
        ("会话三十分钟过期。", "会话 2 小时过期。"),
        ("用 Gradle 构建。", "Build with Maven."),
    ],
)
def test_claims_that_cannot_both_hold_contradict(new, old):
    assert both_ways(new, old) == {"contradicts"}


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("Service A uses Redis.", "Service A uses S3."),
        ("Service A uses MySQL.", "Service B uses Postgres."),
        ("Minify assets in production.", "Don't minify assets in development."),
        ("Upload links last 1 hour.", "Invite links last 3 days."),
        ("Names have at least 3 characters.", "Names have at most 40 characters."),
        ("Use tabs in Makefiles.", "Use spaces in YAML."),
        ("Don't use Redux.", "Don't use MobX."),
        ("Remove deprecated endpoints.", "Version the endpoints."),
        ("Write tests before merging.", "Run tests before merging."),
        ("When the queue is empty => Stop the worker.", "When the queue is full => Never stop the worker."),
        ("On Windows => Use pip.", "On macOS => Use conda."),
        ("Line length is 100.", "Commit subjects have a line length of 72."),
        ("Use parameters instead of global state.", "Use global state for the plugin registry cache."),
        ("前端用 npm。", "后端用 yarn。"),
        ("", ""),
    ],
)
def test_claims_about_different_things_are_unrelated(new, old):
    assert both_ways(new, old) == {None}


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("The lease lasts 120 seconds.", "The lease lasts two minutes."),
        ("Functions must not exceed 30 lines.", "Functions have at most 30 lines."),
        ("Never deploy without a backup.", "Take a backup before you deploy."),
        ("Don't log credentials, because logs are shared.", "Logging secrets is forbidden."),
        ("不要修改迁移脚本。", "迁移脚本禁止修改。"),
    ],
)
def test_one_claim_in_other_words_is_a_duplicate(new, old):
    assert both_ways(new, old) == {"duplicate"}


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("Compress backups with zstd.", "Compress backups."),
        ("Never log session tokens.", "Never log tokens."),
        ("Never edit migrations, except for unmerged ones.", "Never edit migrations."),
    ],
)
def test_a_narrower_claim_refines_a_wider_one(new, old):
    assert both_ways(new, old) == {"refines"}


def test_long_texts_that_only_begin_alike_are_not_duplicates():
    beginning = "Keep backups. " * READ_CHARS
    assert both_ways(beginning + "Use tabs.", beginning + "Sign tags.") == {None}
    assert both_ways(beginning, beginning) == {"duplicate"}


@pytest.mark.parametrize(
    ("new", "old", "relation"),
    [
        ("Index every car in the search cluster.", "Index every vehicle in the search cluster.", "duplicate"),
        ("Never cache the car list.", "Always cache the vehicle list.", "contradicts"),
        ("Never cache the car list.", "Always cache the driver list.", None),
        ("Log inbound requests.", "Never log outbound requests.", None),
    ],
)
def test_vectors_supply_synonyms_that_the_rules_lack(new, old, relation, model, tmp_path):
    assert both_ways(new, old) == {None}
    assert both_ways(new, old, ModelStore(tmp_path).embedder(str(model))) == {relation}


def test_only_the_known_misses_of_the_labelled_pairs_are_misjudged():
    lines = Path(__file__).with_name("known_misses.txt").read_text(encoding="utf-8").splitlines()
    known = [line.split(" | ", 1) for line in lines if not line.startswith("#")]
    answers = {pair: pair.judge() for pair in pairs.load_rules("tuning")}
    misses = {pair: answer for pair, answer in answers.items() if answer != pair.label}
    assert misses == {pairs.parse_pair(pair): answer for answer, pair in known}


PIECES = (
    "use never not without or , . : ` 3 v1.2 10am 半 十点 每天 不要 前 时 so if instead of npm src/ only than"
)
TEXTS = st.text() | st.lists(st.sampled_from(PIECES.split())).map(" ".join)


@seeded(100)
@given(TEXTS, TEXTS, TEXTS)
def test_any_text_is_read_and_never_contradicts_itself(text, premise, other):
    claim = Claim(text, premise)
    assert relate(claim, claim, None) == ("duplicate" if text.strip() else None)
    assert relate(claim, Claim(other, text), None) in ("contradicts", "duplicate", "refines", None)


def test_parsed_claims_do_not_accumulate_in_a_long_lived_process():
    def count_kept_after(numbers):
        for number in numbers:
            relate(Claim(f"Listen on port {number}."), Claim("Listen on port 80."), None)
        gc.collect()
        return sum(isinstance(found, ParsedClaim) for found in gc.get_objects())

    assert count_kept_after(range(1000, 1300)) >= count_kept_after(range(2000, 2300)) > 0


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("Only use pnpm, never npm.", "Forbidden: `npm ci --force`, global installs."),
        ("Handle errors by type. Files: `catch IOError`.", "Never write `catch Error`."),
        ("Use `deno test` instead of `mocha`.", "Deno `fmt` instead of prettier."),
        (
            "Name fixtures after their table, not the model. Reviewers search by table name.",
            "Keep billing logic in a model. Background jobs share its validation.",
        ),
    ],
)
def test_rules_of_one_maintained_file_do_not_contradict(new, old):
    assert "contradicts" not in both_ways(new, old)


def test_a_rule_under_a_negation_is_left_undecided():
    banned = Claim("Sign release tags.", context="Do NOT:")
    assert relate(banned, Claim("Never sign release tags."), None) is None
    assert relate(banned, Claim("Sign release tags."), None) is None
    assert relate(banned, banned, None) == "duplicate"


def test_rules_for_different_files_are_unrelated():
    tabs = Claim("Indent with tabs.", scope=("path:api/**",))
    assert relate(tabs, Claim("Indent with spaces.", scope=("path:web/**",)), None) is None
    assert relate(tabs, Claim("Indent with spaces.", scope=tabs.scope), None) == "contradicts"


def test_skipping_claims_that_are_far_apart_changes_no_answer(monkeypatch):
    labelled = [pair for name in ("tuning", "test", "fresh") for pair in pairs.load_rules(name)]
    assert any(agreement._are_far_apart(pair.new.reading, pair.old.reading) for pair in labelled)
    answers = [pair.judge() for pair in labelled]
    monkeypatch.setattr(agreement, "_are_far_apart", lambda new, old: False)
    assert [pair.judge() for pair in labelled] == answers
