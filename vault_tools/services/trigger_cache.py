"""Makes the tool hooks' cache from the vault. It parses only the files that have changed."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from vault_tools.core.session import Session, open_session
from vault_tools.errors import VaultError
from vault_tools.local import machine_settings, stores
from vault_tools.services import context_text, reminding
from vault_tools.services.loading import load_visible
from vault_tools.text.checksums import checksum
from vault_tools.triggers import cache, firing
from vault_tools.triggers.cache import Target, TriggerCache
from vault_tools.triggers.compiling import compile_triggers
from vault_tools.triggers.lessons import Lesson, Part
from vault_tools.vault import identity, layout, pending_erasure, preference_override, remote_records, scan
from vault_tools.vault.folders import common_git_folder_of
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section

# Parsing stops here, well inside a hook's deadline. The next call goes on with the other files.
PARSING_SECONDS = 1.5


def refresh(session: Session) -> TriggerCache:
    """Return the current triggers of the session's checkout, and save them for the next hook if it can."""
    assert session.checkout
    assert session.scope.pwd
    # With the vault's place in the name, a pointer that was made before a move leads to a stale file.
    name = checksum(str(session.checkout.root), str(session.vault.root))
    file = str(stores.TRIGGER_CACHE.path(session.vault) / name)
    stamps = {path: cache.settled_stamp(path) for path in _settings_files(session)}
    target = _target(session)
    lessons = []
    if target.mode != firing.OFF:
        lessons = _load_lessons(session, stamps, earlier=cache.load(file))
    lines = b"".join(lesson.to_json() + b"\n" for lesson in lessons)
    fresh = TriggerCache(target, stamps, compile_triggers([lesson.when for lesson in lessons]), lines)
    if _may_be_saved(session):
        with suppress(OSError):
            fresh.save(file, session.scope.pwd)
    return fresh


def to_lesson(entry: Document) -> Lesson:
    """Return an entry in the form that the hooks keep."""
    parts = [
        Part(context_text.section_text(entry, section), section.check, _guidance_in(entry, section))
        for section in context_text.choose_sections(entry, None)
    ]
    return Lesson(
        path=entry.path,
        id=entry.id,
        title=entry.title,
        when=list(entry.when),
        access=entry.access,
        parts=parts,
    )


def trigger_mode() -> str:
    """Return this machine's setting `triggers`."""
    mode = machine_settings.load().get("triggers") or firing.HOLD
    if mode not in firing.MODES:
        message = f"{machine_settings.settings_file()} has `triggers: {str(mode)[:100]}`."
        raise VaultError("bad_settings", message, "Run `memory config set triggers hold`, or tell, or off.")
    return str(mode)


def _guidance_in(entry: Document, section: Section) -> str:
    if "guidance" in section.parts:
        return section.parts["guidance"].value
    return context_text.section_text(entry, section)


def _target(session: Session) -> Target:
    assert session.checkout
    return Target(
        root=str(session.checkout.root),
        slug=session.slug,
        mode=firing.OFF if session.is_paused else trigger_mode(),
        marks_folder=str(stores.CONVERSATION_MARKS.path(session.vault)),
        counts_file=str(stores.TRIGGER_COUNTS.path(session.vault)),
        reminds=reminding.is_on(session),
    )


def _settings_files(session: Session) -> Iterator[str]:
    """Yield the files, other than entries, that decide which triggers a checkout has."""
    assert session.checkout
    yield cache.__file__
    yield str(machine_settings.settings_file())
    yield str(identity.places_file())
    yield str(stores.BINDINGS.path(session.vault))
    yield str(stores.TEAM_CHOICES.path(session.vault))
    yield str(session.vault.root / layout.SETTINGS)
    yield pending_erasure.plan_file(session.vault.root)
    if not session.bound:
        yield from _recognition_files(session)
    # In a worktree this is a file, which names the repository.
    if (session.checkout.root / ".git").is_file():
        yield str(session.checkout.root / ".git")


def _recognition_files(session: Session) -> Iterator[str]:
    """Yield the paths that decide the project of a checkout that has no binding."""
    assert session.checkout
    records = session.vault.root / remote_records.FOLDER
    yield from map(str, [records, *records.glob("*")])
    yield str(common_git_folder_of(session.checkout.root) / "config")


def _may_be_saved(session: Session) -> bool:
    """Return False during an erasure, and if the settings changed before they were stamped."""
    if pending_erasure.find(session.vault.root):
        return False
    now = open_session(session.command, session.scope, session.caller)
    return (now.vault.root, now.checkout, now.slug) == (session.vault.root, session.checkout, session.slug)


def _load_lessons(session: Session, stamps: dict[str, int], earlier: TriggerCache | None) -> list[Lesson]:
    """Return the guidance that has triggers, and add a stamp for each file and folder that was looked at."""
    deadline = time.monotonic() + PARSING_SECONDS
    # Whether a lesson is within its validity is asked when it fires.
    view = session.lenient_view(purpose="maintenance")
    earlier_stamps: dict[str, int] = {}
    known: dict[str, Lesson] = {}
    if earlier:
        earlier_stamps = earlier.stamps
        known = {lesson.path: lesson for lesson in map(Lesson.from_json, earlier.lesson_lines())}
    paths = _stamp_guidance(session, stamps)
    overridden = _overridden_preferences(session, paths)
    paths += _stamp_team(session, stamps)

    lessons = []
    for path in paths:
        if path in overridden:
            continue
        file = os.path.join(session.root_of(path), path)
        is_unchanged = stamps[file] != cache.UNSETTLED and stamps[file] == earlier_stamps.get(file)
        # A preference may have been left out last time only because another overrode it.
        if is_unchanged and not layout.preference_key(path):
            if path in known:
                lessons.append(known[path])
        elif time.monotonic() > deadline:
            stamps[file] = cache.UNSETTLED
        else:
            lessons += [to_lesson(entry) for entry in load_visible(session, view, [path]) if entry.when]
    return lessons


def _stamp_guidance(session: Session, stamps: dict[str, int]) -> list[str]:
    """Stamp every folder and file of the guidance in scope, and return the files, the project's first."""
    root = session.vault.root

    def stamp(path: str) -> None:
        absolute = os.path.join(root, path)
        stamps[absolute] = cache.settled_stamp(absolute)

    for area in layout.GUIDANCE:
        stamp(area)
    paths = []
    for top in reversed(scan.folders(root, session.lenient_view(), layout.GUIDANCE)):
        for folder, _, _ in os.walk(os.path.join(root, top)):
            stamp(folder)
        paths += sorted(path for path, _ in scan.markdown(root, top))
    for path in paths:
        stamp(path)
    return paths


def _stamp_team(session: Session, stamps: dict[str, int]) -> list[str]:
    """Stamp the copy of the team's lessons and all that it was made from, and return its files."""
    if session.team is None:
        return []
    stamps.update(session.team.stamps)
    root = session.team.root
    paths = sorted(path for path, _ in scan.markdown(root, layout.TEAM))
    # Only we write these files, each time as a new file, so their stamps are settled at once.
    stamps.update({str(root / path): cache.stamp_of(str(root / path)) for path in paths})
    return paths


def _overridden_preferences(session: Session, paths: list[str]) -> set[str]:
    preferences = [path for path in paths if layout.preference_key(path)]
    in_force = load_visible(session, session.lenient_view(), preferences)
    return preference_override.overridden([entry.path for entry in in_force])
