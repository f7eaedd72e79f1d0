import json
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from vault_tools.errors import VaultError
from vault_tools.frontends.hooks import running
from vault_tools.models.endpoint import KEY_VARIABLE, EndpointEmbedder
from vault_tools.models.static import StaticEmbedder
from vault_tools.search.index import SearchIndex
from vault_tools.vault.visibility import View

VIEW = View("shop", False, time.time())


@pytest.fixture
def server(model):
    """Serves the real model's vectors, all pushed one way as those of many hosted models are."""
    embedder = StaticEmbedder(model)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            served.seen.append((self.path, self.headers["Authorization"], request))
            rows = np.pad(embedder.embed(request["input"]), ((0, 0), (0, 1)), constant_values=1.5)
            data = [{"index": i, "embedding": row.tolist()} for i, row in enumerate(rows)]
            refusal = served.answer or served.refuse(request["input"])
            status, body = refusal or (200, json.dumps({"data": data[::-1]}))
            if not refusal:
                served.embedded += request["input"]
            self.send_response(status)
            self.send_header("Retry-After", served.retry_after)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.seen = []
        served.answer = None
        served.name = f"http://127.0.0.1:{served.server_port}/v1#small"
        served.refuse = lambda texts: None
        served.retry_after = "0"
        served.embedded = []
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


@pytest.fixture
def search(vault, tmp_path, by_hand):
    by_hand("global/money.md", "Represent money as integer cents, never floats.")
    by_hand("global/deploy.md", "Do not deploy on Friday.")

    def run(embedder, asked):
        return SearchIndex(vault, tmp_path / "index", embedder).search(VIEW, [asked], kinds=["note"], limit=5)

    return run


def test_an_endpoint_finds_by_meaning_and_finds_nothing_on_an_absent_topic(server, search, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "key")
    embedder = EndpointEmbedder(server.name)
    assert [hit.path for hit in search(embedder, "currency decimal precision").hits] == ["global/money.md"]
    assert search(embedder, "volcano eruption").hits == []
    assert {(path, key, body["model"]) for path, key, body in server.seen} == {
        ("/v1/embeddings", "Bearer key", "small")
    }


def test_changing_the_model_makes_new_vectors_once(server, search, model):
    before = search(StaticEmbedder(model), "currency")
    for _ in range(2):
        assert search(EndpointEmbedder(server.name), "currency").mode == "hybrid"
    assert str(server.seen).count("integer cents") == 1
    assert search(StaticEmbedder(model), "currency") == before


def test_confidential_text_never_goes_to_an_endpoint_elsewhere(server, search, by_hand, vault, tmp_path):
    by_hand("global/internal.md", "---\nconfidentiality: internal\n---\nZanzibar merger")
    by_hand("global/restricted.md", "---\nconfidentiality: restricted\n---\nQuokka")
    by_hand("global/expired.md", "---\nvalid_until: 2001-01-01\n---\nTimbuktu")
    embedder = EndpointEmbedder(server.name)
    embedder.remote = True
    assert [hit.path for hit in search(embedder, "merger").hits] == ["global/internal.md"]
    index = SearchIndex(vault, tmp_path / "index", embedder)
    index.rebuild(VIEW._replace(purpose="maintenance"))
    assert index.neighbours(VIEW, "Zanzibar", 1)
    sent = str(server.seen)
    assert "Friday" in sent
    assert [word for word in ("Zanzibar", "Quokka", "Timbuktu") if word in sent] == []


@pytest.mark.parametrize(
    "answer", [(401, "{}"), (200, "<html>"), (200, "[]"), (200, '{"data": []}'), (200, '{"data": [1]}')]
)
def test_a_failing_endpoint_leaves_search_on_keywords(server, search, answer):
    server.answer = answer
    found = search(EndpointEmbedder(server.name), "friday")
    assert found.mode == "keyword"
    assert len(found.hits) == 1
    assert "endpoint" in found.warning


