"""Decides whether two statements give different answers to one question: a tool, a value or a place."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from vault_tools.guards.claims import quantities
from vault_tools.guards.claims.lexicon import Family, lexicon
from vault_tools.guards.claims.overlap import (
    ONE_WORD,
    SLACK,
    TELLING,
    Overlap,
    drop_light,
    find_rivals,
    has_action,
    overlap,
    weight,
)
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import Term

# These two bound the work of a comparison.
_MAX_ANSWER_PAIRS = 12
_MAX_LITERALS = 6

# Below, the "topic" is the mass that two statements share besides their answers,
# and the "extra" is the weight of what one of them has besides.

# Statements with rival tools ask different questions if both have this much extra. For others it is TELLING.
# If it is lower, this contradiction is missed:
#     Use pnpm workspaces. | Use yarn berry.
_TELLING_BESIDE_TOOLS = 0.85
# With no telling topic, the extra must stay under this beside rival tools.
# If it is lower, this contradiction is missed:
#     Use Jest. | Use Vitest with jsdom and coverage.
_EXTRA_BESIDE_TOOLS = 1.7
# The same beside rival values.
# If it is lower, this contradiction is missed:
#     Use `let` and `const`, never `var`. | Declare variables with `var` for compatibility.
_EXTRA_BESIDE_VALUES = 1.1
# Beside other answers, the extra may be this much for each word of a telling topic.
# If it is lower, this contradiction is missed:
#     Node 22 is required. | Stay on Node 18, newer versions break the build.
_EXTRA_PER_TOPIC_WORD = 2.0
# How much it may be besides.
# If it is lower, this contradiction is missed:
#     The timeout is 30 seconds. | The timeout is 60 seconds in the nginx ingress config.
_EXTRA_ALLOWANCE = 0.5
# Two light words in common are a faint topic.
# If it is higher, this contradiction is missed:
#     Line length is 100. | Wrap at a line length of 80.
_FAINT_TOPIC = 0.4
# With a faint topic, the extra must stay under this.
# If it is much higher, this unrelated pair is reported:
#     Line length is 100. | Commit subjects have a line length of 72.
_EXTRA_BESIDE_FAINT_TOPIC = 1.1
# With no topic at all, it must stay under this.
# If it is much lower, this contradiction is missed:
#     Scripts go in `bin/`. | Keep scripts in the `tools/` directory.
_EXTRA_WITHOUT_TOPIC = 0.5
# With more than this in common, counts or versions in the subject or the scope say where each rule applies.
# If it is much lower, this contradiction is missed:
#     2 reviewers are required. | 3 reviewers are required.
_COMMON_FOR_NUMBERED_SCOPE = 1.5

_BARE_NUMBERS = {"count", "version"}
_STORING_VERBS = "store keep put read"


class _Answers(NamedTuple):
    """A term of each statement, which may be different answers to one question."""

    first: Term
    second: Term
    # None for numbers, and for names that the word lists do not relate.
    family: Family | None

    @property
    def kind(self) -> str:
        return self.family.kind if self.family else "literals"

    @property
    def roles(self) -> set[str]:
        return {self.first.role, self.second.role}


def answer_differently(one: Statement, other: Statement) -> bool:
    """Return whether two statements choose differently in the same matter."""
    possible = islice(_find_answers(one, other), _MAX_ANSWER_PAIRS)
    return any(_answer_one_question(answers, one, other) for answers in possible)


# Finding answers that differ


def _find_answers(one: Statement, other: Statement) -> Iterator[_Answers]:
    for first, second, family in find_rivals(one.terms, other.terms):
        if _can_answer(first, family, one) and _can_answer(second, family, other):
            yield _Answers(first=first, second=second, family=family)
    for first, second in product(_own_literals(one, other), _own_literals(other, one)):
        if _are_rival_numbers(first, second, one, other) or _are_rival_names(first, second, one, other):
            yield _Answers(first=first, second=second, family=None)


def _can_answer(term: Term, family: Family, statement: Statement) -> bool:
    """Return whether a term is a choice within `family`.

    A tool with several uses, such as ruff, is a choice only for the use that the statement names.
    """
    if family.kind != "tools":
        return family.kind != "scopes"
    uses = [use for use in term.families if use.kind == "tools" and use.about & statement.known]
    return not uses or family in uses


def _own_literals(statement: Statement, other: Statement) -> list[Term]:
    own = [term for term in statement.terms if term.key not in other.keys]
    return [term for term in own if _is_literal(term, statement)][:_MAX_LITERALS]


def _is_literal(term: Term, statement: Statement) -> bool:
    """Return whether a term is a number, a name, or whatever is given as the default of something."""
    if term.code or term.kind in ("number", "name", "path"):
        return True
    if "default" in statement.keys and term is statement.terms[-1] and not term.is_light:
        return True
    # One unlisted word after a preposition is probably a name: `Sign with cosign`.
    stands_alone = not (term.previous or term.following or term.text.endswith("s"))
    is_unlisted = term.kind == "plain" and (term.key,) not in lexicon().meanings
    return term.role == "place" and stands_alone and is_unlisted


def _are_rival_numbers(first: Term, second: Term, one: Statement, other: Statement) -> bool:
    """Return whether two terms are different amounts, or versions, of one thing."""
    if not first.quantity or not second.quantity:
        return False
    units = {first.quantity.unit, second.quantity.unit}
    if not units <= _BARE_NUMBERS:
        return len(units) == 1 and quantities.differ(first.quantity, second.quantity, exactly=True)
    # The `Node` of `Node 20`.
    products = {term.previous.key for term in (first, second) if term.previous and _is_product(term.previous)}
    if not quantities.differ(first.quantity, second.quantity, exactly=not products):
        return False
    if products:
        return len(products) == 1
    if first.following and second.following:
        # They must count the same thing.
        return first.following.key in other.known or second.following.key in one.known
    return True


def _is_product(term: Term) -> bool:
    return term.kind == "name" or any(family.kind in ("settings", "scopes") for family in term.families)


def _are_rival_names(first: Term, second: Term, one: Statement, other: Statement) -> bool:
    """Return whether two paths, or two unrelated names, are all that differs between two statements."""
    if first.quantity or second.quantity or "subject" in (first.role, second.role):
        return False
    if "path" in (first.kind, second.kind):
        return first.kind == second.kind and _are_rival_paths(first, second, overlap(one, other))
    if first.kind == second.kind == "plain" and first.role == "place" and not (first.code and second.code):
        return False
    if one.open_ended or other.open_ended or first.role != second.role:
        return False
    if first.families and second.families and first.role != "place":
        return False
    found = overlap(one, other, ignored=_span_keys(first) | _span_keys(second))
    if found.common < ONE_WORD or weight(found.unshared) >= TELLING:
        return False
    # `Run A` and `Run B` can both be done; `Test with A` and `Test with B` choose.
    has_verb = any(term.role == "verb" for term in one.terms + other.terms)
    states_fact = not (has_verb or first.code or second.code)
    return first.role == "place" or (_follows_noun(first) and _follows_noun(second)) or states_fact


def _follows_noun(term: Term) -> bool:
    return term.previous is not None and not term.previous.code and term.previous.role != "verb"


def _are_rival_paths(first: Term, second: Term, found: Overlap) -> bool:
    """Return whether two paths locate the same thing, and neither is inside the other."""
    if first.key.startswith(second.key) or second.key.startswith(first.key):
        return False
    return found.common > 0 and first.role == second.role == "place"


def _span_keys(term: Term) -> set[str]:
    """Return the keys of a term and of the rest of its code span."""
    keys = {term.key}
    while term.code and term.following and term.following.code:
        term = term.following
        keys.add(term.key)
    return keys


# Deciding whether they answer the same question


def _answer_one_question(answers: _Answers, one: Statement, other: Statement) -> bool:
    """Return whether two statements are alike enough, apart from their answers."""
    if _are_circumstances(answers, one, other):
        return False
    if answers.family and one.force == other.force == "may":
        return False
    if answers.family:
        about = answers.family.about
        found = overlap(one, other, ignored={answers.first.key, answers.second.key, *about})
        topic = found.common
        if about & one.known and about & other.known:
            topic += ONE_WORD
    else:
        found = overlap(one, other, ignored=_span_keys(answers.first) | _span_keys(answers.second))
        topic = found.common
    if _ask_different_questions(answers, found, topic):
        return False
    return _is_extra_small(answers.kind, extra=found.greater_weight, topic=topic)


def _ask_different_questions(answers: _Answers, found: Overlap, topic: float) -> bool:
    """Return whether both statements have words of their own that set them apart."""
    kind = answers.kind
    telling = _TELLING_BESIDE_TOOLS if kind == "tools" else TELLING
    if found.contrasted or found.lesser_weight >= max(telling, topic * SLACK):
        return True
    if any(rivals.family.kind == "settings" for rivals in find_rivals(found.left, found.right)):
        return True
    in_different_places = _names_place(found.left) and _names_place(found.right)
    if in_different_places and kind in ("tools", "values", "literals") and "place" not in answers.roles:
        return True
    if kind != "tools" and has_action(found.left) and has_action(found.right):
        return True
    return kind == "settings" and has_action(found.unshared) and found.lesser_weight > 0


def _is_extra_small(kind: str, extra: float, topic: float) -> bool:
    """Return whether what one statement adds is too little to make it about something else."""
    if kind == "tools":
        return topic >= TELLING or extra < _EXTRA_BESIDE_TOOLS
    if kind == "values":
        return topic >= TELLING or extra < _EXTRA_BESIDE_VALUES
    if topic >= TELLING:
        return extra <= topic * _EXTRA_PER_TOPIC_WORD + _EXTRA_ALLOWANCE
    if topic >= _FAINT_TOPIC:
        return extra < _EXTRA_BESIDE_FAINT_TOPIC
    return extra < _EXTRA_WITHOUT_TOPIC


def _names_place(terms: list[Term]) -> bool:
    return any(term.role in ("place", "scope", "subject") for term in drop_light(terms))


def _are_circumstances(answers: _Answers, one: Statement, other: Statement) -> bool:
    """Return whether the two terms say when or to what each rule applies, and not what to do."""
    kind = answers.kind
    roles = answers.roles
    if "condition" in roles:
        return True
    if kind == "tools":
        return False
    if kind == "places":
        return not (roles == {"place"} and _is_about_storing(one) and _is_about_storing(other))
    if kind == "opposites" and "scope" in roles:
        return True
    if roles in ({"subject"}, {"scope"}):
        quantity = answers.first.quantity
        if quantity is None:
            return True
        return quantity.unit in _BARE_NUMBERS and overlap(one, other).common > _COMMON_FOR_NUMBERED_SCOPE
    if kind in ("opposites", "settings"):
        return _picks_out(answers.first, other) and _picks_out(answers.second, one)
    return False


def _is_about_storing(statement: Statement) -> bool:
    return bool(statement.known & lexicon().keys(_STORING_VERBS)) or not has_action(statement.terms)


def _picks_out(term: Term, other: Statement) -> bool:
    """Return whether a term selects some of a thing that `other` names too.

    `Review large changes` picks out some changes; `Use large buffers` says what they should be.
    """
    follows_action = term.previous is not None and has_action([term.previous])
    return follows_action and term.following is not None and term.following.key in other.known
