"""`memory retire`: remove entries, which Git keeps."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Base, Entry, Reason, Request, SectionName, Texts, texts, words
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import entry_changes
from vault_tools.services.lookup import Located
from vault_tools.text.phrases import phrase
from vault_tools.vault import limits

_MORE = Arg("more entries, to remove in the same commit", "MORE", limit=limits.FILE_BYTES)
_BASES = Arg(
    "the revision of each of several entries, in order",
    "REVISIONS",
    limit=limits.FILE_BYTES,
    cli_note="joined by commas; optional at a terminal",
)


@dataclass(frozen=True)
class Retired(Written):
    """The `paths` of all that was removed. The other fields describe the first."""

    paths: list[str]

    def blocks(self) -> Iterator[Block]:
        if len(self.paths) == 1:
            yield from super().blocks()
            return
        summary = f"Removed {len(self.paths)} entries. Git keeps them, and `memory rollback` brings one back."
        yield Line(summary, "green")
        for path in self.paths:
            yield Line(f"- {path}")


@dataclass(frozen=True)
class Retire(Request[Retired]):
    """The arguments of `memory retire`."""

    path: Entry
    more: Annotated[Texts, _MORE] = ()
    _: KW_ONLY
    base: Base = None
    bases: Annotated[Texts, _BASES] = ()
    reason: Reason
    section: SectionName = None
    whole: Annotated[bool, Arg("remove a file of several lessons altogether")] = False


def retire(session: Session, request: Retire) -> Retired:
    """Remove entries, or one section of each, in one commit. If one cannot be removed, none is."""
    entries = _locate_all(session, request)
    changes = [entry_changes.removal(found) for found in entries]
    # Nothing in the clear may say what a restricted entry was about.
    reason = "" if any(found.document.restricted for found in entries) else request.reason
    commit = session.write(
        changes, _compose_subject(entries), entry_changes.changeable_folders(session), reason
    )
    return Retired(
        workspace=session.vault.workspace,
        path=entries[0].path,
        revision=changes[0].revision,
        commit=commit,
        id=entries[0].document.id,
        status="retired",
        conflicts=[],
        paths=[found.path for found in entries],
    )


def _locate_all(session: Session, request: Retire) -> list[Located]:
    """Return the entries that the request names, each once."""
    by_path: dict[str, Located] = {}
    for name, base in _pair_with_bases(session, request):
        found = entry_changes.locate_changeable(session, name, request.section, base)
        if not request.whole:
            entry_changes.require_one_lesson(found, phrase("To remove them all, pass {--whole}."))
        if by_path.setdefault(found.path, found).section != found.section:
            raise UsageError(f"Different parts of {found.path} are named.", "Retire them one at a time.")
    return list(by_path.values())


def _pair_with_bases(session: Session, request: Retire) -> list[tuple[str, str | None]]:
    """Return each name with the revision at which the caller saw it, if they gave one."""
    names = [request.path, *texts(request.more)]
    bases = words(request.bases)
    if request.more and request.section:
        raise UsageError(phrase("{--section} is for one entry."), "Name each as PATH#SECTION.")
    if not request.more and not bases:
        return [(request.path, request.base)]
    if request.base is None and len(bases) == len(names):
        return list(zip(names, bases, strict=True))
    if request.base is None and not bases and session.caller.is_at_a_terminal:
        return [(name, None) for name in names]
    raise UsageError(
        phrase("{--bases} needs one revision for each entry, {count} in all.", count=len(names)),
        phrase("Pass those that `memory index` shows, in the same order, and leave out {--base}."),
    )


def _compose_subject(entries: list[Located]) -> str:
    if len(entries) > 1:
        return f"retire: {len(entries)} entries"
    if entries[0].document.restricted:
        return "retire: a sealed entry"
    return f"retire: {entries[0].title}"
