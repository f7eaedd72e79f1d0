from hypothesis import given, settings
from hypothesis import strategies as st

from vault_tools.erasure.merkle import Tree

LEAVES = st.sets(st.text("0123abc", min_size=3, max_size=3), max_size=40)


@settings(derandomize=True, database=None, deadline=None)
@given(LEAVES, LEAVES)
def test_a_proof_shows_exactly_what_is_there_and_what_is_not(leaves, asked):
    tree = Tree(leaves)
    proof = tree.prove(asked)
    assert proof.holds(tree.root)
    assert not proof.holds(Tree({*leaves, "other"}).root)
    for item in asked:
        assert (proof.shows_present([item]), proof.shows_absent([item])) == (
            item in leaves,
            item not in leaves,
        )
    if proof.leaves:
        assert not proof._replace(leaves=[(proof.leaves[0][0], "forged"), *proof.leaves[1:]]).holds(tree.root)
