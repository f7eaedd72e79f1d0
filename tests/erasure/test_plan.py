import json
from pathlib import Path

from vault_tools.vault import pending_erasure


def test_a_plan_as_format_1_saved_it_is_resumed(memory, vault, home, traces):
    written = memory.remember("The zanzibarite contract.", title="Contract")
    sought = {"words": ["zanzibarite"], "period": None, "slug": None, "blanks": {}, "quotes": []}
    plan = {
        "sought": {**sought, "everywhere": False},
        "rewrite": [{written.path: {written.revision: "new"}}, {}, {written.commit: "(erased)\n"}],
        "blobs": {},
        "references": {},
        "notes": [],
        "paths": [written.path],
        "kept": [],
        "entries": [written.id],
        "chats": [],
        "sources": [],
        "items": 2,
        "ours": True,
        "id": "abcdefghjk",
    }
    lines = f"{json.dumps([plan['id'], plan['paths']])}\n{json.dumps(plan)}\n"
    Path(pending_erasure.plan_file(vault)).write_text(lines)
    assert memory.forget(verify=memory.forget(resume=plan["id"]).receipt).verified
    assert traces(home, "zanzibarite") == []
