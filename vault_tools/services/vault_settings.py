"""Changes one key of vault.yaml, and keeps its comments."""

import io

from vault_tools.core.session import Session
from vault_tools.vault import layout, paths
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.writer import Change


def put(session: Session, key: str, value: str | list[str]) -> None:
    from ruamel.yaml import YAML

    with session.writer.locked():
        session.vault.settings()
        base, yaml, stream = (
            revision_of(paths.read(session.vault.root, layout.SETTINGS)),
            YAML(),
            io.StringIO(),
        )
        yaml.default_flow_style, yaml.allow_duplicate_keys = None, True
        document = yaml.load(session.vault.settings_text()) or yaml.load("format: 1")
        document[next((typed for typed in document if str(typed).lower() == key), key)] = value
        yaml.dump(document, stream)
        change = Change(layout.SETTINGS, base, stream.getvalue().encode())
        shown = value if isinstance(value, str) else ", ".join(value) or "none"
        session.write([change], f"config: {key} is {shown}", [layout.SETTINGS])
