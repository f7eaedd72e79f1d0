"""Works out an erasure from what was asked. It changes nothing."""

from collections.abc import Collection, Sequence

from vault_tools.erasure import blanking, commit_messages, quotations, side_files, targets
from vault_tools.erasure.criteria import Criteria
from vault_tools.erasure.inventory import Inventory, Version
from vault_tools.erasure.selection import Selection


def select(inventory: Inventory, sought: Criteria, paths: Sequence[str] = ()) -> Selection:
    found = Selection(inventory, sought)
    for path in paths:
        targets.by_path(found, path)
    if sought.words:
        targets.by_topic(found)
    blanking.blank(found)
    targets.with_originals(found)
    if not sought.blanks:
        quotations.learn(found)
    return completed(found)


def again(inventory: Inventory, sought: Criteria, remnants: Collection[str]) -> Selection:
    """What the same search still finds afterwards, with the quotations that it had learned."""
    found = Selection(inventory, sought)
    if sought.words:
        targets.by_topic(found, remnants)
    blanking.blank(found)
    return completed(found)


def completed(found: Selection) -> Selection:
    """Adds what follows from the versions that are taken."""
    inventory, sought = found.inventory, found.sought
    quotations.take_quotations(found)
    commit_messages.reword(found)
    found.notes = side_files.find(inventory.vault, sought)
    for its_id in inventory.strays():
        content = inventory.opened(Version("", its_id))
        text = content.readable if content else ""
        if sought.has_topic(text) or sought.has_quote(text) or sought.blanked(text) != text:
            found.strays.append(its_id)
    return found
