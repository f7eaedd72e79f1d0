import json

import pytest

from verify.benchmarks.bench import datasets
from verify.benchmarks.bench.command import main
from verify.benchmarks.bench.recall import Rate

CHATS = [
    [{"role": "user", "content": "My violin is from Cremona"}],
    [{"role": "user", "content": "I like tea"}],
]


@pytest.fixture
def originals(tmp_path):
    question = {
        "question_id": "1",
        "question": "Where is my violin from?",
        "question_date": "2023/05/30 (Tue) 23:40",
        "haystack_session_ids": ["answer_1", "other"],
        "haystack_dates": ["2023/05/20 (Sat) 02:21"] * 2,
        "haystack_sessions": CHATS,
        "answer_session_ids": ["answer_1"],
    }
    unanswerable = question | {"question_id": "2_abs"}
    (tmp_path / "longmemeval_s.json").write_text(json.dumps([question, unanswerable]))
    conversation = {
        "session_1": [{"speaker": "Ann", "text": "Look!", "blip_caption": "a violin"}],
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_2": [{"speaker": "Bo", "text": "I like tea"}],
        "session_2_date_time": "1:14 pm on 25 May, 2023",
    }
    asked = [("violin", ["D1:1"], 1), ("violin", ["D2:1"], 4), ("tea", ["D2:1"], 5), ("tea", [], 3)]
    qa = [dict(zip(("question", "evidence", "category"), row, strict=True)) for row in asked]
    (tmp_path / "locomo10.json").write_text(json.dumps([{"conversation": conversation, "qa": qa}]))
    return tmp_path


def test_recall_is_measured_on_the_original_files(originals, model, capsys):
    chosen = ["--sets", "longmemeval_s", "locomo10", "--systems", "hybrid", "vectors", "fts5", "whoosh"]
    chart = originals / "chart.svg"
    arguments = ["--data", str(originals), "--model", str(model), "--only", "recall", "--chart", str(chart)]
    assert main([*arguments, *chosen]) == 0
    rows = capsys.readouterr().out.splitlines()[-2:]
    assert rows == [
        "| longmemeval_s | 1 |" + " 100.0 (21-100) |" * 4,
        "| locomo10 | 2 |" + " 50.0 (9-91) |" * 4,
    ]
    assert chart.read_text().count(">50.0<") == 4


def test_file_names_do_not_give_the_answer_away(originals):
    assert [item.id for item in datasets.load(originals / "longmemeval_s.json")[0].items] == ["0000", "0001"]


def test_a_folder_without_sets_is_a_usage_error(tmp_path, capsys):
    assert main(["--data", str(tmp_path)]) == 2
    assert "holds no set" in capsys.readouterr().err


def test_the_interval_is_wilsons():
    assert Rate(81, 263).interval == pytest.approx((25.53, 36.62), abs=0.01)
