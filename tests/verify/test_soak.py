import sys

import pytest

from verify.reliability.soak import run
from verify.reliability.soak.model import Entry, Model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from /proc")


def test_every_action_of_every_worker_agrees_with_the_model(tmp_path):
    outcomes, failures = run.soak(tmp_path, "none", seed=1, steps=17, seconds=0)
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
