"""Forget: show what would be erased, erase exactly that, resume, and check a receipt."""

import shlex
import time
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Annotated

from vault_tools.core.blocks import Block, Line, bullet_lines
from vault_tools.core.requests import Arg, Request, Texts, texts
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.erasure import blanking, planner, receipts, request_parser, saga
from vault_tools.erasure.criteria import BLANK, Criteria
from vault_tools.erasure.inventory import Inventory
from vault_tools.erasure.lock import exclusively
from vault_tools.erasure.plan import Plan
from vault_tools.erasure.selection import Selection
from vault_tools.errors import NotFoundError, StaleError, UsageError, VaultError
from vault_tools.local import workspaces
from vault_tools.services import lookup
from vault_tools.services.confirmations import Question
from vault_tools.vault import layout, limits, paths, pending_erasure
from vault_tools.vault.git import references
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository

_MOST_RELATED = 8


@dataclass(frozen=True, kw_only=True)
class Forgotten(Result):
    """`details` says what happens to each target, and why each related entry is left. `also` is the rest."""

    targets: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    plan: str | None = None
    done: bool = False
    receipt: str | None = None
    understood: str = ""
    details: dict[str, str] = field(default_factory=dict)
    also: list[str] = field(default_factory=list)
    command: str | None = None
    verified: str | None = None
    out_of_reach: list[str] = field(default_factory=list)

    def blocks(self) -> Iterator[Block]:
        if self.understood and not self.done:
            yield Line(f"Understood as {self.understood}.")
        if self.targets or self.also:
            yield Line("Erased:" if self.done else "This would be erased:", "bold")
            yield from bullet_lines(self.targets, self.details, self.also)
        if self.related:
            yield Line("Left alone" + (":" if self.done else ", unless you add it with --path:"), "bold")
            yield from bullet_lines(self.related, self.details, [])
        if self.command:
            yield Line("Nothing has changed yet. To stop using an entry and keep its history, run")
            yield Line("  memory retire PATH --reason TEXT", "dim")
            yield Line("To erase all of the above, with no way back, run", "red")
            yield Line(f"  {self.command}")
        elif not self.done:
            yield Line("Nothing matches, so there is nothing to erase.")
        if self.verified:
            yield Line(f"The receipt holds: {self.verified}.", "green")
        elif self.done:
            receipt = f" Receipt: {self.receipt}" if self.receipt else ""
            yield Line(f"Every layer was searched again, and nothing is left.{receipt}", "green")
        if self.out_of_reach:
            yield Line(f"Out of reach: {'; '.join(self.out_of_reach)}.", "yellow")


@dataclass(frozen=True)
class Forget(Request[Forgotten]):
    request: Annotated[
        Texts, Arg("a topic and perhaps a time, in English or Chinese", "REQUEST", limit=limits.QUERY_CHARS)
    ] = ()
    _: KW_ONLY
    path: Annotated[Texts, Arg("a file, even a retired or renamed one; may be repeated", "PATH")] = ()
    text: Annotated[str | None, Arg("one exact string, to blank wherever it is")] = None
    all: Annotated[bool, Arg("every project, although one is named")] = False
    yes: Annotated[bool, Arg("erase it; without this, only show what would go")] = False
    plan: Annotated[str | None, Arg("the digest that the preview printed", "DIGEST")] = None
    resume: Annotated[str | None, Arg("finish an erasure that was interrupted", "ID")] = None
    verify: Annotated[str | None, Arg("check a receipt against the vault", "RECEIPT")] = None


