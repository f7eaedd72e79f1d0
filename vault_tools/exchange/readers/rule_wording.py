"""Words the passages of an instruction file so that each can be read alone."""

import re
import textwrap

from vault_tools.exchange.readers.rule_scope import Scope
from vault_tools.exchange.readers.rule_splitting import Passage
from vault_tools.text.display import one_line
from vault_tools.vault import limits
from vault_tools.vault.format import imported_rules
from vault_tools.vault.format.field_values import Fields
from vault_tools.vault.secrets.detection import mask_secrets

# The share of a title for the rule's own words.
_TITLE_WORDS_CHARS = 72
# How much of a rule is searched for its first sentence.
_OPENING_CHARS = 4000
# The scope is repeated in each rule of a file.
_SCOPE_CHARS = 2_000

_SENTENCE_END = re.compile(r"(?<=\w\w[\w`)])[.!?]\s+(?=[A-Z])|[。！？](?=.)")
# How a code block, a table and a numbered list start. None of them has a sentence to be named after.
_NOT_PROSE = ("```", "~~~", "|", "1.")
_CLOSING_MARKS = ".:：。 "


def compose_title(passage: Passage) -> str:
    """Return a rule's first sentence, after its headings and the last sentence of its lead-in.

    Any of those may forbid what the sentence says, in any language, so none is shortened before it is.
    """
    parts = [" > ".join(passage.headings), _SENTENCE_END.split(passage.lead)[-1]]
    if not (passage.text.startswith(_NOT_PROSE) and passage.headings):
        first_paragraph = passage.text[:_OPENING_CHARS].partition("\n\n")[0]
        first_sentence = _SENTENCE_END.split(first_paragraph, maxsplit=1)[0]
        parts.append(one_line(mask_secrets(first_sentence), _TITLE_WORDS_CHARS))
    plain = [part.replace("**", "").rstrip(_CLOSING_MARKS) for part in parts]
    return one_line(mask_secrets(_join(": ", *plain)), limits.TITLE_CHARS)


def compose_body(passage: Passage, scope: Scope) -> str:
    """Return a rule below its scope, its headings and its lead-in."""
    applies = ""
    if scope.patterns:
        applies = f"(applies to {one_line(str(scope), _SCOPE_CHARS)})"
    headings = " > ".join(passage.headings).rstrip(_CLOSING_MARKS)
    if headings:
        headings += ":"
    context = _join("\n", applies, headings, passage.lead)
    return imported_rules.compose(imported_rules.RuleBody(context, passage.text))


def identify(passage: Passage, folder: str, fields: Fields) -> str:
    """Return what tells a rule from all others: the text under which format 1 stored it.

    Marks, rejections and erasures hold its digest, so it never changes.
    """
    globs = fields.get("paths") or fields.get("globs") or fields.get("applyto") or []
    if isinstance(globs, str):
        globs = [globs]
    context = " > ".join(passage.headings)
    scope = one_line(_join(", ", folder, *globs), _SCOPE_CHARS)
    if scope:
        context = _join(" ", context, f"(applies to {scope})")
    if context:
        context = f"Context: {context}"
    lead = passage.lead if passage.lead.rstrip("*_").endswith((":", "：")) else ""
    return _join("\n\n", lead, passage.text, context)


def compose_reference(passages: list[Passage]) -> str:
    """Return passages as one Markdown text, under their headings and lead-ins."""
    blocks = []
    previous = Passage(headings=[], lead="", text="")
    for passage in passages:
        is_new_section = passage.headings != previous.headings
        if is_new_section and passage.headings:
            blocks.append("## " + " > ".join(passage.headings))
        if passage.lead not in ("", previous.text) and (is_new_section or passage.lead != previous.lead):
            blocks.append(passage.lead)
        if passage.is_item:
            blocks.append("- " + textwrap.indent(passage.text, "  ").lstrip())
        else:
            blocks.append(passage.text)
        previous = passage
    return "\n\n".join(blocks) + "\n"


def _join(separator: str, *texts: str) -> str:
    """Join the texts that are not empty."""
    return separator.join(text for text in texts if text)
