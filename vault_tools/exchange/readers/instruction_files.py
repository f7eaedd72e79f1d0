"""Instruction files and the clients' own memories, as one candidate for each rule."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.exchange.items import Found, Item, Options, Skipped
from vault_tools.exchange.readers import markdown_notes
from vault_tools.exchange.sources import Source
from vault_tools.local import bindings
from vault_tools.text.display import one_line
from vault_tools.vault import limits
from vault_tools.vault.format import conversations, editing, front_matter
from vault_tools.vault.secrets.detection import mask_secrets

MOST_LINES = 20_000
NAMES = re.compile(r"(?i)(claude|agents|gemini|grok)(\.local|\.override)?\.md|copilot-instructions\.md")

_NATIVE = re.compile(
    r"(?i)/(\.(claude|grok|cursor)/rules|projects/(-|[a-z]--)[^/]*/memory|\.codex/memories|\.grok/memory(-v2)?)/"
)
_WORKING_FILES = re.compile(r"/(rollout_summaries/|raw_memories\.md|_inbox/)")
_OUR_BLOCK = re.compile(r"(?s)<!-- agent-memory:begin -->.*?(<!-- agent-memory:end -->|\Z)")
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
_MARKER = re.compile(r" *(?:[-*+]|\d+[.)])\s")
# An include, or a line of a memory folder's index: the file that it names is read by itself.
_POINTER = re.compile(r"(@\S+\s*)+|\[[^\]\n]*\]\([^)/\n]+\.md\)(\s*[-—–:].*)?")
_STEPS = re.compile(r"(?i)step|workflow|process|how to|setup|order|releas|步骤|流程")
_SENTENCE_END = r"(?<=\w\w[\w`)])[.!?]\s+(?=[A-Z])|[。！？]"
_FRAGMENT_CHARS = 16
# What introduces a list is repeated in each of its rules.
_LEAD_CHARS = 2_000
_HEADING_CHARS = 200


class Block(NamedTuple):
    kind: str
    text: str
    items: list[str]


class Rule(NamedTuple):
    """`lead` is the sentence that introduces the list that the rule is an item of."""

    headings: list[str]
    lead: str
    text: str


def recognises(source: Source) -> bool:
    if not markdown_notes.recognises(source) or _WORKING_FILES.search(source.origin):
        return False
    if NAMES.fullmatch(source.name) or source.name == "MEMORY.md" or _NATIVE.search(source.origin):
        return True
    is_indexed = source.on_disk is not None and source.on_disk.with_name("MEMORY.md").is_file()
    in_memory = re.search("(?i)/memor(y|ies)/[^/]+$", source.origin)
    return is_indexed and bool(in_memory or b"\ndescription:" in source.head(1000))


def read(source: Source, options: Options) -> Found:
    text = conversations.without_injected(_OUR_BLOCK.sub("", markdown_notes.text(source))).replace(
        "\r\n", "\n"
    )
    limits.require_within("It", text.count("\n") + text.count("\r"), MOST_LINES, "lines")
    front = front_matter.read(text)
    body = text[front.body_start :].strip()
    if (name := front.fields.get("name")) and "description" in front.fields:
        # Claude Code keeps one fact in a file, with its reasons.
        context = str(front.fields["description"])
        rules = [(str(name), f"{context}\n\n{body}".strip(), source.origin)]
    else:
        scope = one_line(", ".join(filter(None, (_subfolder(source), *_globs(front.fields)))), _LEAD_CHARS)
        rules = [(_title(rule), _in_context(rule, scope), "") for rule in split(body)]
    if not rules:
        yield Skipped(source.origin, "It holds no rules of its own.")
    date = markdown_notes.own_date(*map(front.fields.get, ("date", "created"))) or source.modified
    for title, words, identity in rules:
        title = one_line(mask_secrets(title), 72)
        entry = editing.with_fields("---\nkind: fact\n---\n" + words + "\n", {"title": title})
        yield Item(options.guidance, (), title, entry, identity or words, source.origin, date, proposed=True)


def split(body: str) -> Iterator[Rule]:
    headings: dict[int, str] = {}
    section: list[Block] = []
    for block in (*_blocks(body), Block("h1", "", [])):
        if not re.fullmatch(r"h\d", block.kind):
            section.append(block)
            continue
        above = [words for words in headings.values() if not NAMES.match(words)]
        yield from (rule for rule in _rules(section, above) if not _POINTER.fullmatch(rule.text))
        level, section = int(block.kind[1]), []
        headings = {depth: words for depth, words in headings.items() if depth < level} | {level: block.text}


def _rules(section: list[Block], headings: list[str]) -> list[Rule]:
    """A list item or a paragraph is a rule. An example or a table stays with the words that lead to it."""
    rules: list[Rule] = []
    is_open = False
    for block in section:
        last = rules[-1].text if is_open else ""
        leads = len(last) <= _LEAD_CHARS and last.rstrip("*_").endswith((":", "："))
        are_steps = block.kind == "ol" and (leads or _STEPS.search("".join(headings[-1:])))
        are_fragments = sum(len(item.encode()) for item in block.items) < _FRAGMENT_CHARS * len(block.items)
        if block.items and not are_steps and not (leads and are_fragments):
            lead = rules.pop().text if leads else ""
            rules += [Rule(headings, lead, item) for item in block.items if item]
            is_open = False
        elif leads or (is_open and block.kind in ("code", "table")):
            rules[-1] = rules[-1]._replace(text=f"{last}\n\n{block.text}")
        else:
            rules.append(Rule(headings, "", block.text))
            is_open = True
    return rules


def _blocks(body: str) -> Iterator[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    lines = re.split("\r|\n", body)

    def words(node: SyntaxTreeNode) -> str:
        return "\n".join(lines[slice(*node.map or (0, 0))]).rstrip()

    def unmarked(item: str) -> str:
        return textwrap.dedent(_MARKER.sub(lambda marker: " " * len(marker[0]), item, count=1)).strip()

    for node in SyntaxTreeNode(MarkdownIt().enable("table").disable("inline").parse(body)).children:
        if node.type == "heading":
            yield Block(node.tag, one_line(mask_secrets(node.children[0].content), _HEADING_CHARS), [])
        elif node.tag in ("ul", "ol"):
            yield Block(node.tag, words(node), [unmarked(words(item)) for item in node.children])
        elif node.type == "html_block":
            if text := _COMMENT.sub("", words(node)).strip():
                yield Block("p", text, [])
        elif node.tag != "hr":
            yield Block(node.tag, words(node), [])


def _title(rule: Rule) -> str:
    if rule.text.startswith(("```", "~~~", "|", "1.")) and rule.headings:
        return rule.headings[-1]
    # Under "Never do this:", an item alone would say the opposite of the rule.
    lead = re.split(_SENTENCE_END, rule.lead)[-1]
    own = rule.text[:4000].partition("\n\n")[0]
    words = f"{one_line(mask_secrets(lead), 40)} {re.split(_SENTENCE_END, own, maxsplit=1)[0]}"
    return words.replace("**", "").strip().rstrip(".:：")


def _in_context(rule: Rule, scope: str) -> str:
    context = " ".join(filter(None, (" > ".join(rule.headings), scope and f"(applies to {scope})")))
    return "\n\n".join(filter(None, (rule.lead, rule.text, context and f"Context: {context}")))


def _subfolder(source: Source) -> str:
    """An instruction file below a repository's root speaks of that folder only."""
    if not NAMES.fullmatch(source.name):
        return ""
    folders = source.parts[1:-1]
    if source.on_disk and ((root := bindings.checkout_of(source.on_disk.parent).root) / ".git").exists():
        folders = source.on_disk.parent.relative_to(root).parts
    return "" if folders in ((), (".claude",), (".github",)) else "/".join(folders) + "/"


def _globs(fields: dict[str, front_matter.Value]) -> list[str]:
    typed = fields.get("paths") or fields.get("globs") or []
    return [typed] if isinstance(typed, str) else typed
