"""Finds the guidance that is worth giving unasked for a prompt."""

from vault_tools.core.session import Session
from vault_tools.search import prompt_relevance
from vault_tools.search.results import Hit
from vault_tools.vault import layout, preference_override
from vault_tools.vault.visibility import View


def clearly_relevant(session: Session, view: View, prompt: str) -> list[Hit]:
    """Return the few entries that clearly bear on the prompt, best first. Most prompts have none."""
    query = prompt_relevance.nominating_query(prompt)
    if query is None:
        return []
    nearest = session.index.neighbours(view, query, prompt_relevance.NOMINEES)
    nominees = [hit for hit in nearest if not _is_overridden(session, view, hit.path)]
    return prompt_relevance.select(prompt, nominees, session.embedder)


def _is_overridden(session: Session, view: View, path: str) -> bool:
    """Return whether `path` is a global preference whose key the project also sets."""
    key = layout.preference_key(path)
    if key is None:
        return False
    from vault_tools.services.loading import load_visible

    others = [other for other in preference_override.paths_by_precedence(view.slug, key) if other != path]
    visible_others = [entry.path for entry in load_visible(session, view, others)]
    return path in preference_override.overridden([path, *visible_others])
