"""Commands, flags, fields, task types, tools and Python names stay as they were released."""

import pytest

from verify.reference import surface
from verify.reference.surface import Fact


def test_nothing_that_was_released_is_gone_or_changed():
    released = surface.parse(surface.RELEASED.read_text(encoding="utf-8"))
    assert released >= {
        Fact("search", "flags", "--as-of"),
        Fact("search", "gives", "hits[].score:float"),
        Fact("log search", "tool", "log_search.query"),
        Fact("decide", "tasks", "memory.review"),
        Fact("python", "methods", "import_"),
    }
    assert surface.broken(released, surface.current()) == []


@pytest.mark.parametrize(
    ("removed", "added", "breaks"),
    [
        ([], [("search", "flags", "--deep"), ("search", "gives", "hits[].age:int")], False),
        ([], [("sing", "needs", "tune")], False),
        ([("retire", "needs", "reason")], [], False),
        ([("search", "flags", "--limit")], [], True),
        ([("search", "gives", "omitted:int")], [("search", "gives", "omitted:list")], True),
        ([], [("search", "needs", "limit")], True),
    ],
    ids=["additions", "new command", "needs less", "flag gone", "other type", "needs more"],
)
def test_only_a_removal_a_new_type_or_a_new_need_counts_as_a_break(removed, added, breaks):
    before = surface.current()
    assert before >= set(removed)
    after = (before - set(removed)) | {Fact(*fact) for fact in added}
    assert bool(surface.broken(before, after)) is breaks
