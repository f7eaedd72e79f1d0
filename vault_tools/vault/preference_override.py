"""The one rule between preferences: a project's overrides the global one of the same key."""

from collections.abc import Collection

from vault_tools.vault import layout


def paths_by_precedence(slug: str | None, key: str) -> list[str]:
    """Return the paths that could hold the preference `key` for a project, the one that wins first."""
    paths = [layout.preference_path(None, key)]
    if slug:
        paths.insert(0, layout.preference_path(slug, key))
    return paths


def overridden(paths: Collection[str]) -> set[str]:
    """Return the global preferences among `paths` whose key a project's preference among them also sets."""
    keys = {path: key for path in paths if (key := layout.preference_key(path))}
    set_by_project = {key for path, key in keys.items() if layout.slug_of(path)}
    return {path for path, key in keys.items() if key in set_by_project and not layout.slug_of(path)}
