"""Where each piece of advice from a project's runs stands, and the lesson that it becomes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from vault_tools.learning import advice, runs
from vault_tools.learning.advice import Group
from vault_tools.operations import conflicts, inbox, lessons, past, proposing, reading
from vault_tools.operations.proposing import Proposed
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, dates, layout, scan
from vault_tools.vault.candidates import Proposal
from vault_tools.vault.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.text import one_line

TAG = "learned"

Stage = Literal["gathering", "opposed", "ready", "waiting", "accepted", "known", "rejected", "retired"]
_QUOTED = 3


@dataclass(frozen=True)
class Outcomes:
    passed: int
    failed: int


@dataclass(frozen=True)
class Policy:
    """`support` counts distinct runs. `before` and `after` count all the project's runs around `accepted`."""

    advice: str
    support: int
    needed: int
    status: Stage
    runs: list[str]
    opposed_by: list[str]
    path: str | None = None
    accepted: str | None = None
    before: Outcomes | None = None
    after: Outcomes | None = None


def report(session: Session) -> list[Policy]:
    evidence = _Evidence(session)
    return [evidence.with_outcomes(evidence.policy(group)) for group in evidence.groups]


def settle(session: Session) -> tuple[list[Proposed], list[Policy]]:
    """Propose what is ready, and withdraw what has been opposed since it was proposed."""
    evidence = _Evidence(session)
    found = list(map(evidence.policy, evidence.groups))
    if not any(
        policy.status == "ready" or (policy.status == "waiting" and policy.opposed_by) for policy in found
    ):
        return [], found
    with session.writer.locked():
        evidence = _Evidence(session)
        pairs = [(group, evidence.policy(group)) for group in evidence.groups]
        drafts = [(_lesson(session, group), group) for group, policy in pairs if policy.status == "ready"]
        offers = [
            (e, Proposal("add", e.path, note=f"{group.support} runs agree on it.")) for e, group in drafts
        ]
        opposed = {policy.path for _, policy in pairs if policy.opposed_by}
        outdated = [candidate for candidate in inbox.in_scope(session) if candidate.file.path in opposed]
        proposed = proposing.offer(session, offers, outdated)
    return proposed, list(map(_Evidence(session).policy, evidence.groups))


class _Evidence:
    def __init__(self, session: Session) -> None:
        self._session, self._view = session, session.view()
        listed = sorted(path for path, _ in scan.markdown(session.vault.root, f"runs/{session.project()}"))
        self._runs = list(map(runs.of, reading.loaded(session, self._view, listed)))

    @cached_property
    def groups(self) -> list[Group]:
        found = advice.grouped(self._runs, conflicts.local_embedder(self._session))
        return sorted(found, key=lambda group: -group.support)

    def policy(self, group: Group) -> Policy:
        paths, opposed_by = [run.path for run in group.runs], [other.advice for other in group.opponents]
        policy = Policy(group.advice, group.support, advice.ENOUGH, "gathering", paths, opposed_by)
        if group.support < advice.ENOUGH:
            return replace(policy, status="opposed") if opposed_by else policy
        # The runs that an entry cites identify it, however the person has reworded it.
        for status, entry in self._decided():
            if self._cited(entry) & set(paths):
                return replace(policy, status=status, path=entry.path)
        related = {
            c.relation: c.path for c in conflicts.of_draft(self._session, _lesson(self._session, group))
        }
        if opposed_by or "contradicts" in related:
            rules = [related["contradicts"]] if "contradicts" in related else []
            return replace(policy, status="opposed", opposed_by=[*opposed_by, *rules])
        return replace(
            policy, status="known" if "duplicate" in related else "ready", path=related.get("duplicate")
        )

    def with_outcomes(self, policy: Policy) -> Policy:
        if policy.status != "accepted" or not policy.path or not self._session.vault.has_history:
            return policy
        repository = Repository(self._session.vault.root)
        for step in history.versions(repository, policy.path):
            text = (repository.blob(step.after) or b"").decode(errors="replace")
            cited = [run for run in self._runs if f"/{layout.below_folder(run.path)}" in text]
            if any(run.path in policy.runs for run in cited):
                later = [run for run in self._runs if run.created >= step.time and run not in cited]
                earlier = [run for run in self._runs if run not in later]
                when = dates.iso(step.time)
                return replace(policy, accepted=when, before=_outcomes(earlier), after=_outcomes(later))
        return policy

    def _cited(self, entry: Document) -> set[str]:
        """A run keeps its file's name when its project is renamed."""
        root, slug = self._session.vault.root, self._session.slug
        return {
            path if os.path.exists(root / path) else f"runs/{slug}/{layout.below_folder(path)}"
            for path in entry.evidence
            if layout.area_of(path) == "runs"
        }

    def _decided(self) -> Iterator[tuple[Stage, Document]]:
        """The costliest to find come last."""
        yield from self._current
        yield from (("retired", entry) for entry in self._retired)

    @cached_property
    def _current(self) -> list[tuple[Stage, Document]]:
        session, view = self._session, self._view._replace(purpose="maintenance")
        tagged = [card.path for card in session.library.cards(view, layout.GUIDANCE) if TAG in card.tags]
        found: list[tuple[Stage, Document]] = [("accepted", e) for e in reading.loaded(session, view, tagged)]
        found += [("waiting", candidate.file) for candidate in inbox.in_scope(session)]
        rejections = scan.markdown(session.vault.root, candidates.rejections_folder(session.slug))
        found += [
            ("rejected", entry) for entry in reading.readable(session, (path for path, _ in rejections))
        ]
        return found

    @cached_property
    def _retired(self) -> list[Document]:
        """Of every project, since what was retired before a rename stays under the old slug."""
        removed = past.retired(self._session, self._view._replace(all_projects=True))
        return [entry for entry, _ in removed if layout.is_guidance(entry.path)]


def _lesson(session: Session, group: Group) -> Document:
    tasks = list(dict.fromkeys(one_line(run.task, 120).rstrip(".。") for run in group.runs))
    causes = list(
        dict.fromkeys(one_line(run.root_cause or run.result, 300).rstrip(".。") for run in group.runs)
    )
    parts = {
        "premise": f"On tasks such as: {'; '.join(tasks[:_QUOTED])}.",
        "guidance": group.advice,
        "why": f"{group.support} runs ended in this advice. What they found: {'; '.join(causes[:_QUOTED])}.",
    }
    fields = lessons.NewEntry(
        source="learn",
        tags=TAG,
        evidence=[run.path for run in group.runs[:50]],
        confidentiality="internal" if any(run.is_internal for run in group.runs) else None,
    )
    return lessons.draft(session, fields, parts)


def _outcomes(some: list[runs.Run]) -> Outcomes:
    return Outcomes(*(sum(run.outcome == outcome for run in some) for outcome in ("pass", "fail")))
