"""Decides whether one statement asks for the very thing that another rules out."""

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.overlap import (
    SLACK,
    TELLING,
    Overlap,
    drop_light,
    has_action,
    have_rivals,
    mass,
    orders_differ,
    overlap,
    weight,
)
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import LIMITING, Term

# A demand with a verb of its own breaks a ban only if they have this much in common.
# If it is higher, this contradiction is missed:
#     You should never touch the vendor directory. |
#     Fix bugs directly in the vendor directory by editing the files.
_COMMON_DESPITE_OTHER_VERB = 2.0
# How much a demand may add to a ban, for each word in common.
# If it is lower, this contradiction is missed:
#     Don't use decorators. | Decorators are encouraged for cross-cutting concerns.
_EXTRA_PER_COMMON_WORD = 2.0
# The same, where the ban is only the `B` of `A instead of B`.
# If it is higher, this unrelated pair is reported:
#     Use parameters instead of global state. | Use global state for the plugin registry cache.
_EXTRA_PER_REJECTED_WORD = 1.0
# How much it may add besides.
# If it is higher, this unrelated pair is reported:
#     Never store card numbers. | Store the last four digits of the card for display.
_EXTRA_ALLOWANCE = 0.5

# A ban that holds in these holds everywhere.
_EVERYWHERE = "code repo app everyone"


def forbids(ban: Statement, demand: Statement) -> bool:
    """Return whether `ban`, which forbids or waives something, rules out what `demand` asks or allows."""
    if ban.force == "optional" and demand.force == "may":
        return False
    banned = [term for term in demand.terms if term.key in ban.keys]
    if mass(banned) < TELLING or all(term.role in LIMITING for term in banned):
        return False
    if ban.open_ended and all(term.role == "subject" for term in ban.terms):
        return False
    found = overlap(ban, demand)
    if _apply_apart(ban, demand, found) or _is_narrower(ban, demand, found) or _has_other_object(ban, found):
        return False
    return _bans_tool(ban, banned) or _asks_for_it(ban, demand, banned, found)


def _apply_apart(ban: Statement, demand: Statement, found: Overlap) -> bool:
    """Return whether the two speak of different things, places, amounts or times."""
    if found.contrasted or have_rivals(ban, demand) or orders_differ(ban, demand):
        return True
    everywhere = lexicon().keys(_EVERYWHERE)
    is_local = any(term.role in ("subject", "place") and term.key not in everywhere for term in found.left)
    if is_local and any(term.role in ("place", *LIMITING) for term in found.right):
        return True
    return any(term.quantity for term in found.left) and any(term.quantity for term in found.right)


def _is_narrower(ban: Statement, demand: Statement, found: Overlap) -> bool:
    """Return whether the ban depends on something that the demand does not mention."""
    essential = [term for term in drop_light(ban.terms) if term.role not in ("exception", "tail")]
    missing = [term for term in essential if term in found.left]
    # Code is literal: the same word in another clause of the demand is not that code.
    lacks_code = any(term.code and term.key not in demand.keys for term in essential)
    return mass(missing) > found.common * SLACK or has_action(missing) or lacks_code


def _has_other_object(ban: Statement, found: Overlap) -> bool:
    """Return whether the demand has an object, and none of the ban's."""
    objects = [term for term in ban.terms if term.role == "object"]
    if not objects or not all(term in found.left for term in objects):
        return False
    return any(term.role == "object" for term in found.right)


def _bans_tool(ban: Statement, banned: list[Term]) -> bool:
    """Return whether the ban is `Never use X`, which any use of X breaks."""
    if any(term.role == "verb" and term.key != "run" for term in ban.terms):
        return False
    return any(term.kind == "name" and (term.families or term.role != "subject") for term in banned)


def _asks_for_it(ban: Statement, demand: Statement, banned: list[Term], found: Overlap) -> bool:
    """Return whether the banned thing is the point of the demand.

    `Reset mocks` and `Mocks are slow` take mocks for granted, and do not ask for them.
    """
    extra = drop_light(found.right)
    if demand.force == "may":
        return not has_action(extra)
    is_described = any(term.role not in LIMITING for term in extra)
    if is_described and all(term.role == "subject" for term in banned):
        return False
    if has_action(extra):
        if any(term.role == "verb" and term.key not in ("add", "run") for term in found.left):
            return False
        return found.common >= _COMMON_DESPITE_OTHER_VERB and weight(extra) <= found.common
    if ban.aside:
        return weight(extra) <= mass(banned) * _EXTRA_PER_REJECTED_WORD + _EXTRA_ALLOWANCE
    return weight(extra) <= found.common * _EXTRA_PER_COMMON_WORD + _EXTRA_ALLOWANCE
