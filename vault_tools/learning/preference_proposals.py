"""Decides whether a settled preference is proposed, and which waiting candidates it outdates."""

from typing import NamedTuple

from vault_tools.learning import learned_fields
from vault_tools.learning.preferences.signals import AVOID, BASES, Signal
from vault_tools.learning.preferences.weighing import SettledPreference, is_another_rule
from vault_tools.learning.preferences.word_lists import tools
from vault_tools.vault.format.candidates import Candidate
from vault_tools.vault.format.documents import Document


class KeyState(NamedTuple):
    """What a project already has for a key: the preference in force, and the candidates for its path."""

    key: str
    path: str
    active: Document | None
    waiting: list[Candidate]


class InboxChange(NamedTuple):
    """Whether to propose a new value, and the candidates to withdraw."""

    propose: bool
    outdated: list[Candidate]


class AvoidedTool(NamedTuple):
    """A tool that the person no longer wants, and the key under which a tool for its job is chosen."""

    name: str
    job_key: str

    @property
    def value(self) -> str:
        """The value that says so under `job_key`."""
        return f"not {self.name}"


def find_avoided_tool(key: str, value: str) -> AvoidedTool | None:
    """Return the known tool that a preference says to avoid, if it says so."""
    if value != AVOID:
        return None
    tool = tools().get(key.removeprefix("tool:"))
    if tool is None:
        return None
    return AvoidedTool(name=tool.name, job_key=tool.key)


def is_about_tool(state: KeyState, tool: AvoidedTool) -> bool:
    """Return whether the preference in force, or a waiting one, chooses or refuses this very tool."""
    values = [learned_fields.read_field(entry, "value") for entry in _entries(state.active, state.waiting)]
    return tool.name in values or tool.value in values


def decide(state: KeyState, value: str, signal: Signal) -> InboxChange:
    """Return what a newly settled value changes in the inbox.

    It takes the place of a learned value that still waits. It changes nothing if the preference
    in force, or a waiting one, has a stronger basis.
    """
    rivals = [candidate for candidate in state.waiting if candidate.proposal.action != "retire"]
    rank = BASES.index(signal.basis)
    if any(_rank(entry) > rank for entry in _entries(state.active, rivals)):
        return InboxChange(propose=False, outdated=[])

    is_waiting = False
    outdated = []
    for rival in rivals:
        if _says(rival.file, value, signal.wording) and _rank(rival.file) == rank:
            is_waiting = True
        elif rival.file.field("basis") and not _stands_beside(rival.file, signal):
            outdated.append(rival)
    is_in_force = state.active is not None and _says(state.active, value, signal.wording)
    return InboxChange(propose=not is_waiting and not is_in_force, outdated=outdated)


def explain(settled: SettledPreference, active: Document | None) -> str:
    """Return the note that tells the person where a candidate comes from."""
    if settled.signal.basis == "inference":
        note = f"Inferred from {len(settled.events)} events."
    else:
        note = f"From a {settled.signal.basis}."
    if active:
        note += f" It takes the place of {active.path}."
    return note


def _entries(active: Document | None, waiting: list[Candidate]) -> list[Document]:
    entries = [candidate.file for candidate in waiting]
    if active:
        entries.append(active)
    return entries


def _rank(entry: Document) -> int:
    return BASES.index(learned_fields.read_basis(entry))


def _stands_beside(entry: Document, signal: Signal) -> bool:
    """Return whether an entry is a rule that the person stated, and the signal is not its opposite."""
    if learned_fields.read_basis(entry) != "statement":
        return False
    return is_another_rule(signal, learned_fields.read_field(entry, "value") or "", entry.body)


def _says(entry: Document, value: str, wording: str) -> bool:
    """Return whether an entry has this value, or these very words."""
    if learned_fields.read_field(entry, "value") == value:
        return True
    return entry.body.casefold().split() == wording.casefold().split()