def forget(session: Session, request: Forget) -> Forgotten:
    modes = [request.request or request.path, request.text is not None, request.resume, request.verify]
    if sum(map(bool, modes)) != 1:
        hint = "Give a request or --path, or else one of --text, --resume and --verify."
        raise UsageError("`forget` needs to know one thing to do.", hint)
    if request.verify:
        return _verify(session, request.verify)
    if request.resume:
        return _resume(session, request.resume)
    if erasure := pending_erasure.find(session.vault.root):
        raise VaultError("unfinished", "Another erasure has to end first.", erasure.notice)
    sought, understood = _sought(session, request)
    if not session.vault.root.is_dir() and not request.yes:
        return Forgotten(understood=understood, warnings=[f"There is no vault at {session.vault.root}."])
    if not session.vault.root.is_dir() or not (session.vault.has_history or request.yes):
        message = f"There is no vault with a history at {session.vault.root}."
        raise NotFoundError(message, "If it has files, `memory commit` starts one.")
    if not request.yes:
        return _preview(
            session, request, _draft(session, request, sought, Repository(session.vault.root)), understood
        )
    session.require_a_yes()
    if request.request and not request.plan:
        raise UsageError(
            "Erasing by topic needs --plan.", "Run it without --yes: the preview prints the command."
        )
    with exclusively(session.vault, session.writer), session.writer.locked() as repository:
        draft = _draft(session, request, sought, repository)
        if request.plan not in (None, draft.digest):
            hint = "Nothing was erased. Run it without --yes to see them again."
            raise StaleError("The targets have changed since the preview.", hint, draft.digest)
        if draft.unopened:
            raise VaultError("missing_key", *_unopened(draft))
        shown, plan = _shown(draft, understood), draft.plan()
        if not plan.items:
            raise NotFoundError(
                "Nothing in the vault matches, so nothing was erased.", f"It looked for {understood}."
            )
        receipt = saga.start(session.vault, session.writer, plan, session.caller.progress, _approval(session))
    return _done(session, shown, receipt)


def question(session: Session, request: Forget) -> Question:
    """The preview, for a dialog whose yes erases just what it shows."""
    shown = forget(session, Forget(request.request, path=request.path, text=request.text, all=request.all))
    if shown.command is None:
        raise NotFoundError("Nothing in the vault matches.", f"It looked for {shown.understood}.")
    lines = [
        f"- {line}" for line in (*(f"{path}: {shown.details[path]}" for path in shown.targets), *shown.also)
    ]
    head = f"Erase this from the workspace {session.vault.workspace}, with its history? It cannot be undone."
    text = "\n".join([head, f"Understood as {shown.understood}.", *lines])
    return Question(text, {"yes": True, "plan": shown.plan})


def _sought(session: Session, request: Forget) -> tuple[Criteria, str]:
    slug = None if request.all else session.slug
    within = f"; in the project {slug}" if slug else ""
    if request.text is not None:
        blanking.require_distinctive(request.text)
        return Criteria(slug=slug, blanks={request.text: BLANK}), f"one exact string{within}"
    if not request.request:
        return Criteria(), "these files, in every version and under every name"
    asked = request_parser.understand(" ".join(texts(request.request)), time.time())
    return Criteria(list(asked.words), asked.period and list(asked.period), slug), f"{asked}{within}"


def _draft(session: Session, request: Forget, sought: Criteria, repository: Repository) -> Selection:
    with repository.explained():
        references.require_reachable(repository)
        inventory = Inventory(session.vault, repository, session.caller.progress)
        return planner.select(
            inventory, sought, [_path(session, inventory, typed) for typed in texts(request.path)]
        )


def _path(session: Session, inventory: Inventory, typed: str) -> str:
    """An id or a key may name an entry that is gone, so history is asked and not the index."""
    if lookup.is_path(typed):
        return paths.clean(typed)
    keyed = [layout.preference_path(slug, typed.lower()) for slug in (session.slug, None)]
    known = {version.path for version in inventory.born}
    named = [version.path for version in inventory.born if inventory.id_of(version) == typed]
    entries = [path for path in named if layout.area_of(path) not in (layout.INBOX, layout.RECORDS)] or named
    return next((path for path in (typed, *entries[::-1], *keyed) if path in known), typed)


def _shown(draft: Selection, understood: str) -> Forgotten:
    targets = draft.targets()
    related = {path: why for path, why in sorted(draft.spared.items()) if path not in targets}
    return Forgotten(
        targets=list(targets),
        related=list(related),
        plan=draft.digest,
        understood=understood,
        details=targets | related,
        also=draft.others(),
    )


