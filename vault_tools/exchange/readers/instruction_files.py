"""Reads instruction files and the clients' own memories, as one candidate for each rule."""

import re
from typing import NamedTuple

from vault_tools.exchange.items import Found, Item, Options, Skipped
from vault_tools.exchange.readers import markdown_notes
from vault_tools.exchange.readers.rule_splitting import Rule, split_rules
from vault_tools.exchange.sources import Source
from vault_tools.local import bindings
from vault_tools.text.display import one_line
from vault_tools.vault import limits
from vault_tools.vault.format import conversations, editing, front_matter
from vault_tools.vault.secrets.detection import mask_secrets

NAMES = re.compile(r"(?i)(claude|agents|gemini|grok)(\.local|\.override)?\.md|copilot-instructions\.md")

# Each line can become a candidate.
_MAX_LINES = 20_000
# How much of a file is searched for the front matter of a memory.
_SAMPLE_BYTES = 1000
_TITLE_CHARS = 72
# The lead's share of a title, which leaves room for the rule's own words.
_TITLE_LEAD_CHARS = 40
# How much of a rule is searched for its first sentence.
_OPENING_CHARS = 4000
# The scope is repeated in each rule of a file.
_SCOPE_CHARS = 2_000

_MEMORY_INDEX = "MEMORY.md"
_CLIENT_FOLDER = re.compile(
    r"(?i)/(\.(claude|grok|cursor)/rules|projects/(-|[a-z]--)[^/]*/memory|\.codex/memories|\.grok/memory(-v2)?)/"
)
_IN_MEMORY_FOLDER = re.compile("(?i)/memor(y|ies)/[^/]+$")
# The raw material from which a client distils its memories.
_WORKING_FILES = re.compile(r"/(rollout_summaries/|raw_memories\.md|_inbox/)")
# An instruction file in one of these speaks of the whole repository.
_TOP_FOLDERS = ((), (".claude",), (".github",))
_OUR_BLOCK = re.compile(r"(?s)<!-- agent-memory:begin -->.*?(<!-- agent-memory:end -->|\Z)")
_SENTENCE_END = re.compile(r"(?<=\w\w[\w`)])[.!?]\s+(?=[A-Z])|[。！？]")
# How a code block, a table and a numbered list start. None of them has a sentence to be named after.
_NOT_PROSE = ("```", "~~~", "|", "1.")


class _Fact(NamedTuple):
    title: str
    text: str
    identity: str


def recognises(source: Source) -> bool:
    """Return whether the file holds instructions or a client's memories, by its name and its folder."""
    if not markdown_notes.recognises(source) or _WORKING_FILES.search(source.origin):
        return False
    if NAMES.fullmatch(source.name) or source.name == _MEMORY_INDEX or _CLIENT_FOLDER.search(source.origin):
        return True
    if source.on_disk is None or not source.on_disk.with_name(_MEMORY_INDEX).is_file():
        return False
    return bool(_IN_MEMORY_FOLDER.search(source.origin)) or b"\ndescription:" in source.head(_SAMPLE_BYTES)


def read(source: Source, options: Options) -> Found:
    """Yield each rule of the file as a fact to propose."""
    text = _read_own_text(source)
    front = front_matter.read(text)
    facts = _find_facts(source, front.fields, text[front.body_start :].strip())
    if not facts:
        yield Skipped(source.origin, "It holds no rules of its own.")
    date = markdown_notes.first_date(front.fields.get("date"), front.fields.get("created"))
    for fact in facts:
        title = one_line(mask_secrets(fact.title), _TITLE_CHARS)
        yield Item(
            area=options.guidance,
            folders=(),
            name=title,
            text=editing.with_fields(f"---\nkind: fact\n---\n{fact.text}\n", {"title": title}),
            identity=fact.identity,
            origin=source.origin,
            date=date or source.modified,
            proposed=True,
        )


def _read_own_text(source: Source) -> str:
    """Return the file's text without what Agent Memory itself put there."""
    text = _OUR_BLOCK.sub("", markdown_notes.read_text(source))
    text = conversations.without_injected(text).replace("\r\n", "\n")
    limits.require_within("It", text.count("\n") + text.count("\r"), _MAX_LINES, "lines")
    return text


def _find_facts(source: Source, fields: dict[str, front_matter.Value], body: str) -> list[_Fact]:
    if fields.get("name") and "description" in fields:
        # Claude Code keeps one fact in a file, with its reasons.
        text = f"{fields['description']}\n\n{body}".strip()
        return [_Fact(title=str(fields["name"]), text=text, identity=source.origin)]
    scope = _scope(source, fields)
    facts = []
    for rule in split_rules(body, ignored_headings=NAMES):
        text = _with_context(rule, scope)
        # Its words are all that tells a rule from the others in its file.
        facts.append(_Fact(title=_title(rule), text=text, identity=text))
    return facts


def _title(rule: Rule) -> str:
    """Return the rule's first sentence, after the last sentence of its lead."""
    if rule.text.startswith(_NOT_PROSE) and rule.headings:
        return rule.headings[-1]
    # Under "Never do this:", an item alone would say the opposite of the rule.
    lead = _SENTENCE_END.split(rule.lead)[-1]
    first_paragraph = rule.text[:_OPENING_CHARS].partition("\n\n")[0]
    first_sentence = _SENTENCE_END.split(first_paragraph, maxsplit=1)[0]
    title = f"{one_line(mask_secrets(lead), _TITLE_LEAD_CHARS)} {first_sentence}"
    return title.replace("**", "").strip().rstrip(".:：")


def _with_context(rule: Rule, scope: str) -> str:
    """Return the rule so that it can be read alone: with its lead, its headings and where it applies."""
    context = " > ".join(rule.headings)
    if scope:
        context = _join(" ", context, f"(applies to {scope})")
    if context:
        context = f"Context: {context}"
    return _join("\n\n", rule.lead, rule.text, context)


def _scope(source: Source, fields: dict[str, front_matter.Value]) -> str:
    """Return the folder and the globs that the file's rules are limited to, if any."""
    globs = fields.get("paths") or fields.get("globs") or []
    if isinstance(globs, str):
        globs = [globs]
    return one_line(_join(", ", _subfolder(source), *globs), _SCOPE_CHARS)


def _subfolder(source: Source) -> str:
    """Return the folder of an instruction file below a repository's root, which limits its rules."""
    if not NAMES.fullmatch(source.name):
        return ""
    folders = source.folder[1:]
    if source.on_disk:
        root = bindings.checkout_of(source.on_disk.parent).root
        if (root / ".git").exists():
            folders = source.on_disk.parent.relative_to(root).parts
    if folders in _TOP_FOLDERS:
        return ""
    return "/".join(folders) + "/"


def _join(separator: str, *texts: str) -> str:
    """Join the texts that are not empty."""
    return separator.join(text for text in texts if text)
