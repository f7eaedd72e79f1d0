import os
import sys

import pytest

from verify.reliability.soak import memory, run
from verify.reliability.soak.__main__ import judge_memory
from verify.reliability.soak.model import Entry, Model
from verify.reliability.soak.worker import Outcome

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from /proc")


def test_every_action_of_every_worker_agrees_with_the_model(tmp_path):
    outcomes, failures = run.soak(tmp_path, "none", seed=1, steps=17, seconds=0, entries=3)
    assert failures == []
    assert any(outcome.served for outcome in outcomes)
    assert any(outcome.model.erased for outcome in outcomes)


@pytest.mark.parametrize(
    ("state", "slug", "leaks"),
    [("active", "shop", 1), ("active", None, 1), ("active", "blog", 3), ("candidate", "shop", 3)],
)
def test_the_model_knows_a_leak(state, slug, leaks):
    name, word, earlier = (f"zq{letter * 9}k" for letter in "bcd")
    model = Model([Entry(name, word, slug, state, earlier=[earlier])])
    assert len(list(model.leaks(f"{name} {word.upper()} {earlier}".encode(), "shop"))) == leaks


def test_memory_that_is_never_freed_is_a_failure():
    steady = [memory.megabytes(os.getpid()) for _ in range(20)]
    leaked = []
    leaking = []
    for _ in steady:
        leaked.append(b"x" * round(steady[0] * 1e6 / len(steady)))
        leaking.append(memory.megabytes(os.getpid()))
    [failure] = judge_memory([Outcome(memory={"steady": steady, "leaking": leaking})])
    assert "memory of leaking grew" in failure
