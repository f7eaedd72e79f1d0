import json

import pytest

GRAPH = [
    {"type": "entity", "name": "Checkout", "entityType": "service", "observations": ["Listens on 8443"]},
    {"type": "entity", "name": "Billing / EU", "entityType": "team", "observations": []},
    {"type": "relation", "from": "Billing / EU", "to": "Checkout", "relationType": "owns"},
    {"type": "entity"},
]


@pytest.mark.parametrize("name", ["memory.jsonl", "memory.json"])
def test_each_entity_is_a_note_with_its_observations_and_relations(memory, vault, source, name):
    text = "\n".join(map(json.dumps, GRAPH)) + '\n{"type": "ent'
    result = memory.import_(source({name: text}))
    service, team = [(vault / item.path).read_text() for item in result.items]
    assert service.endswith("# Checkout\n\n- Listens on 8443\n- Billing / EU owns Checkout\n")
    assert "entity_type: service" in service
    assert team.endswith("- Billing / EU owns Checkout\n")
    assert [skipped.item[-6:] for skipped in result.skipped] == ["line 4", "line 5"]

    again = memory.import_(source({name: text.replace("8443", "9443")}))
    assert (again.added, again.updated, again.unchanged) == (0, 1, 1)
