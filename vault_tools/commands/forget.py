"""`memory forget`: show what would be erased, erase exactly that, resume, and check a receipt."""

import shlex
import time
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Annotated

from vault_tools.core.blocks import Block, Line, bullet_lines
from vault_tools.core.requests import REPEATABLE, Arg, Request, Texts, texts
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.erasure import (
    blanking,
    contact_details,
    nested_repositories,
    planner,
    preview,
    receipts,
    request_parser,
    saga,
)
from vault_tools.erasure.criteria import BLANK, Criteria
from vault_tools.erasure.inventory import Inventory
from vault_tools.erasure.lock import history_locked
from vault_tools.erasure.plan import Plan
from vault_tools.erasure.selection import Selection
from vault_tools.errors import ECHOED_CHARS, NotFoundError, StaleError, UsageError, VaultError
from vault_tools.local import adoption, workspaces
from vault_tools.services import erasure_names, team_copies
from vault_tools.services.confirmations import Question
from vault_tools.text.phrases import CommandName, phrase, sentences
from vault_tools.vault import layout, limits, paths, pending_erasure
from vault_tools.vault.git import references
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository

# How much a preview or an error shows.
_MOST_RELATED = 8
_MOST_UNOPENED = 10
_SHOWN_PATH_CHARS = 200


@dataclass(frozen=True, kw_only=True)
class Forgotten(Result):
    """A preview, a finished erasure or a checked receipt.

    `details` says what happens to each target, and why each related entry is left. `also` is the rest.
    """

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
        """Show what goes and what stays, and then the command that erases it or the receipt."""
        if self.done:
            yield from self._lists("Erased:", "Left alone:")
            yield from self._receipt_lines()
            return
        if self.understood:
            yield Line(f"Understood as {self.understood}.")
        yield from self._lists(
            "This would be erased:", phrase("Left alone, unless you add it with {--path}:")
        )
        yield from self._out_of_reach_lines()
        yield from self._next_step_lines()

    def _lists(self, targets_heading: str, related_heading: str) -> Iterator[Block]:
        if self.targets or self.also:
            yield Line(targets_heading, "bold")
            yield from bullet_lines(self.targets, self.details, self.also)
        if self.related:
            yield Line(related_heading, "bold")
            yield from bullet_lines(self.related, self.details, [])

    def _next_step_lines(self) -> Iterator[Line]:
        if not self.command:
            yield Line("Nothing matches, so there is nothing to erase.")
            return
        yield Line("Nothing has changed yet. To stop using an entry and keep its history, run")
        yield Line("  memory retire PATH --reason TEXT", "dim")
        yield Line("To erase all of the above, with no way back, run", "red")
        yield Line(f"  {self.command}")

    def _receipt_lines(self) -> Iterator[Line]:
        if self.verified:
            yield Line(f"The receipt holds: {self.verified}.", "green")
        else:
            receipt = f" Receipt: {self.receipt}" if self.receipt else ""
            yield Line(f"Every layer was searched again, and nothing is left.{receipt}", "green")
        yield from self._out_of_reach_lines()

    def _out_of_reach_lines(self) -> Iterator[Line]:
        if self.out_of_reach:
            yield Line(f"Out of reach: {'; '.join(self.out_of_reach)}.", "yellow")


@dataclass(frozen=True)
class Forget(Request[Forgotten]):
    """The request of `forget`."""

    request: Annotated[
        Texts, Arg("a topic and perhaps a time, in English or Chinese", "REQUEST", limit=limits.QUERY_CHARS)
    ] = ()
    _: KW_ONLY
    path: Annotated[Texts, Arg("a file, even a retired or renamed one", "PATH", cli_note=REPEATABLE)] = ()
    text: Annotated[str | None, Arg("one exact string, to blank wherever it is")] = None
    all: Annotated[bool, Arg("every project, although one is named")] = False
    yes: Annotated[bool, Arg("erase it; without this, only show what would go")] = False
    plan: Annotated[str | None, Arg("the digest that the preview printed", "DIGEST")] = None
    resume: Annotated[str | None, Arg("finish an erasure that was interrupted", "ID")] = None
    verify: Annotated[str | None, Arg("check a receipt against the vault", "RECEIPT")] = None


def forget(session: Session, request: Forget) -> Forgotten:
    """Preview an erasure, carry one out, finish an interrupted one, or check a receipt."""
    _require_one_mode(request)
    if request.verify:
        return _verify(session, request.verify)
    if request.resume:
        return _resume(session, request.resume)
    if erasure := pending_erasure.find(session.vault.root):
        raise VaultError("unfinished", "Another erasure has to end first.", erasure.notice)
    if session.vault.has_history:
        # A link that leads here may have been made, or named, only after the vault was first used.
        adoption.adopt_earlier_stores(session.vault, session.scope.vault)
    if request.yes:
        return _erase(session, request)
    return _preview(session, request)


