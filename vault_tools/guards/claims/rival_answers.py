"""The rule for when two statements give different answers to one question: a tool, a value or a place."""

from collections.abc import Iterator
from itertools import islice, product

from vault_tools.guards.claims import quantities
from vault_tools.guards.claims.lexicon import Family, lexicon
from vault_tools.guards.claims.overlap import SLACK, TELLING, acts, overlap, rivals, weight
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import Term


def answer_differently(one: Statement, other: Statement) -> bool:
    return any(_one_question(one, other, *answers) for answers in islice(_answers(one, other), 12))


def _answers(one: Statement, other: Statement) -> Iterator[tuple[Term, Term, Family | None]]:
    for first, second, family in rivals(one.terms, other.terms):
        if _fits(first, family, one) and _fits(second, family, other):
            yield first, second, family
    left, right = (
        [term for term in own.terms if term.key not in theirs.keys and _is_literal(term, own)]
        for own, theirs in ((one, other), (other, one))
    )
    for first, second in product(left[:6], right[:6]):
        if _other_number(first, second, one, other) or _other_name(first, second, one, other):
            yield first, second, None


def _is_literal(term: Term, statement: Statement) -> bool:
    """A number, a name, or whatever is given as the default of something."""
    default = "default" in statement.keys and term is statement.terms[-1] and term.kind != "light"
    alone = term.role == "place" and not (term.previous or term.following or term.text.endswith("s"))
    unlisted = alone and term.kind == "plain" and (term.key,) not in lexicon().entries
    return term.code or default or unlisted or term.kind in ("number", "name", "path")


def _fits(term: Term, family: Family, statement: Statement) -> bool:
    """A tool with several uses is an answer only for the use that the statement names."""
    uses = [known for known in term.families if known.kind == "tools" and known.about & statement.known]
    return family.kind != "scopes" and (family.kind != "tools" or not uses or family in uses)


def _other_number(first: Term, second: Term, one: Statement, other: Statement) -> bool:
    if not first.quantity or not second.quantity:
        return False
    units = {first.quantity.unit, second.quantity.unit}
    if not units <= {"count", "version"}:
        return len(units) == 1 and quantities.differ(first.quantity, second.quantity, exactly=True)
    products = [term.previous.key for term in (first, second) if term.previous and _is_product(term.previous)]
    if not quantities.differ(first.quantity, second.quantity, exactly=not products):
        return False
    if products:
        return len(set(products)) == 1
    if first.following and second.following:
        return first.following.key in other.known or second.following.key in one.known
    return True


def _is_product(term: Term) -> bool:
    return term.kind == "name" or any(family.kind in ("settings", "scopes") for family in term.families)


def _other_name(first: Term, second: Term, one: Statement, other: Statement) -> bool:
    """Two places, or two names that the word lists do not relate, in statements that are otherwise one."""
    if first.quantity or second.quantity or "subject" in (first.role, second.role):
        return False
    if first.kind == second.kind == "path":
        return _are_located(first, second, one, other) and not (
            first.key.startswith(second.key) or second.key.startswith(first.key)
        )
    if first.kind == second.kind == "plain" and first.role == "place" and not (first.code and second.code):
        return False
    if one.open_ended or other.open_ended or first.role != second.role:
        return False
    if first.families and second.families and first.role != "place":
        return False
    found = overlap(one, other, _spelling(first) | _spelling(second))
    # `Run A` and `Run B` can both be done; `Test with A` and `Test with B` choose.
    attribute = first.previous is not None and not first.previous.code and first.previous.role != "verb"
    stated = not any(term.role == "verb" for term in one.terms + other.terms)
    chooses = first.role == "place" or attribute or (stated and any(not term.code for term in found.shared))
    return chooses and found.common >= 1 and weight(found.left + found.right) < TELLING


def _are_located(first: Term, second: Term, one: Statement, other: Statement) -> bool:
    common = overlap(one, other).common
    return common >= TELLING or (common > 0 and first.role == second.role == "place")


def _spelling(term: Term) -> set[str]:
    """The keys of a term and of the rest of its code span."""
    keys = {term.key}
    while term.code and term.following and term.following.code:
        term = term.following
        keys.add(term.key)
    return keys


def _one_question(one: Statement, other: Statement, first: Term, second: Term, family: Family | None) -> bool:
    kind = family.kind if family else ""
    about = family.about if family else frozenset()
    if _are_circumstances(first, second, kind, one, other) or (one.force == other.force == "may" and kind):
        return False
    found = overlap(
        one, other, about | ({first.key, second.key} if family else _spelling(first) | _spelling(second))
    )
    less, more = sorted((weight(found.left), weight(found.right)))
    topic = found.common + bool(about & one.known and about & other.known)
    if found.contrasted or less >= max(TELLING + 0.1 * (kind == "tools"), topic * SLACK):
        return False
    if any(also.kind == "settings" for *_, also in rivals(found.left, found.right)):
        return False
    if (
        "place" not in (first.role, second.role)
        and kind in ("tools", "values", "")
        and _is_placed(found.left)
        and _is_placed(found.right)
    ):
        return False
    if kind != "tools" and acts(found.left) and acts(found.right):
        return False
    if kind == "settings" and (acts(found.left) or acts(found.right)) and less:
        return False
    if kind in ("tools", "values"):
        return topic >= TELLING or more < (1.7 if kind == "tools" else 1.1)
    return more <= topic * 2 + 0.5 if topic >= TELLING else more < 0.5 or (topic >= 0.4 and more < 1.1)


def _is_placed(terms: list[Term]) -> bool:
    return any(term.role in ("place", "scope", "subject") and term.kind != "light" for term in terms)


def _are_circumstances(first: Term, second: Term, kind: str, one: Statement, other: Statement) -> bool:
    """Whether the two terms say when or to what each rule applies, and not what to do."""
    if "condition" in (first.role, second.role):
        return True
    if kind == "tools":
        return False
    if kind == "places":
        kept = all(
            side.known & lexicon().keys("store keep put read") or not acts(side.terms)
            for side in (one, other)
        )
        return not (kept and first.role == second.role == "place")
    if kind == "opposites" and "scope" in (first.role, second.role):
        return True
    if first.role == second.role and first.role in ("subject", "scope"):
        if first.quantity:
            return overlap(one, other).common > 1.5 and first.quantity.unit in ("count", "version")
        return True
    return kind in ("opposites", "settings") and _picks_out(first, other) and _picks_out(second, one)


def _picks_out(term: Term, other: Statement) -> bool:
    """`Review large changes` picks out some changes; `Use large buffers` says what they should be."""
    verb = term.previous
    acted_on = verb is not None and verb.role == "verb" and verb.kind != "light"
    return acted_on and term.following is not None and term.following.key in other.known
