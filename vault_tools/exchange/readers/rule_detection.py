"""Tells the rules of an instruction file from its reference matter.

Layout decides in any language: listings, tables and bare code are reference matter. English prose must also
give an order. Prose in another language is taken for a rule, and the person decides in review.
"""

import re

from vault_tools.exchange.readers.rule_splitting import Passage
from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.word_forms import base_form

# A list is one of rules if at least this share of its items give an order or name an action.
_ORDERS_IN_RULE_LIST = 0.5
# About a tenth of English prose is these words. Terse notes have fewer, and other languages next to none.
_ENGLISH_WORDS = {"the", "and", "are", "with", "that", "this", "from"}
_ENGLISH_SHARE = 0.02
# A label with a value of so few words is a setting: "JSX: `react-jsx`".
_SETTING_WORDS = 3

_CODE_OR_TABLE = re.compile(r"(?ms)^\s*(```|~~~).*?(?:^\s*\1|\Z)|^\s*\|[^\n]*")
_CODE_SPAN = re.compile(r"`+[^`]*`+")
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_WORD = re.compile(r"[^\W\d_][\w'’-]*|`")
_LATIN_LETTER = re.compile("[A-Za-z]")
_LETTER = re.compile(r"[^\W\d_]")
# A name, a path or a link, and then what it is: "`src/` - the sources".
_LISTING = re.compile(r"(?:[`\[][^\n]{0,80}?|\S*[/.]\S+|\S+/)(?:\s[-–—→]\s|[:：]\s|$)")
_LABEL = re.compile(r"[^:：\n]{1,40}[:：](?P<value>.*)")

_OBLIGATION = re.compile(
    r"(?i)\b(?:must|should|shall|do not|don['’]t|needs? to|ha(?:ve|s) to|required|forbidden|prohibited"
    r"|not allowed|instead of|preferred)\b"
)
_CLAUSE_END = re.compile(r"[.!?;:]\s+|\s[-–—]\s|\n\s*(?:[-*+]|\d+\.)\s|\n\n|, (?:so|but|then) ")
_OPENING_CONDITION = re.compile(r"(?i)(?:when|whenever|if|unless|before|after|for|to|on|in)\b[^,]*,")
# "Changing the schema" is a rule under a heading that asks for or forbids it, whatever its words.
_NAMES_ACTION = re.compile(r"[A-Za-z-]+ing [^:]*$")
_INFLECTED = re.compile("(?:[^s]s|[^e]ed|ing|[^p]ly)$")
_ORDER_OPENINGS = {
    "do",
    "always",
    "never",
    "avoid",
    "prefer",
    "please",
    "ensure",
    "use",
    "follow",
    "no",
    "only",
}
_DETERMINERS = {"the", "a", "an", "all", "any", "every", "each", "your", "it", "them"}
_AUXILIARIES = {"is", "are", "was", "has", "have", "can", "will", "of"}


def is_english(text: str) -> bool:
    """Return whether a file's prose is in English."""
    words = _WORD.findall(_extract_prose(text).lower())
    return sum(word in _ENGLISH_WORDS for word in words) > len(words) * _ENGLISH_SHARE


def select_rules(passages: list[Passage], needs_order: bool) -> list[Passage]:
    """Return the rules among the items of one list, or a paragraph if it is one.

    With `needs_order`, prose that only describes something is no rule.
    """
    orders = [passage for passage in passages if _gives_order(passage.text)]
    first = passages[0]
    is_under_order = first.is_item and any(map(_orders_what_follows, [first.lead, *first.headings[-1:]]))
    orders_and_actions = [
        passage for passage in passages if passage in orders or _NAMES_ACTION.match(passage.text)
    ]
    is_rule_list = first.is_item and len(orders_and_actions) >= len(passages) * _ORDERS_IN_RULE_LIST

    def is_rule(passage: Passage) -> bool:
        if is_under_order or passage in orders:
            return True
        if _is_reference_by_layout(passage.text):
            return False
        return is_rule_list or not needs_order or not _is_in_latin_script(passage.text)

    return list(filter(is_rule, passages))


def _extract_prose(text: str) -> str:
    """Return `text` without code, tables and emphasis. One backtick stands for each code span."""
    text = _CODE_SPAN.sub("`", _CODE_OR_TABLE.sub("", text))
    return _LINK_TARGET.sub("]", text).replace("*", "").strip()


def _is_reference_by_layout(text: str) -> bool:
    prose = _extract_prose(text)
    if not _LETTER.search(prose) or _LISTING.match(prose):
        return True
    label = _LABEL.fullmatch(prose)
    return bool(label and _is_in_latin_script(label["value"]) and _is_short(label["value"]))


def _is_short(value: str) -> bool:
    return len(value.split()) <= _SETTING_WORDS


def _is_in_latin_script(text: str) -> bool:
    prose = _extract_prose(text)
    return 2 * len(_LATIN_LETTER.findall(prose)) >= len(_LETTER.findall(prose))


def _orders_what_follows(introduction: str) -> bool:
    """Return whether a lead-in or a heading makes an order of whatever is listed below it."""
    prose = _extract_prose(introduction)
    last_clause = _CLAUSE_END.split(prose)[-1]
    words = _WORD.findall(last_clause.lower())
    return bool(_OBLIGATION.search(last_clause) or _ORDER_OPENINGS.intersection(words[:1]))


def _gives_order(text: str) -> bool:
    prose = _extract_prose(text)
    if _OBLIGATION.search(prose):
        return True
    clauses = _CLAUSE_END.split(prose)
    if _LISTING.match(prose):
        # In "`make test` - Run the tests", the verb says what the command does.
        return any(map(_orders_what_follows, clauses))
    return any(map(_is_imperative, clauses))


def _is_imperative(clause: str) -> bool:
    condition = _OPENING_CONDITION.match(clause)
    if condition:
        clause = clause[condition.end() :]
    words = _WORD.findall(clause.lower())
    if len(words) < 2:
        return False
    first, second, *_ = words
    if first in _ORDER_OPENINGS:
        return True
    if second in _AUXILIARIES:
        return False
    return _is_known_verb(first) or (second in _DETERMINERS and _may_be_verb(first))


def _is_known_verb(word: str) -> bool:
    if not _is_uninflected(word):
        return False
    base = base_form(word)
    return base in lexicon().actions or base in lexicon().light_verbs


def _may_be_verb(word: str) -> bool:
    """Return whether an unknown word can be the bare form of a verb, as in "Bisect the failure"."""
    return _is_uninflected(word) and (word,) not in lexicon().meanings


def _is_uninflected(word: str) -> bool:
    return word.isalpha() and not _INFLECTED.search(word)