def question(session: Session, request: Forget) -> Question:
    """Return the preview as a dialog, whose yes erases just what it shows."""
    shown = forget(session, Forget(request.request, path=request.path, text=request.text, all=request.all))
    if shown.command is None:
        raise NotFoundError("Nothing in the vault matches.", f"It looked for {shown.understood}.")
    lines = [
        f"Erase this from the workspace {session.vault.workspace}, with its history? It cannot be undone.",
        f"Understood as {shown.understood}.",
    ]
    lines += [f"- {path}: {shown.details[path]}" for path in shown.targets]
    lines += [f"- {other}" for other in shown.also]
    return Question("\n".join(lines), {"yes": True, "plan": shown.plan})


def _require_one_mode(request: Forget) -> None:
    modes = [request.request or request.path, request.text is not None, request.resume, request.verify]
    if sum(map(bool, modes)) != 1:
        message = phrase("{command} needs to know one thing to do.", command=CommandName("forget"))
        hint = phrase("Give a request or {--path}, or else one of {--text}, {--resume} and {--verify}.")
        raise UsageError(message, hint)


def _preview(session: Session, request: Forget) -> Forgotten:
    vault = session.vault
    criteria, understood = _read_criteria(session, request)
    if not vault.root.is_dir():
        return Forgotten(understood=understood, warnings=[f"There is no vault at {vault.root}."])
    if not vault.has_history:
        raise _no_history_error(session)
    selection = _select(session, request, criteria, Repository(vault.root))
    if criteria.words:
        contact_details.list_as_related(selection)
        _list_close_entries(session, selection)
    if error := _find_obstacle(selection):
        session.warn(sentences(error.message, error.hint))
    shown = _describe(session, selection, understood)
    if not shown.targets and not shown.also:
        return shown
    return replace(shown, command=_confirming_command(session, request, selection.digest()))


def _erase(session: Session, request: Forget) -> Forgotten:
    vault = session.vault
    criteria, understood = _read_criteria(session, request)
    if not vault.root.is_dir():
        raise _no_history_error(session)
    session.require_a_yes()
    if request.request and not request.plan:
        hint = phrase("Run it without {--yes}: the preview prints the command.")
        raise UsageError(phrase("Erasing by topic needs {--plan}."), hint)
    with history_locked(vault, session.writer), session.writer.locked() as repository:
        selection = _select(session, request, criteria, repository)
        if request.plan not in (None, selection.digest()):
            hint = sentences("Nothing was erased.", phrase("Run it without {--yes} to see them again."))
            raise StaleError("The targets have changed since the preview.", hint, selection.digest())
        if error := _find_obstacle(selection):
            raise error
        shown = _describe(session, selection, understood)
        plan = planner.make_plan(selection)
        if not plan.items:
            message = "Nothing in the vault matches, so nothing was erased."
            raise NotFoundError(message, f"It looked for {understood}.")
        receipt = saga.start(vault, session.writer, plan, session.caller.progress, _approval(session))
    return _as_done(session, shown, receipt)


def _resume(session: Session, erasure_id: str) -> Forgotten:
    vault = session.vault
    with history_locked(vault, session.writer):
        pending = pending_erasure.find(vault.root)
        if pending is None and (vault.root / paths.clean(receipts.path_of(erasure_id))).exists():
            return _as_done(session, Forgotten(), receipts.path_of(erasure_id))
        if pending is None or pending.id != erasure_id:
            hint = pending.notice if pending else "No erasure is unfinished in this vault."
            raise NotFoundError(f"There is no unfinished erasure {erasure_id[:ECHOED_CHARS]!r}.", hint)
        plan = Plan.load(vault)
        receipt = saga.finish(vault, session.writer, plan, session.caller.progress, _approval(session))
    return _as_done(session, Forgotten(targets=plan.paths), receipt)


def _verify(session: Session, typed: str) -> Forgotten:
    data = _read_receipt(session, typed)
    repository = Repository(session.vault.root)
    with repository.explained():
        checked = receipts.check(data, Inventory(session.vault, repository, session.caller.progress))
    if checked.recomputed:
        roots = "both roots match the vault's history"
    else:
        roots = "a later erasure has changed the history, so that one's receipt has the current root"
    return Forgotten(
        done=True,
        receipt=receipts.path_of(checked.id),
        verified=f"{checked.items} items were in the first root and are not in the second; {roots}",
        out_of_reach=list(receipts.OUT_OF_REACH),
    )


