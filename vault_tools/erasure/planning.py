"""Works out an erasure from what was asked. It changes nothing."""

from collections.abc import Collection, Sequence

from vault_tools.erasure import blanking, messages, notes, quoting, targets
from vault_tools.erasure.census import Census, Version
from vault_tools.erasure.draft import Draft
from vault_tools.erasure.sought import Sought


def draft(census: Census, sought: Sought, paths: Sequence[str] = ()) -> Draft:
    found = Draft(census, sought)
    for path in paths:
        targets.by_path(found, path)
    if sought.words:
        targets.by_topic(found)
    blanking.blank(found)
    targets.with_originals(found)
    if not sought.blanks:
        quoting.learn(found)
    return completed(found)


def again(census: Census, sought: Sought, remnants: Collection[str]) -> Draft:
    """What the same search still finds afterwards, with the quotations that it had learned."""
    found = Draft(census, sought)
    if sought.words:
        targets.by_topic(found, remnants)
    blanking.blank(found)
    return completed(found)


def completed(found: Draft) -> Draft:
    """Adds what follows from the versions that are taken."""
    census, sought = found.census, found.sought
    quoting.take_quotations(found)
    messages.reword(found)
    found.notes = notes.find(census.vault, sought)
    for its_id in census.strays():
        content = census.opened(Version("", its_id))
        text = content.readable if content else ""
        if sought.has_topic(text) or sought.has_quote(text) or sought.blanked(text) != text:
            found.strays.append(its_id)
    return found
