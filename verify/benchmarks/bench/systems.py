"""The systems whose recall is compared. Each indexes a folder of Markdown and names its best files."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from vault_tools import Memory
from vault_tools.local import machine_settings
from vault_tools.models.embedder import silent
from vault_tools.models.store import ModelStore
from vault_tools.search import query, semantic
from vault_tools.search.index import SearchIndex
from vault_tools.search.vectors import Vectors
from vault_tools.search.whoosh_import import WhooshImport
from vault_tools.text import dates
from vault_tools.vault import app_dirs, layout
from vault_tools.vault.vault import Vault
from vault_tools.vault.visibility import View
from verify.benchmarks.bench.basic_memory import BasicMemory
from verify.benchmarks.bench.datasets import Question
from verify.benchmarks.bench.vaults import SLUG

with WhooshImport():
    from whoosh import analysis, fields, index, qparser

TOP = 5
NAMES = ("hybrid", "keywords", "vectors", "fts5", "whoosh", "ripgrep", "basic-memory")

# From a vault and questions to each question's best paths.
System = Callable[[Path, Sequence[Question]], Iterator[list[str]]]


def available(names: Sequence[str], rival: BasicMemory | None) -> dict[str, System]:
    """Return the named systems that can run here."""
    known: dict[str, System] = {
        "hybrid": hybrid,
        "keywords": keywords,
        "vectors": vectors,
        "fts5": fts5,
        "whoosh": stock_whoosh,
    }
    if shutil.which("rg"):
        known["ripgrep"] = ripgrep
    elif "ripgrep" in names:
        print("ripgrep is left out: `rg` is not on PATH.", file=sys.stderr)
    if rival:
        known["basic-memory"] = rival.answer
    return {name: known[name] for name in names if name in known}


def hybrid(root: Path, questions: Sequence[Question]) -> Iterator[list[str]]:
    """Search as `memory search` does."""
    memory = Memory(root, root.parent, SLUG)
    for question in questions:
        as_of = dates.iso(question.asked_at or time.time())
        found = memory.search(question.text, limit=TOP, kinds=list(layout.KINDS), as_of=as_of)
        yield [hit.path for hit in found.hits]


def keywords(root: Path, questions: Sequence[Question]) -> Iterator[list[str]]:
    """Search as `memory search` does with no model."""
    with patch.dict(os.environ, AGENT_MEMORY_MODEL="none"):
        yield from hybrid(root, questions)


def vectors(root: Path, questions: Sequence[Question]) -> Iterator[list[str]]:
    """Rank by meaning alone. The product has no such mode, so this sorts by that one signal."""
    embedder = ModelStore(app_dirs.models_folder()).embedder(machine_settings.load()["model"])
    if embedder is None:
        return
    view = View(SLUG, False, time.time())
    store = Vectors(embedder, silent)
    corpus = SearchIndex(root, Vault(root, "personal").cache, embedder).corpus(view, layout.KINDS)
    for question in questions:
        measured = semantic.measure(corpus, query.parse_text(question.text), store, view)
        closeness = corpus.max_per_entry(measured.passages)
        best = [entry for entry in (-closeness).argsort()[:TOP] if closeness[entry] > 0]
        yield [corpus.place(int(corpus.first_passage[entry])).path for entry in best]


def build_fts5(root: Path, file: str) -> sqlite3.Connection:
    """Index a vault's files in SQLite's FTS5, and return the open database."""
    database = sqlite3.connect(file)
    database.execute(
        "CREATE VIRTUAL TABLE notes USING fts5(path UNINDEXED, text, tokenize='porter unicode61')"
    )
    database.executemany("INSERT INTO notes VALUES (?, ?)", _files(root))
    database.commit()
    return database


def fts5(root: Path, questions: Sequence[Question]) -> Iterator[list[str]]:
    """Search SQLite's FTS5 for any of a question's words."""
    database = build_fts5(root, ":memory:")
    for question in questions:
        either = " OR ".join(f'"{word}"' for word in _words(question))
        rows = database.execute(
            "SELECT path FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?", (either, TOP)
        )
        yield [path for (path,) in rows]
    database.close()


def build_stock_whoosh(root: Path, folder: Path) -> "index.Index":
    """Index a vault's files with Whoosh's own stemming analyzer."""
    folder.mkdir()
    text = fields.TEXT(analyzer=analysis.StemmingAnalyzer(), phrase=False)
    built = index.create_in(str(folder), fields.Schema(path=fields.STORED(), text=text))
    with built.writer() as writer:
        for path, content in _files(root):
            writer.add_document(path=path, text=content)
    return built


def stock_whoosh(root: Path, questions: Sequence[Question]) -> Iterator[list[str]]:
    """Search Whoosh, as it comes, for any of a question's words."""
    built = build_stock_whoosh(root, root.parent / "whoosh")
    parser = qparser.QueryParser("text", built.schema, group=qparser.OrGroup)
    with built.searcher() as searcher:
        for question in questions:
            parsed = parser.parse(" ".join(_words(question)))
            yield [hit["path"] for hit in searcher.search(parsed, limit=TOP)]


def ripgrep(root: Path, questions: Sequence[Question]) -> Iterator[list[str]]:
    """Order files by how many of the question's words ripgrep finds in them, since it does not rank."""
    for question in questions:
        words = [word for word in _words(question) if word not in analysis.STOP_WORDS] or _words(question)
        command = ["rg", "-oiwF", "--null", *(f"-e{word}" for word in words), "."]
        done = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")
        lines = done.stdout.lower().splitlines()
        counts = Counter(line.partition("\0")[0] for line in sorted(set(lines)))
        yield [path for path, _ in counts.most_common(TOP)]


def _files(root: Path) -> Iterator[tuple[str, str]]:
    return ((str(file), file.read_text(encoding="utf-8")) for file in sorted(root.rglob("*.md")))


def _words(question: Question) -> list[str]:
    return re.findall(r"\w+", question.text.lower()) or ["_"]