def _preview(session: Session, request: Forget, draft: Selection, understood: str) -> Forgotten:
    if draft.sought.words:
        view, topic = session.lenient_view(not draft.sought.slug), " ".join(draft.sought.words)
        library, limit = session.index, _MOST_RELATED + len(draft.taken)
        found = library.search(view, [topic], kinds=layout.KINDS, limit=limit).hits
        for hit in (*found, *library.neighbours(view, topic, limit, plausible=True)):
            draft.spared.setdefault(hit.path, "it is close, but does not have all the words")
    if draft.unopened:
        session.warn(" ".join(_unopened(draft)))
    shown = _shown(draft, understood)
    command = _command(session, request, draft.digest) if shown.targets or shown.also else None
    return replace(shown, command=command)


def _command(session: Session, request: Forget, digest: str) -> str:
    scope, asked = session.scope, " ".join(texts(request.request))
    words = ["memory", "forget", *([asked] if asked and not asked.startswith("-") else [])]
    pwd = str(session.checkout.root) if session.checkout else None
    flags = {"--text": request.text, "--workspace": scope.workspace, "--pwd": pwd, "--slug": session.slug}
    for flag, value in (*(("--path", path) for path in texts(request.path)), *flags.items()):
        words += [] if value is None else [f"{flag}={value}"] if value.startswith("-") else [flag, value]
    words += [*["--all"] * request.all, "--yes", "--plan", digest, *["--", asked] * asked.startswith("-")]
    return shlex.join(words)


def _unopened(draft: Selection) -> tuple[str, str]:
    message = f"{', '.join(draft.unopened[:10])} cannot be unsealed here, so nothing can be erased yet."
    return message, "Add the key with `memory restricted key import FILE`, or erase them unread with --path."


def _resume(session: Session, its_id: str) -> Forgotten:
    vault = session.vault
    with exclusively(session.vault, session.writer):
        erasure = pending_erasure.find(vault.root)
        if erasure is None and (vault.root / paths.clean(receipts.path_of(its_id))).exists():
            return _done(session, Forgotten(), receipts.path_of(its_id))
        if erasure is None or erasure.id != its_id:
            hint = erasure.notice if erasure else "No erasure is unfinished in this vault."
            raise NotFoundError(f"There is no unfinished erasure {its_id[:100]!r}.", hint)
        plan = Plan.load(vault)
        receipt = saga.finish(vault, session.writer, plan, session.caller.progress, _approval(session))
    return _done(session, Forgotten(targets=plan.paths), receipt)


def _done(session: Session, shown: Forgotten, receipt: str | None) -> Forgotten:
    if Remote(Repository(session.vault.root)).must_be_rewritten:
        session.warn("The remote still holds the text. `memory sync --rewrite-remote` erases it there.")
    return replace(shown, done=True, receipt=receipt, out_of_reach=list(receipts.OUT_OF_REACH))


def _approval(session: Session) -> str:
    return session.caller.confirmed or "with --yes"


def _verify(session: Session, typed: str) -> Forgotten:
    root = session.vault.root
    places = (root / typed, root / receipts.path_of(typed), workspaces.absolute(typed))
    file = next(filter(Path.is_file, places), None)
    if file is None or not session.vault.has_history:
        raise NotFoundError(
            f"There is no receipt {typed[:200]!r}.", f"The vault keeps them in {receipts.FOLDER}/."
        )
    if file.stat().st_size > limits.ORIGINAL_BYTES:
        raise VaultError("too_large", f"{file} is too large to be a receipt.", "Name the receipt's own file.")
    repository = Repository(root)
    with repository.explained():
        checked = receipts.check(
            file.read_bytes(), Inventory(session.vault, repository, session.caller.progress)
        )
    roots = (
        "both roots match the vault's history"
        if checked.recomputed
        else "a later erasure has changed the history, so that one's receipt has the current root"
    )
    said = f"{checked.items} items were in the first root and are not in the second; {roots}"
    path = receipts.path_of(checked.id)
    return Forgotten(done=True, receipt=path, verified=said, out_of_reach=list(receipts.OUT_OF_REACH))
