"""Queues the preferences that the evidence has settled."""

from collections.abc import Mapping

from vault_tools.core.session import Session
from vault_tools.learning import learned_fields, preference_proposals
from vault_tools.learning.preference_proposals import KeyState
from vault_tools.learning.preferences.weighing import SettledPreference
from vault_tools.services import new_entries, queue
from vault_tools.services.loading import load_visible
from vault_tools.services.queue import Proposed
from vault_tools.vault import layout, paths, preference_override
from vault_tools.vault.format import candidates, documents, editing
from vault_tools.vault.format.candidates import Candidate, Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import revision_of


def propose_preferences(
    session: Session, settled: Mapping[tuple[str | None, str], SettledPreference], is_internal: bool = False
) -> list[Proposed]:
    """Propose the preferences that are new, and withdraw the candidates that they outdate.

    `settled` is keyed by project (None is global) and preference key.
    """
    offers = []
    outdated: list[Candidate] = []
    with session.writer.locked():
        waiting = candidates.waiting(session.vault.root)
        for (slug, key), preference in settled.items():
            state = _read_state(session, slug, key, waiting)
            value = preference.signal.value
            # "Stop using pnpm" replaces the preference for pnpm, where there is one.
            if tool := preference_proposals.find_avoided_tool(key, value):
                job_state = _read_state(session, slug, tool.job_key, waiting)
                if preference_proposals.is_about_tool(job_state, tool):
                    state = job_state
                    value = tool.value
            change = preference_proposals.decide(state, value, preference.signal)
            outdated += change.outdated
            if change.propose:
                entry = _compose_entry(session, state, value, preference, is_internal)
                note = preference_proposals.explain(preference, state.active)
                offers.append((entry, add_or_replace(session, state.path, note)))
        return queue.offer(session, offers, outdated)


def add_or_replace(session: Session, path: str, note: str) -> Proposal:
    """Return the proposal that puts a preference at `path`, in the place of any that is there."""
    existing = paths.read(session.vault.root, path)
    return Proposal(
        action="add" if existing is None else "replace", target=path, base=revision_of(existing), note=note
    )


def _read_state(session: Session, slug: str | None, key: str, waiting: list[Candidate]) -> KeyState:
    view = session.lenient_view()._replace(slug=slug)
    possible = [
        paths.resolve(session.vault.root, path) for path in preference_override.paths_by_precedence(slug, key)
    ]
    target = layout.preference_path(slug, key)
    return KeyState(
        key=key,
        path=target,
        active=next(load_visible(session, view, possible), None),
        waiting=[
            candidate
            for candidate in waiting
            if candidate.proposal.target == target and candidate.proposal.action != candidates.AIM
        ],
    )


def _compose_entry(
    session: Session, state: KeyState, value: str, settled: SettledPreference, is_internal: bool
) -> Document:
    """Return the preference's file. It keeps the audience of the one in force."""
    confidentiality = None
    if is_internal:
        confidentiality = "internal"
    elif state.active:
        confidentiality = state.active.field("confidentiality")
    fields: dict[str, editing.FieldValue] = {
        "source": session.command.name.removeprefix("hook "),
        **learned_fields.compose_fields(state.key, value, settled),
        "confidentiality": confidentiality,
    }
    if state.active and state.active.path == state.path:
        filled = {name: content for name, content in fields.items() if content}
        fields = new_entries.lasting_fields(session, state.active) | filled
    text = editing.compose("preference", "", {"text": settled.signal.wording}, fields)
    return documents.parse(state.path, text.encode())
