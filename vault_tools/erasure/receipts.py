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
# Part of the vault's format: every clone, of any version, knows an erasure's commit by this subject.
SUBJECT = "forget: erasure "
OUT_OF_REACH = (
    "remotes and clones that have not been synced since",
    "backups",
    "exported packs",
    "the clients' own transcripts",
    "what a model server keeps outside its slots",
    "the disk's free blocks",
)

_KEY_BYTES = 32
_LEAF_BYTES = 16


class Checked(NamedTuple):
    """A receipt that holds. `recomputed` is false once a later erasure has changed its history."""

    id: str
    items: int
    recomputed: bool


def path_of(erasure_id: str) -> str:
    """Return where the vault keeps an erasure's receipt."""
    return f"{FOLDER}/{erasure_id}.json"


def is_receipt_commit(commit: Commit) -> bool:
    """Return whether a commit is the one with which an erasure added its tombstone and any receipt."""
    return commit.is_ours and commit.message.startswith(SUBJECT)


def compose(plan: Plan, revisions: Collection[str]) -> tuple[bytes, str]:
    """Return the receipt, and the key's line for its commit. `revisions` are those of HEAD's history."""
    key = os.urandom(_KEY_BYTES).hex()
    erased = sorted(os.urandom(_LEAF_BYTES).hex() for _ in range(plan.items))
    kept = _leaves(key, plan.kept)
    present = _leaves(key, revisions)
    before = merkle.Tree([*kept, *erased])
    after = merkle.Tree(present)
    receipt = {
        "format": 1,
        "id": plan.id,
        "time": dates.iso(time.time()),
        "before": before.root,
        "after": after.root,
        "erased": erased,
        "added": sorted(present - kept),
        "inclusion": before.prove(erased)._asdict(),
        "exclusion": after.prove(erased)._asdict(),
        "out_of_reach": OUT_OF_REACH,
    }
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(value)}" for name, value in receipt.items())
    return f"{{\n{lines}\n}}\n".encode(), f"Receipt-Key: {key}"


def check(data: bytes, inventory: Inventory) -> Checked:
    """Check a receipt. Raise VaultError unless its proofs hold and the vault is as it says."""
    receipt = _parse_and_check_proofs(data)
    erasure_id = receipt["id"]
    erasures = [commit for commit in inventory.branch_history() if is_receipt_commit(commit)]
    commit = next((one for one in erasures if one.message.startswith(f"{SUBJECT}{erasure_id}\n")), None)
    added = dict(inventory.written_by(commit.id)) if commit else {}
    if commit is None or path_of(erasure_id) not in added:
        hint = "Check it against the vault that issued it."
        raise _failure("this vault's history has no such erasure", hint)
    if json.loads(inventory.objects.read(added[path_of(erasure_id)])) != receipt:
        raise _failure("it is not the receipt that the vault recorded")
    tombstone = tombstones.path_of(erasure_id)
    if not (inventory.vault.root / tombstone).exists():
        hint = "Restore it from Git: without it, sync can bring the text back."
        raise _failure("its tombstone is gone", hint)
    key = RECEIPT_KEY.search(commit.message)
    if key:
        _check_roots(receipt, _leaves(key[1], inventory.objects.revisions(commit.parents)))
    elif len(erasures) == 1:
        # Only a later erasure drops the key.
        raise _failure("the vault's history was changed after it")
    _check_none_is_back(inventory, tombstones.listed(inventory.objects.read(added[tombstone]), "entries"))
    return Checked(id=erasure_id, items=len(receipt["erased"]), recomputed=bool(key))


def _parse_and_check_proofs(data: bytes) -> Any:
    """Return a receipt's fields, if its proofs show each erased item in one root and not in the other."""
    try:
        receipt = json.loads(data)
        inclusion = _parse_proof(receipt["inclusion"])
        exclusion = _parse_proof(receipt["exclusion"])
        was_there = inclusion.holds(receipt["before"]) and inclusion.shows_present(receipt["erased"])
        is_gone = exclusion.holds(receipt["after"]) and exclusion.shows_absent(receipt["erased"])
        if was_there and is_gone and isinstance(receipt["id"], str):
            return receipt
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _failure("it is not a receipt, or is damaged") from None
    raise _failure("its proofs do not lead to its roots")


def _parse_proof(fields: Any) -> merkle.Proof:
    leaves = [(at, leaf) for at, leaf in fields["leaves"]]
    return merkle.Proof(size=fields["size"], leaves=leaves, hashes=fields["hashes"])


def _check_roots(receipt: Any, present: set[str]) -> None:
    """Compute both roots again from the leaves of the history below the receipt's commit."""
    earlier = present.difference(receipt["added"]).union(receipt["erased"])
    if merkle.Tree(earlier).root != receipt["before"] or merkle.Tree(present).root != receipt["after"]:
        raise _failure("the vault's history does not have its roots")


def _check_none_is_back(inventory: Inventory, erased_ids: set[str]) -> None:
    if not erased_ids:
        return
    paths = [version.path for version in inventory.versions if inventory.id_of(version) in erased_ids]
    if paths:
        path = min(paths)
        raise _failure(f"an erased entry is back, as {path}", f"Run `memory forget --path {path}`.")


def _leaves(key: str, revisions: Collection[str]) -> set[str]:
    digests = (hmac.digest(key.encode(), revision.encode(), "sha256") for revision in revisions)
    return {digest[:_LEAF_BYTES].hex() for digest in digests}


def _failure(problem: str, hint: str = f"Use an unchanged file from {FOLDER}/.") -> VaultError:
    return VaultError("damaged", f"The receipt does not hold: {problem}.", hint)
