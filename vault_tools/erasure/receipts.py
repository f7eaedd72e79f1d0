"""The receipt of an erasure, and checking one against the vault.

A surviving version's leaf is a keyed digest. The key is in the message of the commit that adds the receipt,
and a later erasure drops it, so no old receipt helps to guess what that one took. An erased item's leaf is
a random id.
"""

import hmac
import json
import os
import time
from collections.abc import Collection
from typing import Any, NamedTuple

from vault_tools.erasure import merkle, tombstones
from vault_tools.erasure.inventory import Inventory
from vault_tools.erasure.plan import Plan
from vault_tools.errors import VaultError
from vault_tools.text import dates
from vault_tools.vault import layout
from vault_tools.vault.git.objects import Commit
from vault_tools.vault.git.rewriting import RECEIPT_KEY

FOLDER = f"{layout.RECORDS}/receipts"
SUBJECT = "forget: erasure "
OUT_OF_REACH = (
    "remotes and clones that have not been synced since",
    "backups",
    "exported packs",
    "the clients' own transcripts",
    "what a model server keeps outside its slots",
    "the disk's free blocks",
)

_LEAF_BYTES = 16


class Checked(NamedTuple):
    """`recomputed` is false once a later erasure has changed the history that the roots describe."""

    id: str
    items: int
    recomputed: bool


def path_of(erasure: str) -> str:
    return f"{FOLDER}/{erasure}.json"


def is_record(commit: Commit) -> bool:
    return commit.is_ours and commit.message.startswith(SUBJECT)


def compose(plan: Plan, revisions: Collection[str]) -> tuple[bytes, str]:
    """The receipt, and the line for its commit. `revisions` are those in HEAD's history now."""
    key = os.urandom(32).hex()
    erased = sorted(os.urandom(_LEAF_BYTES).hex() for _ in range(plan.items))
    kept, now = _leaves(key, plan.kept), _leaves(key, revisions)
    before, after = merkle.Tree([*kept, *erased]), merkle.Tree(now)
    receipt = {
        "format": 1,
        "id": plan.id,
        "time": dates.iso(time.time()),
        "before": before.root,
        "after": after.root,
        "erased": erased,
        "added": sorted(now - kept),
        "inclusion": before.prove(erased)._asdict(),
        "exclusion": after.prove(erased)._asdict(),
        "out_of_reach": OUT_OF_REACH,
    }
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in receipt.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(), f"Receipt-Key: {key}"


def check(data: bytes, inventory: Inventory) -> Checked:
    """Raises VaultError unless the proofs hold and the vault is as the receipt says."""
    receipt = _proved(data)
    its_id, objects, head = receipt["id"], inventory.objects, inventory.repository.head_id()
    records = [commit for commit in objects.history([head] if head else []) if is_record(commit)]
    record = next((c for c in records if c.message.startswith(f"{SUBJECT}{its_id}\n")), None)
    added = {delta.path: delta.after for delta in inventory.changes[record.id]} if record else {}
    if record is None or path_of(its_id) not in added:
        raise _failed(
            "this vault's history has no such erasure", "Check it against the vault that issued it."
        )
    if json.loads(objects.read(added[path_of(its_id)])) != receipt:
        raise _failed("it is not the receipt that the vault recorded")
    if not (inventory.vault.root / tombstones.path_of(its_id)).exists():
        raise _failed(
            "its tombstone is gone", "Restore it from Git: without it, sync can bring the text back."
        )
    if key := RECEIPT_KEY.search(record.message):
        now = _leaves(key[1], objects.revisions(record.parents))
        before = now.difference(receipt["added"]).union(receipt["erased"])
        if (merkle.Tree(before).root, merkle.Tree(now).root) != (receipt["before"], receipt["after"]):
            raise _failed("the vault's history does not have its roots")
    elif len(records) < 2:
        raise _failed("the vault's history was changed after it")
    ended = tombstones.listed(objects.read(added[tombstones.path_of(its_id)]), "entries")
    if back := sorted(
        {version.path for version in inventory.born if ended and inventory.id_of(version) in ended}
    ):
        raise _failed(f"an erased entry is back, as {back[0]}", f"Run `memory forget --path {back[0]}`.")
    return Checked(its_id, len(receipt["erased"]), bool(key))


def _proved(data: bytes) -> Any:
    try:
        receipt = json.loads(data)
        inclusion, exclusion = (
            merkle.Proof(proof["size"], [(at, leaf) for at, leaf in proof["leaves"]], proof["hashes"])
            for proof in (receipt["inclusion"], receipt["exclusion"])
        )
        was_there = inclusion.holds(receipt["before"]) and inclusion.shows_present(receipt["erased"])
        is_gone = exclusion.holds(receipt["after"]) and exclusion.shows_absent(receipt["erased"])
        if was_there and is_gone and isinstance(receipt["id"], str):
            return receipt
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _failed("it is not a receipt, or is damaged") from None
    raise _failed("its proofs do not lead to its roots")


def _leaves(key: str, revisions: Collection[str]) -> set[str]:
    return {hmac.digest(key.encode(), r.encode(), "sha256")[:_LEAF_BYTES].hex() for r in revisions}


def _failed(problem: str, hint: str = f"Use an unchanged file from {FOLDER}/.") -> VaultError:
    return VaultError("damaged", f"The receipt does not hold: {problem}.", hint)
