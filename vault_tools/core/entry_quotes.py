"""Shows a stored entry, whether it was read or found."""

from typing import TYPE_CHECKING

from vault_tools.core.blocks import Fact, Quote, Revision, place
from vault_tools.vault import layout

if TYPE_CHECKING:
    from vault_tools.core.entry_results import File
    from vault_tools.core.hit_results import Hit


def quote_entry(entry: "Hit | File", explanation: str | None = None) -> Quote:
    """Return an entry's text under its path and facts, with an alert if its premise fails."""
    facts: list[Fact] = [entry.kind, Revision(entry.revision)]
    if layout.is_team(entry.path):
        facts.append("the team's")
    alert = ""
    if entry.check == "holds":
        facts.append("premise holds")
    elif entry.check == "unchecked":
        facts.append(f"premise unchecked ({entry.check_detail})")
    elif entry.check == "fails":
        alert = f"STALE: its premise fails ({entry.check_detail}). Do not follow it without asking."
    if explanation:
        facts.append(explanation)
    return Quote(heading=place(entry.path, entry.section), facts=tuple(facts), text=entry.text, alert=alert)
