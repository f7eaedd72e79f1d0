"""The same calls through every frontend give the same results and leave the same vault."""

import dataclasses
import json
import re
import shutil

from mcp import types

from vault_tools import VaultError
from vault_tools.commands.table import COMMANDS, TASKS
from vault_tools.core import requests
from vault_tools.frontends import json_output
from vault_tools.frontends.api import method_name
from vault_tools.local import resident_socket
from vault_tools.vault import app_dirs

# What differs between any two runs: random ids, the clock, and the hashes of files that hold them.
VARYING = {
    r"\b[0-9a-f]{40}\b": "HASH",
    r"\d{4}-\d\d-\d\dT[\d:]+Z": "TIME",
    r"\d{4}-\d\d-\d\d": "DAY",
    r"candidate_digest: \w+": "DIGEST",
    r"source: [\w-]+|\"source\": \"[\w-]+\"": "SOURCE",
    r"\"age\": \"[^\"]*\"": "AGE",
}


def scenario(call, lesson, by_hand):
    saved = call("capture", **lesson, check="file:package.json#pnpm@", tags=["build", "js"])
    call("capture", **lesson)
    proposed = call("propose", text="数据库每天凌晨备份", title="Backups", **{"global": True})
    assert call("search", query=["备份"])["hits"] == []
    call("inbox")
    assert call("review accept", ids=[proposed["id"]])["status"] == "active"
    assert len(call("search", query=["备份", "pnpm"])["hits"]) == 2
    style = call("remember", text="Answer briefly.", key="output:style")
    stored = call("read", path=style["path"])["files"][0]["text"]
    by_hand(style["path"], stored.replace("briefly", "at length"))
    call("history", path=style["path"])
    assert "+Answer at length." in call("diff", path=style["path"], a="1")["diff"]
    call("rollback", path=style["path"], version="1")
    assert "briefly" in call("read", path="output:style")["files"][0]["text"]
    call("log write", title="Use Postgres", what="Postgres.", why="Joins.", instead_of="MongoDB.")
    assert call("log search", query=["mongodb"])["hits"]
    first = call("handoff write", content="# Half done\nThe tests are next.\n", base="new")
    assert call("handoff write", content="Too late.", base="new")["revision"] == first["revision"]
    call("handoff write", content="# Nearly done\n", base=first["revision"])
    call("handoff read")
    by_hand("global/walrus.md", "A walrus was here.\n")
    assert call("search", query=["walrus"])["hits"][0]["path"] == "global/walrus.md"
    assert "pnpm install" in call("context", query=["install"])["text"]
    assert call("read", path="../secret.md")["ok"] is False
    assert call("read", path=saved["path"])["files"][0]["check"] == "holds"
    call("status")


def test_every_frontend_gives_equal_results_and_equal_vaults(
    cli, task, memory, shop, vault, git, lesson, by_hand, connect, over_http, start, monkeypatch
):
    def by_cli(name, values):
        words = name.split()
        for parameter in requests.parameters(COMMANDS[name].request_type()):
            value = values.get(parameter.key)
            if value is True:
                words.append(parameter.flags[0])
            else:
                prefix = "" if parameter.positional else f"{parameter.flags[0]}="
                words += [prefix + item for item in requests.texts(value)]
        return cli(*words, "--json").json

    def by_api(name, values):
        keywords = {method_name(key): value for key, value in values.items()}
        try:
            return {"ok": True, **dataclasses.asdict(getattr(memory, method_name(name))(**keywords))}
        except VaultError as error:
            return json_output.error_fields(error)

    def by_task(name, values):
        kind = next(kind for kind, row in TASKS.items() if row.name == name)
        answer = task(kind, values, pwd=str(shop), slug="shop").json
        return {"ok": True, **answer["output"]} if answer["ok"] else answer

    def by_mcp(target, mode):
        async def yes(context, question):
            return types.ElicitResult(action="accept", content={"confirm": True})

        client = connect(target, mode=mode, elicitation_callback=yes)
        return lambda name, values: client.use(name.replace(" ", "_"), **values)

    def by_socket():
        start("serve")
        monkeypatch.setenv("AGENT_MEMORY_REQUIRE_SERVER", "1")
        return by_cli

    call_counts = []

    def outcome(frontend):
        results = []

        def call(name, **values):
            results.append(frontend(name, values))
            return results[-1]

        scenario(call, lesson, by_hand)
        files = {
            path: (vault / path).read_text(encoding="utf-8")
            for path in git(vault, "ls-files", "-co").splitlines()
        }
        history = git(vault, "log", "--format=%s", "--name-status")
        text = json.dumps([results, files, history], indent=1, sort_keys=True, ensure_ascii=False)
        for its_id in set(re.findall(r'(?:\\nid: |"id": ")(\w+)', text)):
            text = text.replace(its_id, "ID")
        # A hint spells an argument as its caller would.
        text = text.replace("`--base ", "`base: ")
        for pattern, name in VARYING.items():
            text = re.sub(pattern, name, text)
        for folder in (vault, app_dirs.cache_home(), app_dirs.state_home() / "vaults"):
            shutil.rmtree(folder)
        call_counts.append(len(results))
        return text.splitlines()

    scope = ["--pwd", shop, "--slug", "shop"]
    expected = outcome(by_cli)
    assert outcome(by_api) == expected
    assert outcome(by_task) == expected
    assert outcome(by_mcp(scope, "auto")) == expected
    assert outcome(by_mcp(over_http(*scope), "legacy")) == expected
    assert outcome(by_socket()) == expected
    assert json.loads(resident_socket.tell("status"))["requests"] == call_counts[-1]
