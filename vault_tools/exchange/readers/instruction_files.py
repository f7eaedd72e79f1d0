"""Reads instruction files and the clients' own memories: a candidate for each rule, a note of the rest."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange.items import INCLUDE_MARK, Found, Item, Notice, Options, RulesRead, Skipped
from vault_tools.exchange.readers import markdown_notes, rule_includes, rule_scope, rule_wording
from vault_tools.exchange.readers.rule_scope import Scope
from vault_tools.exchange.readers.rule_splitting import Passage, split_passages
from vault_tools.exchange.sources import Source, explain_unreadable
from vault_tools.text.context_markers import without_injected
from vault_tools.text.display import one_line
from vault_tools.text.phrases import sentences
from vault_tools.triggers.syntax import MalformedTrigger
from vault_tools.vault import limits
from vault_tools.vault.format import editing, front_matter
from vault_tools.vault.format.field_values import Fields
from vault_tools.vault.secrets.detection import mask_secrets

NAMES = re.compile(
    r"(CLAUDE|AGENTS|GEMINI|GROK)(\.local|\.override)?\.md|copilot-instructions\.md|\.(cursor|cline|windsurf)rules"
)

# Each line can become a candidate.
_MAX_LINES = 20_000
# How much of a file is searched for the front matter of a memory.
_SAMPLE_BYTES = 1000
_MEMORY_TITLE_CHARS = 72

_NAMES_IN_ANY_CASE = re.compile(NAMES.pattern, re.IGNORECASE)
_MEMORY_INDEX = "MEMORY.md"
_RULES_FOLDER = re.compile(r"(?i)/(\.(claude|grok|cursor)/rules|\.clinerules|\.github/instructions)/")
_MEMORY_FOLDER = re.compile(
    r"(?i)/(projects/(-|[a-z]--)[^/]*/memory|\.claude/memory|\.codex/memories|\.grok/memory(-v2)?)/"
)
_IN_MEMORY_FOLDER = re.compile("(?i)/memor(y|ies)/[^/]+$")
# The raw material from which a client distils its memories.
_WORKING_FILES = re.compile(r"/(rollout_summaries/|raw_memories\.md|_inbox/)")
_OUR_BLOCK = re.compile(r"(?s)<!-- agent-memory:begin -->.*?(<!-- agent-memory:end -->|\Z)")
# A line of a memory folder's index: the file that it names is read by itself.
_INDEX_LINE = re.compile(r"\[[^\]\n]*\]\([^)/\n]+\.md\)(\s*[-—–:].*)?")


class _File(NamedTuple):
    """An instruction file. `folder` is the one that its rules are limited to."""

    source: Source
    folder: str
    fields: Fields
    body: str

    @property
    def scope(self) -> Scope:
        return Scope(self.folder, rule_scope.globs_in(self.fields))

    @property
    def is_one_memory(self) -> bool:
        """Whether it is one of Claude Code's files that hold a single fact, with its reasons."""
        return bool(self.fields.get("name")) and "description" in self.fields and not self.scope.globs

    @property
    def date(self) -> float:
        stated = markdown_notes.first_date(self.fields.get("date"), self.fields.get("created"))
        return stated or self.source.modified

    def split(self) -> list[list[Passage]]:
        return list(split_passages(self.body, ignored_headings=_NAMES_IN_ANY_CASE))

    def identity_of(self, passage: Passage) -> str:
        return rule_wording.identify(passage, self.folder, self.fields)


class _Fact(NamedTuple):
    """A rule or a memory, as it is proposed."""

    title: str
    text: str
    identity: str
    triggers: list[str]


def recognises(source: Source) -> bool:
    """Return whether the file holds instructions or a client's memories, by its name and its folder."""
    if _WORKING_FILES.search(source.origin):
        return False
    if _has_instruction_name(source):
        return not source.suffix or markdown_notes.recognises(source)
    if not markdown_notes.recognises(source):
        return False
    return bool(_RULES_FOLDER.search(source.origin)) or _holds_memories(source)


def is_instruction_name(name: str, is_at_root: bool) -> bool:
    """Return whether clients load a file of this name. `docs/gemini.md` is only a page about one."""
    names = _NAMES_IN_ANY_CASE if is_at_root else NAMES
    return bool(names.fullmatch(name))


def recognises_origin(origin: str) -> bool:
    """Return whether the path from which an entry was imported is that of such a file, even if it is gone."""
    name = origin.rpartition("/")[2]
    is_in_client_folder = _RULES_FOLDER.search(origin) or _MEMORY_FOLDER.search(origin)
    return bool(_NAMES_IN_ANY_CASE.fullmatch(name) or name == _MEMORY_INDEX or is_in_client_folder)


def read(source: Source, options: Options) -> Found:
    """Yield the rules of a file and of those that it imports, and a note of each one's reference matter."""
    file = _load(source, _folder_of(source))
    includes = list(rule_includes.follow(source))
    own = list(_read_file(file, source.origin, options))
    if not includes and not any(isinstance(found, Item) for found in own):
        yield Skipped(source.origin, "It holds no rules of its own.")
    yield from own
    for included in includes:
        if isinstance(included, Skipped):
            yield included
        else:
            yield from _read_included(included, file, options)


