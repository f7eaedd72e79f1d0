"""Splits the Markdown of an instruction file into passages, each of which may be a rule."""

import itertools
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
# A longer paragraph introduces the list after it only if it ends in a colon.
_INTRODUCTION_CHARS = 200
# Items that are shorter than this on average are words of their lead's sentence, and not rules.
_FRAGMENT_BYTES = 16

_HEADING_TAG = re.compile(r"h(\d)")
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
_LIST_MARKER = re.compile(r" *(?:[-*+]|\d+[.)])\s")
# The file that it names is read by itself.
_INCLUDE = re.compile(r"(@\S+\.md\s*)+")
_SENTENCE_MARKS = (".", "!", "。", "！")
# Under such a heading, a numbered list is one procedure.
_STEPS_HEADING = re.compile(
    r"(?i)step|workflow|process|how to|setup|order|releas|^\w+ing (a|an|the) |步骤|流程"
)


class Passage(NamedTuple):
    """A paragraph or a list item under its headings. `lead` is what introduces the list."""

    headings: list[str]
    lead: str
    text: str
    is_item: bool = False


class _Block(NamedTuple):
    """A top-level block of Markdown, with its HTML tag. Only a list has `items`."""

    tag: str
    text: str
    items: tuple[str, ...] = ()


class _Section(NamedTuple):
    headings: list[str]
    blocks: list[_Block]


def split_passages(body: str, ignored_headings: re.Pattern[str]) -> Iterator[list[Passage]]:
    """Yield the items of each list, and each paragraph by itself. `ignored_headings` are no context."""
    for section in _split_sections(body):
        headings = [heading for heading in section.headings if not ignored_headings.match(heading)]
        if headings and not section.blocks:
            # The heading is all that is said.
            yield [Passage(headings=headings[:-1], lead="", text=headings[-1])]
        for group in _group_blocks(section.blocks, headings):
            passages = [passage for passage in group if not _INCLUDE.fullmatch(passage.text)]
            if passages:
                yield passages


def _split_sections(body: str) -> Iterator[_Section]:
    """Yield the blocks between one heading and the next, with all the headings that they are under."""
    headings: dict[int, str] = {}
    blocks: list[_Block] = []
    for block in _join_lists(_parse_blocks(body)):
        heading_tag = _HEADING_TAG.fullmatch(block.tag)
        if heading_tag is None:
            blocks.append(block)
            continue
        level = int(heading_tag[1])
        if blocks or level <= max(headings, default=0):
            yield _Section(list(headings.values()), blocks)
        headings = {outer: words for outer, words in headings.items() if outer < level}
        headings[level] = block.text
        blocks = []
    yield _Section(list(headings.values()), blocks)


def _group_blocks(blocks: list[_Block], headings: list[str]) -> Iterator[list[Passage]]:
    """Yield each list's items and each paragraph. Code or a table stays with the words before it."""
    # The text so far that can still take in the next block, or introduce it.
    pending = ""
    for block in blocks:
        if _is_list_of_rules(block, _is_lead(pending), headings):
            lead = pending if _introduces_list(pending) else ""
            if pending and (not lead or _is_sentence(lead) or not any(block.items)):
                yield [Passage(headings, lead="", text=pending)]
            yield [Passage(headings, lead, item, is_item=True) for item in block.items if item]
            pending = ""
        elif pending and (_is_lead(pending) or block.tag in ("code", "table")):
            pending += f"\n\n{block.text}"
        else:
            if pending:
                yield [Passage(headings, lead="", text=pending)]
            pending = block.text
    if pending:
        yield [Passage(headings, lead="", text=pending)]


def _introduces_list(text: str) -> bool:
    """Return whether the text before a list may hold a condition or a prohibition for its items."""
    if _INCLUDE.fullmatch(text):
        return False
    return _is_lead(text) or (len(text) <= _INTRODUCTION_CHARS and "\n\n" not in text)


def _is_sentence(text: str) -> bool:
    return text.endswith(_SENTENCE_MARKS)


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


def _join_lists(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """Yield the blocks, with bullet lists that only a comment or another bullet mark divides as one."""
    for tag, group in itertools.groupby(blocks, key=lambda block: block.tag):
        if tag == "ul":
            lists = list(group)
            items = tuple(item for block in lists for item in block.items)
            yield _Block(tag, "\n".join(block.text for block in lists), items)
        else:
            yield from group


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
