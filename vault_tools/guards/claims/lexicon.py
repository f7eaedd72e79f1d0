"""What is known about words: their grammar, their synonyms, and which are alternatives to each other."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from vault_tools.guards.claims.word_forms import base_form, base_forms
from vault_tools.guards.claims.word_lists import CHOICES, GRAMMAR, WORDS, read_list

# In a list, this starts a spelling that counts only with a capital or as code, such as `^black`.
_PROPER_MARK = "^"


class Family(NamedTuple):
    """Alternatives to each other, such as npm, pnpm and yarn: one line of choices.txt."""

    # The section: tools, values, opposites, places, settings or scopes.
    kind: str
    number: int
    # The keys of the words that naming a member already implies, such as `dependency` and `install`.
    about: frozenset[str]


class Meaning(NamedTuple):
    """What all the spellings of one thing have in common."""

    key: str
    kind: str


@dataclass
class Lexicon:
    """The word lists, arranged for look-up."""

    # By the base forms of a spelling's words.
    meanings: dict[tuple[str, ...], Meaning] = field(default_factory=dict)
    # By a spelling that counts only with a capital or as code.
    proper: dict[str, Meaning] = field(default_factory=dict)
    # The first words of each longer spelling.
    beginnings: set[tuple[str, ...]] = field(default_factory=set)
    # The base form of each verb, and whether it is hardly ever a noun.
    actions: dict[str, bool] = field(default_factory=dict)
    # The keys of the verbs that say little, such as `keep` and `run`.
    light_verbs: set[str] = field(default_factory=set)
    # By the key of a member.
    families: dict[str, frozenset[Family]] = field(default_factory=dict)

    def keys(self, text: str) -> frozenset[str]:
        """Return the key of each word of a text."""
        keys = set()
        for word in base_forms(text):
            meaning = self.meanings.get((word,))
            keys.add(meaning.key if meaning else word)
        return frozenset(keys)

    def add(self, synonyms: str, kind: str) -> str:
        """Give comma-separated spellings the meaning of the first, and return its key.

        A spelling that has a meaning already keeps it.
        """
        spellings = [spelling.strip() for spelling in synonyms.split(",")]
        if spellings[0].startswith(_PROPER_MARK):
            meaning = Meaning(key=spellings[0], kind=kind)
        else:
            words = base_forms(spellings[0])
            meaning = self.meanings.get(words, Meaning(key=" ".join(words), kind=kind))
        for spelling in spellings:
            if spelling.startswith(_PROPER_MARK):
                self.proper[spelling.removeprefix(_PROPER_MARK)] = meaning
                continue
            words = base_forms(spelling)
            self.meanings.setdefault(words, meaning)
            self.beginnings.update(words[:size] for size in range(1, len(words)))
        return meaning.key


@cache
def lexicon() -> Lexicon:
    """Return the lexicon, which is loaded on first use."""
    known = Lexicon()
    _add_grammar(known)
    _add_words(known)
    _add_choices(known)
    return known


def _add_grammar(known: Lexicon) -> None:
    for line in read_list(GRAMMAR):
        for spelling in line.text.split(","):
            if line.section in ("actions", "sometimes actions"):
                known.actions[base_form(spelling.split()[0])] = line.section == "actions"
            else:
                known.add(spelling, line.section)


def _add_words(known: Lexicon) -> None:
    for line in read_list(WORDS):
        if line.section == "light verbs":
            known.light_verbs.add(known.add(line.text, "light"))
        else:
            known.add(line.text, line.section)


def _add_choices(known: Lexicon) -> None:
    lines = read_list(CHOICES)
    members = []
    for line in lines:
        _, options = line.text.split(":")
        kind = "name" if line.section == "tools" else "plain"
        members.append([known.add(option, kind) for option in options.split("|")])
    # What one family is about may be a member of a later one, so the families come second.
    for number, line in enumerate(lines):
        about, _ = line.text.split(":")
        family = Family(kind=line.section, number=number, about=known.keys(about))
        for key in members[number]:
            known.families[key] = known.families.get(key, frozenset()) | {family}
