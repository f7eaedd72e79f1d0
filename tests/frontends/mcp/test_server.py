import pytest
from mcp import MCPError, types

from vault_tools import Memory
from vault_tools.commands.table import COMMANDS
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.session import open_session
from vault_tools.frontends.mcp import resources, server

YES = types.ElicitResult(action="accept", content={"confirm": True})
REFUSALS = {
    "cancel": types.ElicitResult(action="cancel"),
    "decline": types.ElicitResult(action="decline"),
    "unticked": types.ElicitResult(action="accept", content={"confirm": False}),
}

both_protocols = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])


class Person:
    """Gives one answer to every question, and keeps the questions."""

    def __init__(self, answer):
        self.answer = answer
        self.asked = []

    def __call__(self, question):
        self.asked.append(question)
        return self.answer


@pytest.fixture
def client(connect, shop):
    """Connects to a new server. `person` answers each question's text; with none, the client cannot ask."""

    def run(person=None, scope=None, read_only=False, **options):
        async def answer(context, question):
            return person(question.message)

        session = open_session(
            COMMANDS["mcp"], scope or Scope(pwd=str(shop), slug="shop"), Caller("cli", "cli")
        )
        if person:
            options["elicitation_callback"] = answer
        return connect(server.build_server(session, read_only), **options)

    return run


@both_protocols
def test_the_person_sees_the_exact_text_before_guidance_changes(client, memory, lesson, vault, git, mode):
    person = Person(YES)
    codex = types.Implementation(name="codex-mcp-client", version="1")
    tools = client(person, mode=mode, client_info=codex)
    saved = tools.use("capture", **lesson)
    assert all(part in person.asked[0] for part in [*lesson.values(), "project shop"])
    assert "by MCP elicitation" in git(vault, "log", "-1")
    assert "source: codex\n" in memory.read(saved["path"]).files[0].text
    proposed = tools.use("propose", text="Deploys are on Tuesday.\x1b[2J")
    assert tools.use("review_accept", ids=proposed["id"])["status"] == "active"
    assert "Deploys are on Tuesday.\\u001b[2J" in person.asked[1]
    memory.set(saved["path"], base=saved["revision"], guidance="Run yarn.")
    assert tools.use("rollback", path=saved["path"], version="1")["revision"] == saved["revision"]
    assert len(person.asked) == 3
    assert lesson["guidance"] in person.asked[2]


@both_protocols
@pytest.mark.parametrize("refusal", ["cannot ask", *REFUSALS])
def test_without_a_yes_a_capture_waits_and_the_rest_do_nothing(client, memory, lesson, mode, refusal):
    memory.remember("Brief.", key="style")
    memory.remember("Long.", key="style")
    person = None if refusal == "cannot ask" else Person(REFUSALS[refusal])
    tools = client(person, mode=mode)
    captured = tools.use("capture", **lesson)
    assert captured["status"] == "candidate"
    assert memory.search("pnpm").hits == []
    head = memory.status().commit
    assert tools.use("review_accept", ids=[captured["id"]])["error"]["code"] == "needs_person"
    assert tools.use("rollback", path="style", version="1")["error"]["code"] == "needs_person"
    assert memory.status().commit == head


@both_protocols
def test_a_yes_does_not_cover_text_that_changed_meanwhile(client, memory, mode):
    proposed = memory.propose(text="Deploys are on Tuesday.")

    def person(text):
        if "Tuesday" not in text:
            return REFUSALS["cancel"]
        memory.review_edit(proposed.id, content="Deploys are on Friday.")
        return YES

    assert client(person, mode=mode).use("review_accept", ids=proposed.id)["ok"] is False
    assert memory.search("deploys").hits == []


@both_protocols
def test_a_batch_is_shown_in_full_before_it_is_accepted(client, memory, shop, mode):
    rules = ["Always run the linter before a commit.", "Never deploy on a Friday."]
    (shop / "AGENTS.md").write_text("".join(f"- {rule}\n" for rule in rules))
    batch = memory.import_(shop / "AGENTS.md").batch
    person = Person(YES)
    accepted = client(person, mode=mode).use("review_accept", batch=batch)
    assert len(accepted["outcomes"]) == 2
    assert all(rule in person.asked[0] for rule in rules)


