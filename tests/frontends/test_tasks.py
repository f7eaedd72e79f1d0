import json

import jsonschema
import pytest

from vault_tools import Memory

CREATE = {
    "type": "principle",
    "title": "Small diffs",
    "scope": "global",
    "workspace": "personal",
    "confidentiality": "personal",
    "source": "manual:user_confirmed",
    "confidence": "confirmed",
    "content": "Keep each change small.",
}


def test_an_entry_is_found_only_after_its_review(task):
    def hits():
        return task("memory.search", {"query": "small diffs", "workspace": "personal"}).json["output"]["hits"]

    created = task("memory.create", CREATE).json["output"]
    assert created["requires_review"] is True
    assert hits() == []
    assert task("memory.create", CREATE).json["output"]["candidate_id"] == created["candidate_id"]
    decision = {"action": "accept", "candidate_id": created["candidate_id"]}
    assert task("memory.review", decision, workspace="personal").json["output"]["status"] == "active"
    [hit] = hits()
    assert hit["path"] == "global/small-diffs.md"
    assert hit["kind"] == "fact"
    assert [file.path for file in Memory().index(tags="principle").files] == [hit["path"]]
    again = task("memory.create", CREATE).json["output"]
    assert again["status"] == "duplicate"
    assert again["candidate_id"] is None
    assert again["requires_review"] is False


@pytest.mark.parametrize("kind", ["lesson", "preference", "procedure", "note"])
def test_a_type_that_is_a_kind_is_kept(task, memory, shop, kind):
    created = task("memory.create", {"type": kind, "content": "Tag, then push."}, pwd=str(shop), slug="shop")
    path = memory.review_accept(created.json["output"]["candidate_id"]).path
    assert path == "projects/shop/tag-then-push.md"
    assert memory.read(path).files[0].kind == kind


@pytest.mark.parametrize(("action", "status"), [("reject", "rejected"), ("supersede", "active")])
def test_review_rejects_or_supersedes(task, vault, git, action, status):
    old = Memory().remember("Any size of change will do.", global_=True).path
    decision = {"action": action, "candidate_id": task("memory.create", CREATE).json["output"]["id"]}
    if action == "supersede":
        decision["target"] = old
    decided = task("memory.review", decision)
    assert decided.json["output"]["status"] == status
    assert git(vault, "log", "-1", "--format=%s").startswith(f"{action}:")


def test_a_task_cannot_accept_under_strict_review(task, by_hand):
    created = task("memory.create", CREATE).json["output"]
    by_hand("vault.yaml", "format: 1\nreview: strict\n")
    refused = task("memory.review", {"action": "accept", "candidate_id": created["candidate_id"]})
    assert refused.code == 1
    assert refused.json["error"]["code"] == "needs_person"


def test_the_answer_is_one_canonical_line_that_fits_its_schema(cli, home):
    sent = {"type": "memory.create", "input": CREATE | {"title": "小\n改动"}}
    (home / "task.json").write_text(json.dumps(sent), encoding="utf-8-sig")
    ran = cli("task", "--task-file", home / "task.json", scoped=False)
    assert ran.out == json.dumps(ran.json, sort_keys=True, separators=(",", ":"), ensure_ascii=False) + "\n"
    schemas = cli("task", "--schema", scoped=False).json["output"]
    jsonschema.validate(sent, schemas["memory.create"]["task"])
    jsonschema.validate(ran.json["output"], schemas["memory.create"]["output"])
    assert not jsonschema.Draft202012Validator(schemas["memory.search"]["task"]).is_valid(sent)
    assert schemas.keys() >= {
        "context.build",
        "handoff.write",
        "handoff.update",
        "import.file",
        "import.chatgpt",
    }
    assert not schemas.keys() & {"memory.edit", "memory.run-checks", "memory.install", "memory.task"}


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("", 2, "not JSON"),
        ("[" * 100_000, 2, "not JSON"),
        ("[]", 2, "not a JSON object"),
        ('{"type": ["x"]}', 2, '"type"'),
        ('{"type": "memory.serch"}', 2, "memory.search"),
        ('{"type": "memory.edit", "input": {"path": "README.md"}}', 2, "no task type"),
        ('{"type": "memory.search", "inptu": {}}', 2, "inptu"),
        ('{"type": "memory.search", "input": []}', 2, "object"),
        ('{"type": "memory.search", "input": {"query": "x", "limit": "5"}}', 2, "limit must be"),
        ('{"type": "memory.search", "input": {"query": "x", "colour": 1}}', 2, "colour"),
        ('{"type": "memory.search", "slug": 5, "input": {"query": "x"}}', 2, "slug"),
        ('{"type": "memory.search", "workspace": "a", "input": {"workspace": "b"}}', 2, "different"),
        ('{"type": "memory.search", "workspace": "work", "input": {"query": "x"}}', 1, "no workspace"),
        ('{"type": "handoff.write", "input": {"content": "x"}}', 2, "pwd and slug"),
        (json.dumps({"type": "memory.create", "input": {"content": "x" * 200_000}}), 1, "limit"),
    ],
    ids=range(15),
)
def test_a_bad_task_gets_a_json_error_and_writes_nothing(cli, vault, text, code, said):
    ran = cli("task", "--task-json", text, scoped=False)
    assert ran.code == code
    assert ran.json["ok"] is False
    assert not vault.exists()
    assert said in ran.json["error"]["message"] + ran.json["error"]["hint"]