def list_wordings(source: Source) -> set[str]:
    """Return each text under which an import, of this release or an earlier one, stores a part of a file."""
    file = _load(source, _folder_of(source))
    wordings = set()
    for passages in file.split():
        for passage in passages:
            wordings |= {rule_wording.compose_body(passage, file.scope), file.identity_of(passage)}
    return wordings


def _has_instruction_name(source: Source) -> bool:
    is_named_by_person = not source.folder
    is_in_root = source.on_disk is not None and os.path.exists(source.on_disk.with_name(".git"))
    return is_instruction_name(source.name, is_at_root=is_named_by_person or is_in_root)


def _holds_memories(source: Source) -> bool:
    if source.name == _MEMORY_INDEX or _MEMORY_FOLDER.search(source.origin):
        return True
    if source.on_disk is None or not source.on_disk.with_name(_MEMORY_INDEX).is_file():
        return False
    return bool(_IN_MEMORY_FOLDER.search(source.origin)) or b"\ndescription:" in source.head(_SAMPLE_BYTES)


def _folder_of(source: Source) -> str:
    if _NAMES_IN_ANY_CASE.fullmatch(source.name):
        return rule_scope.folder_of_file(source)
    if _RULES_FOLDER.search(source.origin):
        return rule_scope.folder_of_rules_folder(source)
    return ""


def _load(source: Source, folder: str) -> _File:
    """Read a file, without what Agent Memory itself put there."""
    text = _OUR_BLOCK.sub("", markdown_notes.read_text(source))
    text = without_injected(text).replace("\r\n", "\n")
    limits.require_within("It", text.count("\n") + text.count("\r"), _MAX_LINES, "lines")
    front = front_matter.read(text)
    return _File(source, folder, front.fields, text[front.body_start :].strip())


def _read_included(included: rule_includes.Included, including: _File, options: Options) -> Found:
    """Read an imported file. Unless a client loads it by itself, its rules are those of the including one."""
    source = included.source
    origin = f"{including.source.origin}{INCLUDE_MARK}{included.path}"
    folder = including.folder
    if recognises(source):
        origin = source.origin
        folder = _folder_of(source)
    try:
        yield from _read_file(_load(source, folder), origin, options)
    except VaultError as error:
        yield Skipped(source.origin, sentences(error.message, error.hint))
    except OSError as error:
        yield Skipped(source.origin, explain_unreadable(error))


def _read_file(file: _File, origin: str, options: Options) -> Found:
    if file.is_one_memory:
        memory = _Fact(
            title=one_line(mask_secrets(str(file.fields["name"])), _MEMORY_TITLE_CHARS),
            text=f"{file.fields['description']}\n\n{file.body}".strip(),
            identity=file.source.origin,
            triggers=[],
        )
        yield _to_item(memory, file, origin, options)
        return

    triggers = []
    for pattern in file.scope.patterns:
        try:
            triggers.append(rule_scope.trigger_for(pattern))
        except MalformedTrigger as error:
            yield Notice(f"{origin}: {pattern} is in its rules' text, but is no trigger: {error}.")

    identities = []
    reference = []
    for passage, is_rule in _classify(file):
        identity = file.identity_of(passage)
        identities.append(identity)
        if is_rule:
            rule = _Fact(
                title=rule_wording.compose_title(passage),
                text=rule_wording.compose_body(passage, file.scope),
                identity=identity,
                triggers=triggers,
            )
            yield _to_item(rule, file, origin, options)
        else:
            reference.append(passage)
    if reference:
        yield _make_note(file, reference)
    if "<!--" in file.body:
        yield Notice("HTML comments between the rules of instruction files were left out.")
    yield RulesRead(origin, options.guidance, identities)


def _classify(file: _File) -> Iterator[tuple[Passage, bool]]:
    """Yield each passage, and whether it is a rule. Whatever a client chose to remember counts as one."""
    # The word lists are slow to load, and a hook that lists wordings has no use for them.
    from vault_tools.exchange.readers import rule_detection

    holds_memories = _holds_memories(file.source)
    groups = file.split()
    # The one paragraph of an instruction file is its instruction, however it is phrased.
    is_one_paragraph = sum(map(len, groups)) == 1
    needs_order = rule_detection.is_english(file.body) and not is_one_paragraph
    for passages in groups:
        if holds_memories:
            yield from ((passage, True) for passage in passages if not _INDEX_LINE.fullmatch(passage.text))
        else:
            rules = rule_detection.select_rules(passages, needs_order)
            yield from ((passage, passage in rules) for passage in passages)


def _to_item(fact: _Fact, file: _File, origin: str, options: Options) -> Item:
    fields = {"title": fact.title, "when": fact.triggers or None}
    return Item(
        area=options.guidance,
        folders=(),
        name=fact.title,
        text=editing.with_fields(f"---\nkind: fact\n---\n{fact.text}\n", fields),
        identity=fact.identity,
        origin=origin,
        date=file.date,
        proposed=True,
    )


def _make_note(file: _File, passages: list[Passage]) -> Item:
    name = f"{file.source.stem} reference"
    return Item(
        area="imports",
        folders=tuple(file.folder.split("/")[:-1]),
        name=name,
        text=editing.under_fields(rule_wording.compose_reference(passages), {"kind": "note", "title": name}),
        identity=f"Reference matter of {file.source.origin}",
        origin=file.source.origin,
        date=file.date,
        keeps_name=True,
    )