@pytest.mark.parametrize("no_llm", [False, True])
def test_a_tool_uses_the_model_unless_the_server_has_no_llm(client, memory, shop, no_llm, monkeypatch):
    memory.remember("Deploys happen on Tuesday mornings.")
    # It is no model's address, so each attempt to use it leaves a warning and sends nothing.
    monkeypatch.setenv("AGENT_MEMORY_LLM", "nonsense")
    tools = client(Person(YES), Scope(pwd=str(shop), slug="shop", no_llm=no_llm))
    warnings = tools.use("remember", text="Deploys need a second reviewer.")["warnings"]
    assert ("language model" in str(warnings)) is not no_llm


def test_a_yes_satisfies_strict_review(client, memory, lesson, by_hand):
    memory.remember("A fact.")
    by_hand("vault.yaml", "format: 1\nreview: strict\n")
    assert client(Person(YES)).use("capture", **lesson)["status"] == "active"


def test_annotations_tell_reads_from_writes_and_read_only_drops_every_write(client, vault):
    hints = {tool.name: tool.annotations for tool in client().list_tools().tools}
    reads = {name for name, hint in hints.items() if hint.read_only_hint}
    assert reads >= {"search", "read", "context", "history", "diff", "status", "handoff_read", "log_search"}
    assert not reads & {"propose", "capture", "log_write", "handoff_write", "review_accept", "rollback"}
    assert hints["propose"].destructive_hint is False
    assert hints["handoff_write"].destructive_hint is True
    reader = client(read_only=True)
    assert {tool.name for tool in reader.list_tools().tools} == reads
    assert reader.call_tool("propose", {"text": "An idea."}).is_error
    assert not vault.exists()


def test_a_fixed_project_cannot_be_left(client, home):
    Memory(pwd=home / "blog", slug="blog").remember("A walrus.")
    tools = client()
    assert tools.use("search", query="walrus")["hits"] == []
    for escape in ({"all": True}, {"slug": "blog"}, {"pwd": str(home)}, {"workspace": "work"}):
        assert "takes no" in tools.use("search", query="walrus", **escape)["error"]["message"]
    for path in ("projects/blog/a-walrus.md", "../../shop/notes.md", str(home / "notes.md")):
        assert tools.use("read", path=path)["ok"] is False
        with pytest.raises(MCPError):
            tools.read_resource(f"memory:///{path}")
    assert "command" in tools.use("propose", text="An idea.", check=" CMD : make")["error"]["message"]


def test_with_no_fixed_project_a_slug_names_it(client, memory, lesson, shop, home):
    memory.capture(**lesson, check="file:package.json")
    tools = client(scope=Scope())
    assert tools.use("search", query="pnpm")["hits"] == []
    assert tools.use("search", query="pnpm", slug="shop")["hits"][0]["check"] == "holds"
    assert "shop" in tools.use("handoff_write", content="Next: the index.")["error"]["hint"]
    assert tools.use("handoff_write", content="Next: the index.", slug="thesis")["ok"]
    assert "the index" in tools.use("handoff_read", slug="thesis")["files"][0]["text"]


def test_the_workspace_is_the_one_it_started_in(client, home):
    Memory().workspace_add("work", under=home / "work")
    tools = client(scope=Scope(pwd=str(home / "work" / "api")))
    assert tools.use("propose", text="An idea.", slug="api")["workspace"] == "work"
    assert tools.use("status")["workspace"] == "work"


def test_entries_in_view_are_resources(client, memory, by_hand, monkeypatch):
    monkeypatch.setattr(resources, "PAGE_SIZE", 2)
    paths = [by_hand(f"global/{name}.md", f"About {name}.\n") for name in ("a b", "c#", "笔记")]
    by_hand("global/hidden.md", "---\nconfidentiality: restricted\n---\nHidden.\n")
    memory.propose(text="An idea.")
    tools = client()
    first = tools.list_resources()
    listed = first.resources + tools.list_resources(cursor=first.next_cursor).resources
    assert [resource.name for resource in listed] == paths
    texts = [tools.read_resource(resource.uri).contents[0].text for resource in listed]
    assert texts == ["About a b.\n", "About c#.\n", "About 笔记.\n"]


def test_a_fixed_project_with_no_folder_lists_its_resources(client, home):
    ours = Memory(pwd=home, slug="thesis").remember("A walrus.")
    Memory(pwd=home / "blog", slug="blog").remember("An otter.")
    Memory(pwd=home, slug="thesis").project_unbind()
    tools = client(scope=Scope(slug="thesis"))
    assert [resource.name for resource in tools.list_resources().resources] == [ours.path]
    assert tools.call_tool("index", {}).is_error


