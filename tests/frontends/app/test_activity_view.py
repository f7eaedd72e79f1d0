import pytest

from vault_tools.local import stores
from vault_tools.triggers import counts
from vault_tools.vault.vault import Vault

pytestmark = pytest.mark.anyio


async def test_heeded_lessons_are_shown_and_an_unused_one_is_retired(opened, memory, lesson, vault):
    helpful = memory.capture(**lesson, when="run:npm install")
    memory.capture(title="Feed walruses", premise="They swim.", guidance="Bring clams.", why="They bite.")
    events = [counts.new_event(outcome, helpful.path, helpful.id, "") for outcome in ("held", "heeded")]
    counts.record(str(stores.TRIGGER_COUNTS.path(Vault(vault, "personal"))), events * 3)
    async with opened("activity") as person:
        await person.sees("███ ", "3 heeded", "Timeline", "capture: Feed walruses")
        await person.press("right", "r")
        await person.sees("Retire Feed walruses?")
        await person.press("enter")
        await person.sees("retire: Feed walruses")
    assert [file.path for file in memory.index().files] == [helpful.path]
