import time
from pathlib import PurePosixPath

import pytest

from vault_tools.models.static import StaticEmbedder
from vault_tools.search.index import SearchIndex
from vault_tools.vault import layout
from vault_tools.vault.visibility import View


class Notes:
    """A vault of plain files and its index. Each search opens the index anew, as each command does."""

    def __init__(self, folder, embedder=None):
        self.root = folder / "vault"
        self.cache = folder / "cache"
        self.embedder = embedder
        self.view = View("shop", False, time.time())

    def put(self, name, content, folder="projects/shop"):
        file = self.root / folder / f"{name}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def fill(self, **notes):
        for name, content in notes.items():
            self.put(name, content)

    @property
    def index(self):
        return SearchIndex(self.root, self.cache, self.embedder)

    def search(self, *terms, kinds=layout.KINDS, limit=10, **options):
        return self.index.search(self.view, terms, kinds=kinds, limit=limit, **options)

    def names(self, *terms, **options):
        """Return the name of each hit's file, best first."""
        return [PurePosixPath(hit.path).stem for hit in self.search(*terms, **options).hits]

    def index_files(self):
        return sorted(file for file in self.cache.rglob("*") if file.is_file())

    def index_holds(self, word):
        return any(word.encode() in file.read_bytes() for file in self.index_files())


@pytest.fixture(scope="session")
def embedder(model):
    return StaticEmbedder(model)


@pytest.fixture
def keyword(tmp_path):
    """On keywords alone."""
    return Notes(tmp_path)


@pytest.fixture
def hybrid(tmp_path, embedder):
    return Notes(tmp_path / "hybrid", embedder)


@pytest.fixture(params=["keyword", "hybrid"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def record_calls(monkeypatch):
    """Wraps a function or method, and returns the list that gains the arguments of each call to it."""

    def wrap(owner, name):
        calls = []
        real = getattr(owner, name)

        def recording(*arguments):
            calls.append(arguments)
            return real(*arguments)

        monkeypatch.setattr(owner, name, recording)
        return calls

    return wrap
