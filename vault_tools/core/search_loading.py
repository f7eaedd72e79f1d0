"""Loads the embedding model and the search index, or takes them from the resident process's cache."""

from contextvars import ContextVar
from typing import TYPE_CHECKING

from vault_tools.text.progress import Progress
from vault_tools.vault import app_dirs
from vault_tools.vault.vault import Vault

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder
    from vault_tools.search.index import SearchIndex
    from vault_tools.search.warm_cache import WarmCache

# Set inside the resident process, whose sessions share one loaded model and index.
WARM_CACHE: "ContextVar[WarmCache | None]" = ContextVar("warm_cache", default=None)


def load_embedder(model_name: str | None) -> "Embedder | None":
    """Return the named model, or None if there is none. Raises VaultError if it cannot be loaded."""
    from vault_tools.models.store import ModelStore

    if cache := WARM_CACHE.get():
        return cache.embedder(model_name)
    return ModelStore(app_dirs.models_folder()).embedder(model_name)


def open_index(vault: Vault, embedder: "Embedder | None", progress: Progress) -> "SearchIndex":
    """Return the vault's search index."""
    from vault_tools.search.index import SearchIndex

    if cache := WARM_CACHE.get():
        return cache.index(vault, embedder)
    return SearchIndex(vault.root, vault.cache, embedder, progress)
