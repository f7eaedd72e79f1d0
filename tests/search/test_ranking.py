import random

import pytest

from vault_tools.text import dates
from verify.benchmarks.bench import datasets

ABSENT = ["volcano eruption", "medieval castle architecture", "zebra", "xqzvw plorkt", "如何种植西红柿"]


def lesson(title, guidance):
    return f"# {title}\n\n## Premise\nIt is so.\n\n## Guidance\n{guidance}\n\n## Why\nIt broke.\n\n"


def absent_topics_found(notes):
    """Return the absent topics that have a hit, asked as one query or as separate keywords."""
    return [asked for asked in ABSENT if notes.names(asked) or notes.names(*asked.split())]


@pytest.fixture
def lessons():
    return [item.text for item in datasets.load(datasets.LESSONS)[0].items]


@pytest.mark.parametrize(
    ("asked", "title"),
    [
        ("currency decimal precision", "Money is integer cents"),
        ("container version drift", "Pin Docker base images"),
        ("scale down profile pictures", "Resize uploads in a worker"),
    ],
)
def test_a_short_lesson_is_found_by_a_paraphrase_with_no_word_in_common(hybrid, lessons, asked, title):
    for number, text in enumerate(lessons):
        hybrid.put(str(number), text)
    hit = next(hit for hit in hybrid.search(asked, limit=3, explain=True).hits if hit.title == title)
    assert hit.explanation.endswith("terms found: none")


def test_one_entry_is_found_by_meaning_but_not_by_an_absent_topic(hybrid, lessons):
    hybrid.put("money", next(text for text in lessons if "integer cents" in text))
    assert hybrid.names("currency decimal precision") == ["money"]
    assert absent_topics_found(hybrid) == []


def test_an_alias_is_matched_by_its_own_meaning_however_long_the_entry(hybrid):
    text = lesson(
        "Alembic heads", "Merge alembic heads first, since two revisions with one parent fork. " * 8
    )
    hybrid.put("colour", lesson("Palette", "Take every colour from the brand palette."))
    aliases = "[squash the branch, rebase onto main, buy a car, review the pull request, tag a version]"
    hybrid.put("as-tags", f"---\ntags: {aliases}\n---\n{text}")
    hybrid.put("as-aliases", f"---\naliases: {aliases}\n---\n{text}")
    scores = {hit.path: hit.score for hit in hybrid.search("purchase an automobile", "vehicle", "car").hits}
    assert scores["projects/shop/as-aliases.md"] > scores["projects/shop/as-tags.md"] + 0.1


def test_an_entry_is_found_by_the_error_in_its_trigger(either):
    either.put(
        "lock", "---\nwhen: error:ERR_PNPM_OUTDATED_LOCKFILE\n---\nInstall again, and commit the result."
    )
    assert either.names("ERR_PNPM_OUTDATED_LOCKFILE") == ["lock"]


def test_a_fact_comes_before_a_note_that_says_the_same_but_not_before_a_better_one(either):
    text = "Tag the release, then publish the wheel.\n"
    either.put("a", f"---\nkind: fact\ncreated: 2020-01-01\n---\n{text}")
    either.put("b", f"---\nkind: note\ncreated: 2024-01-01\n---\n{text}")
    either.put("c", "Wheel alignment: the mechanic adjusts camber and toe.")
    assert either.names("publish a release") == ["a", "b"]
    assert either.names("wheel camber and toe")[0] == "c"


def test_a_chat_that_stays_on_a_topic_comes_before_one_that_mentions_it(hybrid):
    opening = "## user\nI adopted a kitten.\n## user\n"
    hybrid.put(
        "passing", f"---\ndate: 2024-01-01\n---\n{opening}My tax return is due.\n", "conversations/shop"
    )
    hybrid.put(
        "staying", f"---\ndate: 2020-01-01\n---\n{opening}The kitten purrs at night.\n", "conversations/shop"
    )
    assert hybrid.names("pet cat") == ["staying", "passing"]


def test_an_absent_topic_finds_nothing_among_ten_thousand(hybrid, lessons):
    generator = random.Random(0)
    lines = [line for text in lessons for line in text.splitlines() if line and line[0] != "#"]
    for file in range(100):
        hybrid.put(
            str(file), "".join(lesson("Rule", " ".join(generator.sample(lines, 2))) for _ in range(100))
        )
    assert hybrid.search("rule", limit=1).omitted == 9_999
    assert absent_topics_found(hybrid) == []


def test_of_equally_good_entries_the_newer_comes_first(either):
    for name, year in (("a", 2021), ("b", 2024), ("c", 2019)):
        either.put(name, f"---\nkind: fact\ncreated: {year}-01-01\n---\n# Port\nThe service listens on 8080")
    assert either.names("service") == ["b", "a", "c"]


