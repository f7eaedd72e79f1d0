"""The body of an imported rule: its context as a block quote, and then the rule's own words."""

import re
from typing import NamedTuple

from vault_tools.vault.format import format_1

_QUOTED_CONTEXT = re.compile(r"(?P<quote>(?:>.*\n)+)\s*\n(?P<words>(?s:.+))")
_QUOTE_MARK = re.compile(r"(?m)^> ?")


class RuleBody(NamedTuple):
    """A rule's own words, and the headings, scope and lead-in that it stood under."""

    context: str
    words: str


def compose(body: RuleBody) -> str:
    """Return the text to store. The context comes first, since it may forbid what follows."""
    if not body.context:
        return body.words
    quote = "\n".join(f"> {line}".rstrip() for line in body.context.splitlines())
    return f"{quote}\n\n{body.words}"


def parse(text: str) -> RuleBody:
    """Return the parts of a stored rule."""
    text = text.strip()
    found = _QUOTED_CONTEXT.fullmatch(text)
    if found:
        return RuleBody(context=_QUOTE_MARK.sub("", found["quote"]).strip(), words=found["words"])
    context, words = format_1.split_rule(text)
    return RuleBody(context, words)
