"""Reads the knowledge graph of the MCP memory server, as one note for each entity."""

from collections import defaultdict
from dataclasses import dataclass, field

from vault_tools.exchange.items import Found, Item, Options, Skipped
from vault_tools.exchange.readers import json_records
from vault_tools.exchange.readers.json_values import string_at, value_at
from vault_tools.exchange.sources import Source
from vault_tools.vault.format import editing

# Older versions of the server write the same lines to `memory.json`.
SUFFIXES = (".jsonl", ".json")

# Every record has `entityType` or `relationType`. A file with neither near its start is not parsed.
_TYPE_KEY_END = b'Type"'
_SAMPLE_BYTES = 65_536


@dataclass
class _Entity:
    type: str = ""
    # Its observations and relations, each as one statement.
    statements: list[str] = field(default_factory=list)


def recognises(source: Source) -> bool:
    """Return whether the file starts with an entity or a relation."""
    if source.suffix not in SUFFIXES or _TYPE_KEY_END not in source.head(_SAMPLE_BYTES):
        return False
    with source.open() as stream:
        first = next(filter(None, json_records.read_lines(stream)), None)
    return _is_entity(first) or _is_relation(first)


def read(source: Source, options: Options) -> Found:
    """Yield the lines that cannot be used, and then the notes. A relation is in the notes of both ends."""
    entities: dict[str, _Entity] = defaultdict(_Entity)
    with source.open() as stream:
        for number, record in enumerate(json_records.read_lines(stream), 1):
            line = f"{source.origin}, line {number}"
            if _is_entity(record):
                _add_entity(entities[string_at(record, "name")], record)
            elif _is_relation(record):
                _add_relation(entities, record)
            elif record is None:
                yield Skipped(line, "It is cut off, or not JSON.", is_damage=True)
            elif record != {}:
                yield Skipped(line, "It is neither an entity nor a relation.", is_damage=True)
    for name, entity in entities.items():
        yield Item(
            area="imports",
            folders=(*source.folder, source.stem),
            name=name,
            text=_compose_note(name, entity),
            identity=f"{source.origin} entity {name}",
            origin=f"{source.origin}#{name}",
            date=source.modified,
        )


def _is_entity(record: object) -> bool:
    has_observations = isinstance(value_at(record, "observations"), list)
    return string_at(record, "type") == "entity" and bool(string_at(record, "name")) and has_observations


def _is_relation(record: object) -> bool:
    is_complete = all(string_at(record, key) for key in ("from", "relationType", "to"))
    return string_at(record, "type") == "relation" and is_complete


def _add_entity(entity: _Entity, record: object) -> None:
    entity.type = string_at(record, "entityType")
    entity.statements += map(str, value_at(record, "observations"))


def _add_relation(entities: dict[str, _Entity], record: object) -> None:
    start = string_at(record, "from")
    end = string_at(record, "to")
    for name in (start, end):
        entities[name].statements.append(f"{start} {string_at(record, 'relationType')} {end}")


def _compose_note(name: str, entity: _Entity) -> str:
    bullets = ["- " + statement.replace("\n", "\n  ") for statement in dict.fromkeys(entity.statements)]
    heading = " ".join(name.split())
    body = "\n".join([f"# {heading}", "", *bullets]).rstrip().replace("\0", "")
    return editing.with_fields(f"{body}\n", {"kind": "note", "entity_type": entity.type or None})
