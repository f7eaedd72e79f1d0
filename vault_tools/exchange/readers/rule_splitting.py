"""Splits the Markdown of an instruction file into single rules."""

import re
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.text.display import one_line
from vault_tools.vault.secrets.detection import mask_secrets

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

# A list's lead and its headings are repeated in each of its rules, so their length is limited.
_LEAD_CHARS = 2_000
_HEADING_CHARS = 200
# Items that are shorter than this on average are words of their lead's sentence, and not rules.
_FRAGMENT_BYTES = 16

_HEADING_TAG = re.compile(r"h(\d)")
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
_LIST_MARKER = re.compile(r" *(?:[-*+]|\d+[.)])\s")
# An include, or a line of a memory folder's index: the file that it names is read by itself.
_POINTER = re.compile(r"(@\S+\s*)+|\[[^\]\n]*\]\([^)/\n]+\.md\)(\s*[-—–:].*)?")
# Under such a heading, a numbered list is one procedure.
_STEPS_HEADING = re.compile(r"(?i)step|workflow|process|how to|setup|order|releas|步骤|流程")


class Rule(NamedTuple):
    """A rule under its headings. `lead` is what introduces the list that it is an item of."""

    headings: list[str]
    lead: str
    text: str


class _Block(NamedTuple):
    """A top-level block of Markdown, with its HTML tag. Only a list has `items`."""

    tag: str
    text: str
    items: tuple[str, ...] = ()


class _Section(NamedTuple):
    headings: list[str]
    blocks: list[_Block]


def split_rules(body: str, ignored_headings: re.Pattern[str]) -> Iterator[Rule]:
    """Yield the rules in `body`. Headings that match `ignored_headings` are no part of their context."""
    for section in _split_sections(body):
        headings = [heading for heading in section.headings if not ignored_headings.match(heading)]
        for rule in _section_rules(section.blocks, headings):
            if not _POINTER.fullmatch(rule.text):
                yield rule


def _split_sections(body: str) -> Iterator[_Section]:
    """Yield the blocks between one heading and the next, with all the headings that they are under."""
    headings: dict[int, str] = {}
    blocks: list[_Block] = []
    for block in _parse_blocks(body):
        heading_tag = _HEADING_TAG.fullmatch(block.tag)
        if heading_tag is None:
            blocks.append(block)
            continue
        yield _Section(list(headings.values()), blocks)
        level = int(heading_tag[1])
        headings = {outer: words for outer, words in headings.items() if outer < level}
        headings[level] = block.text
        blocks = []
    yield _Section(list(headings.values()), blocks)


def _section_rules(blocks: list[_Block], headings: list[str]) -> list[Rule]:
    """Return a rule for each list item and paragraph. Code or a table stays with the words before it."""
    rules: list[Rule] = []
    # Whether the last rule can take in the next block, which a list item cannot.
    is_open = False
    for block in blocks:
        has_lead = is_open and _is_lead(rules[-1].text)
        if _is_list_of_rules(block, has_lead, headings):
            lead = rules.pop().text if has_lead else ""
            rules += [Rule(headings=headings, lead=lead, text=item) for item in block.items if item]
            is_open = False
        elif has_lead or (is_open and block.tag in ("code", "table")):
            last = rules.pop()
            rules.append(last._replace(text=f"{last.text}\n\n{block.text}"))
        else:
            rules.append(Rule(headings=headings, lead="", text=block.text))
            is_open = True
    return rules


def _is_lead(text: str) -> bool:
    """Return whether `text` introduces the block after it."""
    return len(text) <= _LEAD_CHARS and text.rstrip("*_").endswith((":", "："))


def _is_list_of_rules(block: _Block, has_lead: bool, headings: list[str]) -> bool:
    """Return whether each item of the block stands alone, unlike the steps of a procedure or mere words."""
    if not block.items:
        return False
    is_under_steps_heading = bool(headings and _STEPS_HEADING.search(headings[-1]))
    if block.tag == "ol" and (has_lead or is_under_steps_heading):
        return False
    average_bytes = sum(len(item.encode()) for item in block.items) / len(block.items)
    return not (has_lead and average_bytes < _FRAGMENT_BYTES)


def _parse_blocks(body: str) -> Iterator[_Block]:
    """Yield the top-level blocks as they were typed, without comments and horizontal lines."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    lines = re.split("\r|\n", body)
    tokens = MarkdownIt().enable("table").disable("inline").parse(body)
    for node in SyntaxTreeNode(tokens).children:
        if node.type == "heading":
            yield _Block(node.tag, one_line(mask_secrets(node.children[0].content), _HEADING_CHARS))
        elif node.tag in ("ul", "ol"):
            items = tuple(_without_marker(_typed_text(item, lines)) for item in node.children)
            yield _Block(node.tag, _typed_text(node, lines), items)
        elif node.type == "html_block":
            text = _COMMENT.sub("", _typed_text(node, lines)).strip()
            if text:
                yield _Block("p", text)
        elif node.tag != "hr":
            yield _Block(node.tag, _typed_text(node, lines))


def _typed_text(node: "SyntaxTreeNode", lines: list[str]) -> str:
    if node.map is None:
        return ""
    start, end = node.map
    return "\n".join(lines[start:end]).rstrip()


def _without_marker(item: str) -> str:
    """Return a list item without its bullet or number, and without the indent that lined up with it."""
    blanked = _LIST_MARKER.sub(lambda marker: " " * len(marker[0]), item, count=1)
    return textwrap.dedent(blanked).strip()
