"""Where each piece of advice from a project's runs stands, and the lesson that it becomes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from vault_tools.core.session import Session
from vault_tools.learning import run_groups, runs
from vault_tools.learning.run_groups import Group
from vault_tools.services import conflicts, new_entries, queue, versions
from vault_tools.services.conflicts import find_conflicts_before_writing
from vault_tools.services.inbox import waiting_candidates
from vault_tools.services.loading import load_unfiltered, load_visible
from vault_tools.services.new_entries import compose_entry
from vault_tools.services.queue import Proposed
from vault_tools.text import dates
from vault_tools.text.display import one_line
from vault_tools.vault import layout, scan
from vault_tools.vault.format import candidates
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository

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
        outdated = [candidate for candidate in waiting_candidates(session) if candidate.file.path in opposed]
        proposed = queue.offer(session, offers, outdated)
    return proposed, list(map(_Evidence(session).policy, evidence.groups))


class _Evidence:
    def __init__(self, session: Session) -> None:
        self._session, self._view = session, session.view()
        listed = sorted(path for path, _ in scan.markdown(session.vault.root, f"runs/{session.project()}"))
        self._runs = list(map(runs.from_document, load_visible(session, self._view, listed)))

    @cached_property
    def groups(self) -> list[Group]:
        found = run_groups.grouped(self._runs, conflicts.local_embedder(self._session))
        return sorted(found, key=lambda group: -group.support)

    def policy(self, group: Group) -> Policy:
        paths, opposed_by = [run.path for run in group.runs], [other.advice for other in group.opponents]
        policy = Policy(group.advice, group.support, run_groups.ENOUGH, "gathering", paths, opposed_by)
        if group.support < run_groups.ENOUGH:
            return replace(policy, status="opposed") if opposed_by else policy
        # The runs that an entry cites identify it, however the person has reworded it.
        for status, entry in self._decided():
            if self._cited(entry) & set(paths):
                return replace(policy, status=status, path=entry.path)
        related = {
            c.relation: c.path
            for c in find_conflicts_before_writing(self._session, _lesson(self._session, group))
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
        tagged = [card.path for card in session.index.files(view, layout.GUIDANCE) if TAG in card.tags]
        found: list[tuple[Stage, Document]] = [("accepted", e) for e in load_visible(session, view, tagged)]
        found += [("waiting", candidate.file) for candidate in waiting_candidates(session)]
        rejections = scan.markdown(session.vault.root, candidates.rejections_folder(session.slug))
        found += [("rejected", entry) for entry in load_unfiltered(session, (path for path, _ in rejections))]
        return found

    @cached_property
    def _retired(self) -> list[Document]:
        """Of every project, since what was retired before a rename stays under the old slug."""
        removed = versions.retired(self._session, self._view._replace(all_projects=True))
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
    fields = new_entries.NewEntry(
        source="learn",
        tags=TAG,
        evidence=[run.path for run in group.runs[:50]],
        confidentiality="internal" if any(run.is_internal for run in group.runs) else None,
    )
    return compose_entry(session, fields, parts)


def _outcomes(some: list[runs.Run]) -> Outcomes:
    return Outcomes(*(sum(run.outcome == outcome for run in some) for outcome in ("pass", "fail")))
