"""Commits this machine's record of when each entry was last used."""

from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.vault import layout, naming, paths, private_files
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.writer import Change


def record_use(session: Session) -> None:
    """Each machine has a file of its own, so that these records never conflict in a merge."""
    if not (days := usage.here(session.vault)):
        return
    with private_files.editing_json(session.vault.state / "machine.json") as machine:
        path = f"{usage.FOLDER}/{machine.setdefault('id', naming.new_id())}.md"
    cards = session.index.files(session.lenient_view(True, purpose="maintenance"), layout.GUIDANCE)
    with session.writer.locked():
        existing = paths.read(session.vault.root, path)
        earlier = usage.parse((existing or b"").decode(errors="replace"))
        weeks = {name: earlier[name] for card in cards if (name := card.id or card.path) in earlier}
        weeks |= {
            card.id or card.path: usage.week_end(days[card.path]) for card in cards if card.path in days
        }
        if weeks != earlier:
            change = Change(path, revision_of(existing), usage.render(weeks).encode())
            session.write([change], "curate: last-used dates", [usage.FOLDER])
