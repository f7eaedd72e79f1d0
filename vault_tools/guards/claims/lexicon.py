"""What is known about words: their grammar, their synonyms, and which are alternatives to each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

HAN = "\u3400-\u9fff"
# A word, flag, file name or path; or one Chinese character.
PIECE = rf"[{HAN}]|(?:--?|!)[a-zA-Z][\w-]*|[.~/@*]*[^\W_{HAN}]+(?:[./*_-]+[^\W_{HAN}]+)*(?:/|\+\+|#)?"
_JOINED = r"^`?-|[a-z][./][a-z]"
_DASHES = r"(?<=[^\W_])[-_](?=[^\W_])"
_INFLECTION = re.compile(r"(?<=\w\w)(?:ies|ied)$|(?<=\w\w[^su])s$|(?<=\w{3})(?:ing|(?<!e)ed)$|(?<=\w{5})ly$")
_IRREGULAR = {"used": "use", "prs": "pr", "ids": "id", "dbs": "db", "mrs": "mr"}
# Words whose ending is not an inflection, or changes the meaning.
_WHOLE = {
    *("using", "string", "styling", "typing", "typed", "setting", "windows", "https", "dropped"),
    *("called", "owned", "owns", "blocking", "staging", "warning", "rolling", "floating", "exported", "note"),
    *("directly", "strictly", "exactly", "usually", "generally", "normally", "completely", "currently"),
    *("clearly", "refreshed", "theme", "stripe", "pipe", "site", "fine", "none", "news"),
}


class Family(NamedTuple):
    """Alternatives. Naming one of them already implies the words in `about`."""

    kind: str
    number: int
    about: frozenset[str]


class Entry(NamedTuple):
    key: str
    kind: str


@dataclass
class Lexicon:
    entries: dict[tuple[str, ...], Entry] = field(default_factory=dict)
    # Spellings that count only with a capital or as code.
    proper: dict[str, Entry] = field(default_factory=dict)
    beginnings: set[tuple[str, ...]] = field(default_factory=set)
    # The stem of each verb, and whether it is hardly ever a noun.
    actions: dict[str, bool] = field(default_factory=dict)
    verbs: set[str] = field(default_factory=set)
    families: dict[str, frozenset[Family]] = field(default_factory=dict)

    def learn(self, spellings: str, kind: str) -> str:
        names = [name.strip() for name in spellings.split(",")]
        if names[0].startswith("^"):
            entry = Entry(names[0], kind)
        else:
            entry = self.entries.get(_stems(names[0]), Entry(" ".join(_stems(names[0])), kind))
        for name in names:
            if name.startswith("^"):
                self.proper[name[1:]] = entry
                continue
            stems = _stems(name)
            self.entries.setdefault(stems, entry)
            self.beginnings.update(stems[:size] for size in range(1, len(stems)))
        return entry.key

    def keys(self, text: str) -> frozenset[str]:
        return frozenset(self.entries.get((word,), Entry(word, "")).key for word in _stems(text))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = _IRREGULAR.get(word, word)
    if word in _WHOLE or not word.isalpha() or len(word) < 4:
        return word
    root = _INFLECTION.sub(lambda ending: "y" if ending[0] in ("ies", "ied") else "", word)
    if root in _WHOLE:
        return root
    if word.endswith("ings"):
        return stem(root)
    root = re.sub(r"(?<=\w\w)([bglmnprt])\1$", r"\1", root.removesuffix("e") if len(root) > 3 else root)
    return re.sub(r"(?<=\w{3})i[sz](?:ation)?$", "iz", root)


def undash(text: str) -> str:
    """Hyphens and underscores part words, except inside flags, file names and paths."""
    return re.sub(
        r"[!-~]+", lambda run: run[0] if re.search(_JOINED, run[0]) else re.sub(_DASHES, " ", run[0]), text
    )


def _stems(text: str) -> tuple[str, ...]:
    text = text.lower()
    if text.isascii() and text.replace(" ", "").isalnum():
        return tuple(map(stem, text.split()))
    return tuple(map(stem, re.findall(PIECE, undash(text))))


def _lines(name: str) -> Iterator[tuple[str, str]]:
    section = ""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            yield section, line


@cache
def lexicon() -> Lexicon:
    known = Lexicon()
    for kind, line in _lines("grammar.txt"):
        for spelling in line.split(","):
            if kind.endswith("actions"):
                known.actions[stem(spelling.split()[0])] = kind == "actions"
            else:
                known.learn(spelling, kind)
    for kind, line in _lines("words.txt"):
        key = known.learn(line, kind.removesuffix(" verbs"))
        if kind == "light verbs":
            known.verbs.add(key)
    choices = [(kind, *line.split(":")) for kind, line in _lines("choices.txt")]
    members = [
        [known.learn(option, "name" if kind == "tools" else "plain") for option in options.split("|")]
        for kind, _, options in choices
    ]
    for number, ((kind, about, _), keys) in enumerate(zip(choices, members, strict=True)):
        family = Family(kind, number, known.keys(about))
        for key in keys:
            known.families[key] = known.families.get(key, frozenset()) | {family}
    return known
