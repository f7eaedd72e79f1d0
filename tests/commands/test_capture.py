import dataclasses

import pytest

from vault_tools import UsageError


def test_a_captured_lesson_is_found_whole(memory, lesson):
    written = memory.capture(**lesson, tags=["js"], aliases=["依赖"])
    for query in ("pnpm", "依赖"):
        [hit] = memory.search(query).hits
        assert hit.path == "projects/shop/install-with-pnpm.md"
        assert hit.revision == written.revision
        assert hit.kind == "lesson"
        assert all(part in hit.text for part in lesson.values())
    assert memory.read(written.id).files[0].path == written.path
    with pytest.raises(dataclasses.FrozenInstanceError):
        written.path = "other"


@pytest.mark.parametrize("missing", ["premise", "guidance", "why"])
@pytest.mark.parametrize("blank", [None, " \n"])
def test_capture_requires_every_part(memory, vault, lesson, missing, blank):
    with pytest.raises(UsageError, match=f"--{missing}"):
        memory.capture(**{**lesson, missing: blank})
    assert not vault.exists()
