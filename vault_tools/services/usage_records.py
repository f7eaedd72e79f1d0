"""Commits this machine's record of when each entry was last used."""

from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.local import stores
from vault_tools.services import trigger_counts
from vault_tools.text import dates
from vault_tools.vault import layout, naming, paths, private_files
from vault_tools.vault.change import Change
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.vault import Vault


def last_days(vault: Vault) -> dict[str, str]:
    """Return the last day on which this machine used each path. A lesson that fired was used."""
    uses = list(usage.last_days(vault).items())
    uses += [(event.path, dates.day(event.time)) for event in trigger_counts.load(vault)]
    # Of the days for one path, the latest sorts last and so stays.
    return dict(sorted(uses))


def record_use(session: Session) -> None:
    """Commit the week in which this machine last used each entry, if that has changed."""
    days = last_days(session.vault)
    if not days:
        return
    path = _record_path(session)
    files = session.index.files(session.lenient_view(everywhere=True, purpose="maintenance"), layout.GUIDANCE)
    with session.writer.locked():
        existing = paths.read(session.vault.root, path)
        recorded = usage.parse((existing or b"").decode(errors="replace"))
        # An entry is recorded under its id, which survives a move. One that is gone is dropped.
        names = {file.path: file.id or file.path for file in files}
        weeks = {name: recorded[name] for name in names.values() if name in recorded}
        for used_path, name in names.items():
            if used_path in days:
                weeks[name] = usage.week_end(days[used_path])
        if weeks != recorded:
            change = Change(path, revision_of(existing), usage.render(weeks).encode())
            session.write([change], "curate: last-used dates", [usage.FOLDER])


def _record_path(session: Session) -> str:
    """Return the path of this machine's record. Each has its own, so that they never conflict in a merge."""
    with private_files.editing_json(stores.MACHINE_ID.path(session.vault)) as machine:
        machine_id = machine.setdefault("id", naming.new_id())
    return f"{usage.FOLDER}/{machine_id}.md"
