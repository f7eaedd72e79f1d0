"""Everything that one erasure is going to do, saved before it does any of it."""

import base64
import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

from vault_tools.erasure.criteria import Criteria
from vault_tools.vault import disk, naming, pending_erasure
from vault_tools.vault.git.rewriting import Rewrite
from vault_tools.vault.revisions import NEW
from vault_tools.vault.vault import Vault


@dataclass(kw_only=True)
class Plan:
    """One erasure. The names of the fields are stored, so that a later version can finish it."""

    # What the final search looks for.
    sought: Criteria
    rewrite: Rewrite
    # By revision, the versions that replace others.
    blobs: dict[str, bytes]
    # By the name of a branch or tag, its new name.
    references: dict[str, str]
    # The digests of the records beside the vault that were shown.
    notes: list[str]
    # The files that change, which reads hide until the erasure has ended.
    paths: list[str]
    # The revisions in HEAD's history that must survive.
    kept: list[str]
    # What the tombstone lists, and the imported sources that this machine must refuse from now on.
    entries: list[str]
    chats: list[str]
    sources: list[str]
    # How many things go.
    items: int
    # An erasure that was made in another clone is not ours, and has its tombstone and receipt already.
    ours: bool
    # For the tombstone too: where the lines were that had the topic.
    lines: list[str] = field(default_factory=list)
    id: str = field(default_factory=naming.new_id)

    def replacement(self, revision: str) -> bytes | None:
        """Return the bytes of a revision that replaces another, or None where nothing does."""
        return None if revision == NEW else self.blobs[revision]

    def save(self, vault: Vault) -> None:
        """Write the plan, which makes the erasure pending. Reads need only the first of its two lines."""
        blobs = {revision: base64.b64encode(data).decode() for revision, data in self.blobs.items()}
        fields = {**vars(self), "sought": dataclasses.asdict(self.sought), "blobs": blobs}
        lines = f"{json.dumps([self.id, self.paths])}\n{json.dumps(fields)}\n"
        disk.replace(_plan_file(vault), lines.encode(), mode=0o600)

    @classmethod
    def load(cls, vault: Vault) -> "Plan":
        """Return the plan of the vault's pending erasure."""
        _, _, second_line = _plan_file(vault).read_bytes().partition(b"\n")
        fields = json.loads(second_line)
        edits, names, messages = fields["rewrite"]
        fields["rewrite"] = Rewrite(edits=edits, names=names, messages=messages)
        fields["sought"] = Criteria(**fields["sought"])
        fields["blobs"] = {revision: base64.b64decode(data) for revision, data in fields["blobs"].items()}
        return cls(**fields)

    def discard(self, vault: Vault) -> None:
        """Remove the saved plan, which ends the erasure."""
        file = _plan_file(vault)
        file.unlink()
        disk.sync_folder(file.parent)


def _plan_file(vault: Vault) -> Path:
    return Path(pending_erasure.plan_file(vault.root))
