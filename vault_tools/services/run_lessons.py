"""Gathers a project's runs and what became of their advice, and queues the lessons that are ready."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.learning import run_groups, run_lessons, runs
from vault_tools.learning.run_groups import Group
from vault_tools.learning.run_lessons import EarlierLesson, LessonVersion, Policy, Stage
from vault_tools.services import conflicts, new_entries, queue, versions
from vault_tools.services.inbox import waiting_candidates
from vault_tools.services.loading import load_unfiltered, load_visible
from vault_tools.services.queue import Proposed
from vault_tools.vault import layout, scan
from vault_tools.vault.format import candidates
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository


class InboxUpdate(NamedTuple):
    """The lessons that were proposed, and every policy as it is afterwards."""

    proposed: list[Proposed]
    policies: list[Policy]


def report_policies(session: Session) -> list[Policy]:
    """Return the project's policies, the best supported first, with the outcomes around accepted ones."""
    evidence = _Evidence(session)
    return [evidence.add_outcomes(evidence.weigh(group)) for group in evidence.groups]


def update_inbox(session: Session) -> InboxUpdate:
    """Propose what is ready, and withdraw what has been opposed since it was proposed."""
    evidence = _Evidence(session)
    policies = [evidence.weigh(group) for group in evidence.groups]
    if not any(run_lessons.changes_inbox(policy) for policy in policies):
        return InboxUpdate(proposed=[], policies=policies)
    with session.writer.locked():
        # Another process may have recorded a run, or proposed the lesson, before the lock was ours.
        evidence = _Evidence(session)
        proposed = _queue_lessons(session, evidence)
    afterwards = _Evidence(session)
    return InboxUpdate(proposed=proposed, policies=[afterwards.weigh(group) for group in evidence.groups])


class _Evidence:
    """A project's runs and earlier lessons. Each is read once, and only if it is needed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._view = session.view()
        listed = sorted(path for path, _ in scan.markdown(session.vault.root, f"runs/{session.project()}"))
        self._runs = [runs.from_document(entry) for entry in load_visible(session, self._view, listed)]

    @cached_property
    def groups(self) -> list[Group]:
        """The runs grouped by advice, the best supported first."""
        groups = run_groups.group_by_advice(self._runs, conflicts.local_embedder(self._session))
        return sorted(groups, key=lambda group: -group.support)

    def weigh(self, group: Group) -> Policy:
        """Return a group's policy, given the runs, the earlier lessons and the guidance in force."""
        policy = run_lessons.weigh_group(group)
        if policy.support < policy.needed:
            return policy
        if matched := run_lessons.match_earlier_lesson(policy, self._earlier_lessons()):
            return matched
        found = conflicts.find_conflicts_before_writing(self._session, _compose_lesson(self._session, group))
        related = {conflict.relation: conflict.path for conflict in found}
        return run_lessons.weigh_against_guidance(
            policy, contradicted=related.get("contradicts"), repeated=related.get("duplicate")
        )

    def add_outcomes(self, policy: Policy) -> Policy:
        """Return the policy with the outcomes before and after its acceptance, if it was accepted."""
        if policy.status != "accepted" or not policy.path or not self._session.vault.has_history:
            return policy
        repository = Repository(self._session.vault.root)
        committed = (
            LessonVersion(time=step.time, data=repository.blob(step.after) or b"")
            for step in history.versions(repository, policy.path)
        )
        return run_lessons.add_outcomes(policy, self._runs, committed)

    def _earlier_lessons(self) -> Iterator[EarlierLesson]:
        """Yield the lessons that were proposed before. Retired ones cost most to find, so they come last."""
        yield from self._lessons_on_disk
        yield from self._retired_lessons

    @cached_property
    def _lessons_on_disk(self) -> list[EarlierLesson]:
        session = self._session
        view = self._view._replace(purpose="maintenance")
        guidance = session.index.files(view, layout.GUIDANCE)
        tagged = [file.path for file in guidance if run_lessons.TAG in file.tags]
        rejections = scan.markdown(session.vault.root, candidates.rejections_folder(session.slug))
        rejected = load_unfiltered(session, [path for path, _ in rejections])
        return [
            *(self._describe("accepted", entry) for entry in load_visible(session, view, tagged)),
            *(self._describe("waiting", candidate.file) for candidate in waiting_candidates(session)),
            *(self._describe("rejected", entry) for entry in rejected),
        ]

    @cached_property
    def _retired_lessons(self) -> list[EarlierLesson]:
        """The retired guidance of every project, since a rename leaves history under the old slug."""
        removed = versions.find_retired(self._session, self._view._replace(all_projects=True))
        return [self._describe("retired", entry) for entry, _ in removed if layout.is_guidance(entry.path)]

    def _describe(self, status: Stage, entry: Document) -> EarlierLesson:
        cited = {self._find_run(path) for path in entry.evidence if layout.area_of(path) == "runs"}
        return EarlierLesson(status=status, path=entry.path, cited_runs=cited)

    def _find_run(self, cited: str) -> str:
        """Return the present path of a cited run, which keeps its file name when its project is renamed."""
        if os.path.exists(self._session.vault.root / cited):
            return cited
        return f"runs/{self._session.slug}/{layout.below_folder(cited)}"


def _queue_lessons(session: Session, evidence: _Evidence) -> list[Proposed]:
    offers = []
    opposed_paths = set()
    for group in evidence.groups:
        policy = evidence.weigh(group)
        if policy.status == "ready":
            lesson = _compose_lesson(session, group)
            note = f"{group.support} runs agree on it."
            offers.append((lesson, Proposal(action="add", target=lesson.path, note=note)))
        if policy.opposed_by:
            opposed_paths.add(policy.path)
    outdated = [waiting for waiting in waiting_candidates(session) if waiting.file.path in opposed_paths]
    return queue.offer(session, offers, outdated)


def _compose_lesson(session: Session, group: Group) -> Document:
    is_internal = any(run.is_internal for run in group.runs)
    fields = new_entries.NewEntry(
        source="learn",
        tags=run_lessons.TAG,
        evidence=run_lessons.cite_runs(group),
        confidentiality="internal" if is_internal else None,
    )
    return new_entries.compose_entry(session, fields, run_lessons.word_lesson(group))
