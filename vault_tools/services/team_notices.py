"""What is said of a team's lessons where their text may not be given."""

from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.team import choices, versions
from vault_tools.text.display import counted


def describe_untrusted(session: Session) -> str:
    """Return how many lessons wait for the person's trust, and nothing of what they say. Empty if none do."""
    checkout = session.checkout
    if not checkout:
        return ""
    count = len(versions.list_working_tree(checkout.root))
    if not count or not (checkout.root / ".git").exists():
        return ""
    try:
        chosen = choices.load(session.vault, checkout)
    except VaultError as error:
        return f"Tell the person: the team's lessons are left out. {error}"
    count -= len(chosen.accepted)
    if chosen.trusted or chosen.declined or count <= 0:
        return ""
    return (
        f"Not in use until the person runs `memory team trust --here`: {counted(count, 'team lesson')} "
        "of this repository."
    )
