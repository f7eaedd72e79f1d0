"""Changes one key of vault.yaml, and keeps its comments."""

import io

from vault_tools.core.session import Session
from vault_tools.vault import layout, paths
from vault_tools.vault.change import Change
from vault_tools.vault.revisions import revision_of


def put(session: Session, key: str, value: str | list[str]) -> None:
    """Set `key` in vault.yaml, and commit that."""
    with session.writer.locked():
        # This raises for a file that needs mending, which must not be rewritten.
        session.vault.settings()
        base = revision_of(paths.read(session.vault.root, layout.SETTINGS))
        text = _set_key(session.vault.settings_text(), key, value)
        change = Change(layout.SETTINGS, base, text.encode())
        session.write([change], f"config: {key} is {_describe(value)}", [layout.SETTINGS])


def _set_key(text: str, key: str, value: str | list[str]) -> str:
    """Return YAML with `key` set, under the spelling that the person gave it if it is there."""
    from ruamel.yaml import YAML

    yaml = YAML()
    # A list of plain words stays on one line.
    yaml.default_flow_style = None
    yaml.allow_duplicate_keys = True
    settings = yaml.load(text) or yaml.load("format: 1")
    spelling = next((typed for typed in settings if str(typed).lower() == key), key)
    settings[spelling] = value
    stream = io.StringIO()
    yaml.dump(settings, stream)
    return stream.getvalue()


def _describe(value: str | list[str]) -> str:
    if isinstance(value, str):
        return value
    return ", ".join(value) or "none"
