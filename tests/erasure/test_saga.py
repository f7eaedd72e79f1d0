import itertools
import os
import re
import shutil
import signal
import sys

import pytest

from vault_tools import VaultError

MARKER = "zanzibarite"

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")


def killed_at(step, home, action):
    """Runs `action` in a child that is killed before its nth change to the disk. False if it got through."""
    if (child := os.fork()) == 0:
        steps = itertools.count()

        def watch(event, arguments):
            is_change = event in ("os.rename", "os.remove") and os.path.lexists(arguments[0])
            is_change = is_change and str(arguments[0]).startswith(str(home))
            if (is_change or event in ("subprocess.Popen", "shutil.rmtree")) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(watch)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def test_killed_at_any_step_it_hides_its_targets_and_resumes_to_the_same_state(
    memory, vault, home, tmp_path, git, by_hand, traces
):
    memory.remember("Backups run every night.")
    target = memory.remember(f"The {MARKER} contract.")
    memory.propose(text=f"Ask {MARKER} first.")
    by_hand("conversations/shop/chat.md", f"# A chat\n\n## user\nOn {MARKER}?\n\n## user\nAnd lunch?\n")
    memory.commit()
    by_hand("global/stashed.md", "Stashed work.")
    git(vault, "stash", "-q", "-u")
    memory.scratch(f"{MARKER} wants a discount")
    plan = memory.forget(MARKER).plan
    shutil.copytree(home, tmp_path / "start", symlinks=True)

    def state():
        """All but the erasure's random id, and what this test's own reads leave behind."""
        names = (str(file.relative_to(home)) for file in home.rglob("*") if "objects" not in file.parts)
        return (
            sorted(
                re.sub(r"/\w{10}\.json$", "/ID.json", name)
                for name in names
                if not re.search(r"\.cache|uses|lookups|busy", name)
            ),
            git(vault, "log", "--format=%H", "HEAD~", "refs/stash"),
            git(vault, "status", "--short") + git(vault, "diff", "--stat", "HEAD~", ":!records"),
            git(vault, "reflog", "--format=%H %gs").split("\n")[1:],
            traces(home, MARKER),
        )

    def erase():
        return memory.forget(MARKER, yes=True, plan=plan)

    erase()
    undisturbed = state()
    resumed = 0
    for step in itertools.count():
        shutil.rmtree(home)
        shutil.copytree(tmp_path / "start", home, symlinks=True)
        if not killed_at(step, home, erase):
            break
        found = memory.search([MARKER, "backups"], kinds=["fact", "conversation"])
        if notice := re.search(r"--resume (\w+)", " ".join(found.warnings)):
            reads = [
                found.hits,
                memory.inbox(),
                memory.scratch(),
                memory.index(retired=True),
                memory.context(MARKER).text,
            ]
            assert found.hits
            assert MARKER not in str(reads)
            with pytest.raises(VaultError):
                memory.read(target.path, at="1")
            receipt = memory.forget(resume=notice[1]).receipt
            resumed = resumed + 1
        elif step == 0:
            receipt = erase().receipt
        else:
            [receipt] = (vault / "records/receipts").iterdir()
        assert state() == undisturbed, step
        assert memory.forget(verify=receipt).verified
    assert resumed > 15
    assert undisturbed[-1] == []