@pytest.mark.parametrize(
    ("asked", "first"),
    [("deploy last week", "recent"), ("the deploy in March", "march"), ("上周 deploy", "recent")],
)
def test_a_time_in_the_query_favours_entries_of_that_time(either, asked, first):
    for name, day in (("march", "03-12"), ("recent", "06-04"), ("today", "06-12")):
        either.put(
            name, f"---\ndate: 2024-{day}\n---\n## user\nThe deploy failed", folder="conversations/shop"
        )
    either.view = either.view._replace(as_of=dates.parse("2024-06-12"))
    assert either.names(asked)[0] == first


def test_a_time_alone_lists_what_was_written_then(either):
    either.fill(**{"2024-06-11": "Fixed the importer", "2024-02-01": "Planted tulips"})
    either.view = either.view._replace(as_of=dates.parse("2024-06-12"))
    assert either.names("what did we do yesterday?") == ["2024-06-11"]


def test_titles_aliases_tags_and_names_are_searched(either):
    fields = "title: Restores\naliases: [数据库备份]\ntags: ops\nowner: platform"
    either.put("Runbook", f"---\n{fields}\n---\nTake a snapshot")
    either.put("other", "Bananas are yellow")
    for asked in ("restores", "怎么备份数据库", "ops", "platform", "runbook"):
        assert [hit.text for hit in either.search(asked).hits] == ["Take a snapshot"], asked


def test_an_english_model_leaves_chinese_results_as_they_are(keyword, hybrid):
    def scores(notes):
        notes.fill(a="数据库每天凌晨备份", b="日本的大学很多，数据也多", c="不要在周五发布，先备份")
        return [(hit.path, hit.score) for hit in notes.search("数据库如何备份").hits]

    by_keyword = scores(keyword)
    assert by_keyword
    assert scores(hybrid) == by_keyword
    assert hybrid.index.coverage(hybrid.view) == 0
    hybrid.put("d", "English words " * 50)
    assert 0.8 < hybrid.index.coverage(hybrid.view) < 1
    assert keyword.index.coverage(keyword.view) is None


def test_each_lesson_of_a_file_is_a_hit_of_its_own(either):
    either.put("rules", lesson("Cache keys", "Prefix redis keys.") + lesson("Expiry", "Give redis a TTL."))
    hits = {hit.section: hit.text for hit in either.search("redis").hits}
    assert hits.keys() == {"Cache keys", "Expiry"}
    assert hits["Expiry"] == lesson("Expiry", "Give redis a TTL.").strip()


def test_a_long_note_is_one_hit_that_shows_its_best_section(either):
    chapters = [f"## Part {number}\n\nredis {'filler text ' * 60}\n\n" for number in range(12)]
    chapters[7] = "## Eviction\n\nredis eviction is allkeys-lru\n\n"
    either.fill(long="".join(chapters), short="redis runs on port 6379")
    hits = either.search("redis", "eviction").hits
    assert [(hit.section, hit.text) for hit in hits] == [
        ("Eviction", chapters[7].strip()),
        (None, "redis runs on port 6379"),
    ]


def test_a_conversation_shows_the_turn_that_matched_with_its_answer(either):
    chatter = "## user\nTell me a story.\n\n## assistant\n" + "Once upon a time. " * 50 + "\n\n"
    wanted = "## user\nWhich port does grafana use?\n\n## assistant\nIt uses 3000.\n\n"
    either.put("chat", chatter * 4 + wanted + chatter * 4, folder="conversations/shop")
    (hit,) = either.search("grafana port").hits
    assert wanted.strip() in hit.text
    assert len(hit.text) < 1600


def test_what_the_person_said_outranks_what_a_model_said(either):
    said = "I moved to Lisbon"
    other = "That is nice"
    either.put("person", f"## user\n{said}\n\n## assistant\n{other}", folder="conversations/shop")
    either.put("model", f"## user\n{other}\n\n## assistant\n## Aside\n{said}", folder="conversations/shop")
    assert either.names("lisbon") == ["person", "model"]


def test_the_explanation_adds_up_to_the_score(hybrid):
    hybrid.put("note", "Back up postgres nightly")
    assert hybrid.search("postgres").hits[0].explanation is None
    (hit,) = hybrid.search("postgres", "redis", explain=True).hits
    keywords, score, terms = hit.explanation.split("; ")
    assert keywords == "1 of 2 keywords"
    assert terms == "terms found: postgr"
    assert sum(float(part.split()[-1]) for part in score.split(" + ")) == pytest.approx(hit.score, abs=0.02)


def test_neighbours_are_the_closest_guidance(either, lessons):
    for number, text in enumerate(lessons):
        either.put(str(number), text)
    either.put("log", "Use yarn install, never pnpm.", folder="logs/shop")
    hits = [hit for hit, _ in either.index.neighbours(either.view, "Use yarn install, never pnpm.", 3)]
    assert len(hits) == 3
    assert hits[0].title == "Install with pnpm"