def test_forgetting_takes_a_yes_that_the_model_cannot_give(client, memory, vault):
    file = vault / memory.remember("The walrus contract is signed.").path
    person = Person(YES)
    assert "takes no" in client().use("forget", request="walrus", yes=True)["error"]["message"]
    assert client().use("forget", request="walrus")["error"]["code"] == "needs_person"
    assert file.exists()
    erased = client(person).use("forget", request="walrus")
    assert erased["done"] is True
    assert not file.exists()
    assert file.name in person.asked[0]


def test_a_tool_is_told_of_its_own_arguments_and_not_of_flags(client, memory):
    for animal in ("A walrus swims.", "A walrus --limit dives."):
        memory.remember(animal)
    tools = client()
    assert "`as_of`: '--limit' is" in tools.use("search", query="x", as_of="--limit")["error"]["message"]
    assert "--" not in str(tools.use("propose", text="AKIAIOSFODNN7QWERTYU")["error"])
    limited = tools.call_tool("search", {"query": "walrus", "limit": 1})
    assert "raise `limit` or `budget`" in limited.content[0].text
    assert "A walrus --limit dives." in tools.call_tool("search", {"query": "dives"}).content[0].text


def test_a_fixed_project_cannot_erase_another(client, memory, home):
    theirs = Memory(pwd=home, slug="blog").remember("A walrus.")
    for path in (theirs.path, [f"./{theirs.path}"]):
        assert client(Person(YES)).use("forget", path=path)["error"]["code"] == "not_found"


def test_the_person_is_shown_the_preference_that_would_be_replaced(client, memory):
    memory.remember("Brief.", key="style")
    person = Person(YES)
    client(person).use("remember", text="Long.", key="style")
    assert "the place of: Brief." in person.asked[0]


def test_the_person_sees_triggers_in_plain_words(client, lesson):
    person = Person(YES)
    tools = client(person)
    path = tools.use("capture", **lesson, when=["run:npm ci"])["path"]
    assert tools.use("triggers", **{"try": "run:npm ci"})["files"][0]["path"] == path
    tools.use("propose", target=path, when="error:ENOSPC")
    tools.use("review_accept", batch="aim")
    assert "Holds a command that runs `npm` with `ci`." in person.asked[0]
    assert "Tells when a command's output has `ENOSPC`.\n\nIt drops `run:npm ci`." in person.asked[1]


@pytest.mark.parametrize("slug", ["shop", None])
def test_a_teams_lesson_is_given_only_while_the_repository_is_trusted(client, team_lesson, shop, slug):
    tools = client(scope=Scope(pwd=str(shop), slug=slug))
    calls = [("search", {"query": "pnpm"}), ("read", {}), ("read", {"path": team_lesson}), ("context", {})]

    def replies():
        return [tools.call_tool(name, arguments).model_dump_json() for name, arguments in calls]

    def assert_withheld():
        assert not any("narwhal" in reply for reply in replies())
        assert tools.list_resources().resources == []
        with pytest.raises(MCPError):
            tools.read_resource(f"memory:///{team_lesson}")

    assert_withheld()
    Memory(pwd=shop).team_trust()
    for reply in replies():
        assert "Ask the narwhal." in reply
        assert "the team's" in reply.lower()
    [resource] = tools.list_resources().resources
    assert "Ask the narwhal." in tools.read_resource(resource.uri).contents[0].text
    Memory(pwd=shop).team_untrust()
    assert_withheld()


def test_an_edit_of_a_teams_lesson_needs_a_yes_to_its_exact_text(client, team_lesson, memory, shop):
    def edit_and_agree(question):
        assert "Ask the otter." in question
        (shop / team_lesson).write_text("Ask the walrus.\n")
        return YES

    memory.team_trust()
    (shop / team_lesson).write_text("Ask the otter.\n")
    assert client().use("review_accept", ids=team_lesson)["error"]["code"] == "needs_person"
    assert client(edit_and_agree, mode="legacy").use("review_accept", ids=team_lesson)["ok"] is False
    assert "Ask the narwhal." in memory.read(team_lesson).files[0].text
    assert client(Person(YES)).use("review_accept", ids=team_lesson)["status"] == "active"
    assert memory.read(team_lesson).files[0].text == "Ask the walrus.\n"