def _read_receipt(session: Session, typed: str) -> bytes:
    """Return the receipt that is named by its path in the vault, by its id, or by any other path."""
    root = session.vault.root
    places = (root / typed, root / receipts.path_of(typed), workspaces.absolute(typed))
    file = next(filter(Path.is_file, places), None)
    if file is None or not session.vault.has_history:
        message = f"There is no receipt {typed[:_SHOWN_PATH_CHARS]!r}."
        raise NotFoundError(message, f"The vault keeps them in {receipts.FOLDER}/.")
    if file.stat().st_size > limits.ORIGINAL_BYTES:
        raise VaultError("too_large", f"{file} is too large to be a receipt.", "Name the receipt's own file.")
    return file.read_bytes()


def _read_criteria(session: Session, request: Forget) -> tuple[Criteria, str]:
    """Return what a request looks for, and the same in words."""
    slug = None if request.all else session.slug
    within = f"; in the project {slug}" if slug else ""
    if request.text is not None:
        blanking.require_distinctive(request.text)
        return Criteria(slug=slug, blanks={request.text: BLANK}), f"one exact string{within}"
    if not request.request:
        return Criteria(), "these files, in every version and under every name"
    asked = request_parser.understand(" ".join(texts(request.request)), time.time())
    period = list(asked.period) if asked.period else None
    return Criteria(words=list(asked.words), period=period, slug=slug), f"{asked}{within}"


def _select(session: Session, request: Forget, criteria: Criteria, repository: Repository) -> Selection:
    with repository.explained():
        references.require_reachable(repository)
        inventory = Inventory(session.vault, repository, session.caller.progress)
        named = []
        for typed in texts(request.path):
            named += erasure_names.find_versions(session, inventory, typed, everywhere=request.all)
        return planner.select(inventory, criteria, named)


def _list_close_entries(session: Session, selection: Selection) -> None:
    """Add to the spared entries those that an ordinary search for the topic would find."""
    view = session.lenient_view(not selection.criteria.slug)._replace(team=None)
    topic = " ".join(selection.criteria.words)
    limit = _MOST_RELATED + len(selection.taken)
    hits = session.index.search(view, [topic], kinds=layout.KINDS, limit=limit).hits
    neighbours = [hit for hit, _ in session.index.neighbours(view, topic, limit, plausible=True)]
    for hit in (*hits, *neighbours):
        selection.spared.setdefault(hit.path, "it is close, but does not have all the words")


def _describe(session: Session, selection: Selection, understood: str) -> Forgotten:
    targets = preview.describe_targets(selection)
    related = {path: reason for path, reason in sorted(selection.spared.items()) if path not in targets}
    return Forgotten(
        out_of_reach=team_copies.describe_copies(session, selection),
        targets=list(targets),
        related=list(related),
        plan=selection.digest(),
        understood=understood,
        details=targets | related,
        also=preview.describe_others(selection),
    )


def _as_done(session: Session, shown: Forgotten, receipt: str | None) -> Forgotten:
    """Return the result of a finished erasure, and warn if the remote has not had it."""
    if Remote(Repository(session.vault.root)).must_be_rewritten:
        session.warn("The remote still holds the text. `memory sync --rewrite-remote` erases it there.")
    return replace(
        shown, done=True, receipt=receipt, out_of_reach=[*shown.out_of_reach, *receipts.OUT_OF_REACH]
    )


def _confirming_command(session: Session, request: Forget, digest: str) -> str:
    """Return the command line that erases what this preview shows."""
    topic = " ".join(texts(request.request))
    looks_like_option = topic.startswith("-")
    words = ["memory", "forget"]
    if topic and not looks_like_option:
        words.append(topic)
    for path in texts(request.path):
        words += _option_words("--path", path)
    words += _option_words("--text", request.text)
    words += _option_words("--workspace", session.scope.workspace)
    if session.checkout:
        words += _option_words("--pwd", str(session.checkout.root))
    words += _option_words("--slug", session.slug)
    if request.all:
        words.append("--all")
    words += ["--yes", "--plan", digest]
    if looks_like_option:
        words += ["--", topic]
    return shlex.join(words)


def _option_words(flag: str, value: str | None) -> list[str]:
    if value is None:
        return []
    if value.startswith("-"):
        return [f"{flag}={value}"]
    return [flag, value]


def _approval(session: Session) -> str:
    return session.caller.confirmed or "with --yes"


def _no_history_error(session: Session) -> NotFoundError:
    message = f"There is no vault with a history at {session.vault.root}."
    return NotFoundError(message, "If it has files, `memory commit` starts one.")


def _find_obstacle(selection: Selection) -> VaultError | None:
    """Return the error that keeps this erasure from starting, if there is one."""
    if selection.unopened:
        return _missing_key_error(selection)
    return nested_repositories.find_obstacle(selection)


def _missing_key_error(selection: Selection) -> VaultError:
    named = ", ".join(selection.unopened[:_MOST_UNOPENED])
    message = f"{named} cannot be unsealed here, so nothing can be erased yet."
    hint = phrase("Add the key with `memory restricted key import FILE`, or erase them unread with {--path}.")
    return VaultError("missing_key", message, hint)