@pytest.mark.parametrize(
    ("host", "remote"),
    [
        ("localhost:1", False),
        ("127.0.0.1", False),
        ("[::1]:1", False),
        ("localhost.example.com", True),
        ("192.0.2.1", True),
    ],
)
def test_only_loopback_counts_as_this_machine(host, remote):
    assert EndpointEmbedder(f"http://{host}/v1#m").remote is remote


@pytest.mark.parametrize(
    "name", ["http://example.com/v1", "http://#m", "http://[#m", "http://a:b@example.com#m"]
)
def test_a_malformed_endpoint_is_refused(name):
    with pytest.raises(VaultError, match="https://host/v1#model"):
        EndpointEmbedder(name)


def test_a_refusal_gives_the_servers_reason_without_the_key(server, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "hunter2")
    server.answer = (401, "The key hunter2 has expired")
    with pytest.raises(VaultError, match="has expired") as refused:
        EndpointEmbedder(server.name).embed(["text"])
    assert "hunter2" not in str(refused.value)


@pytest.fixture
def pauses(monkeypatch):
    """The waits that were asked for. None is taken."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.mark.parametrize(("most", "status"), [(32, 413), (32, 422), (10, 400), (1, 400)])
def test_batches_shrink_until_the_server_takes_them(server, most, status):
    texts = [f"note {number}" for number in range(70)]
    expected = EndpointEmbedder(server.name).embed(texts)
    server.embedded.clear()
    server.refuse = lambda batch: (status, "Too many inputs") if len(batch) > most else None
    assert EndpointEmbedder(server.name).embed(texts) == pytest.approx(expected, abs=1e-5)
    assert server.embedded == texts


@pytest.mark.parametrize("as_date", [False, True])
def test_a_rate_limit_is_waited_out(server, pauses, as_date):
    server.retry_after = formatdate(time.time() + 40, usegmt=True) if as_date else "40"
    server.refuse = lambda batch: None if pauses else (429, "Slow down")
    assert len(EndpointEmbedder(server.name).embed(["text"])) == 1
    assert pauses == [pytest.approx(40, abs=10)]


@pytest.mark.parametrize(("retry_after", "waits"), [("3600", 0), ("0", 4), ("soon", 4), ("nan", 4)])
def test_a_rate_limit_that_lasts_is_reported_in_the_servers_words(server, pauses, retry_after, waits):
    server.retry_after = retry_after
    server.answer = (429, "3 requests a minute")
    with pytest.raises(VaultError, match="3 requests a minute") as refused:
        EndpointEmbedder(server.name).embed(["text"])
    assert KEY_VARIABLE not in refused.value.hint
    assert len(pauses) == waits


def test_a_hook_does_not_wait_past_its_deadline(server, memory, lesson, shop, pauses, monkeypatch):
    memory.capture(**lesson, global_=True)
    monkeypatch.setenv("AGENT_MEMORY_MODEL", server.name)
    server.retry_after = "5"
    server.answer = (429, "Slow down")
    payload = {"cwd": str(shop), "session_id": "one", "prompt": "add the lodash package with npm"}
    assert lesson["guidance"] in running.answer("prompt", json.dumps(payload).encode(), {})
    assert server.seen
    assert pauses == []


def test_what_was_embedded_before_a_refusal_is_not_sent_again(server, search, by_hand):
    assert search(EndpointEmbedder(server.name), "friday").mode == "hybrid"
    for number in range(30):
        by_hand(f"global/walrus-{number}.md", f"Walrus number {number}.")

    def walruses():
        return [text for text in server.embedded if "Walrus" in text]

    def refuse(batch):
        if len(batch) > 10:
            return 400, "Too many inputs"
        return (429, "Over quota") if walruses() else None

    server.refuse = refuse
    server.retry_after = "3600"
    assert "Over quota" in search(EndpointEmbedder(server.name), "friday").warning
    assert 0 < len(walruses()) < 30
    server.refuse = lambda batch: None
    assert search(EndpointEmbedder(server.name), "friday").mode == "hybrid"
    assert len(walruses()) == 30
