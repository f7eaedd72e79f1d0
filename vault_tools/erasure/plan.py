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


@dataclass
class Plan:
    """`blobs` are the versions that replace others, and `kept` those in HEAD's history that must survive.

    `items` counts what goes. An erasure that was made in another clone is not `ours`, and has its
    tombstone and receipt already.
    """

    sought: Criteria
    rewrite: Rewrite = field(default_factory=lambda: Rewrite({}, {}, {}))
    blobs: dict[str, bytes] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    chats: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    items: int = 0
    ours: bool = True
    id: str = field(default_factory=naming.new_id)

    def replacement(self, revision: str) -> bytes | None:
        return None if revision == NEW else self.blobs[revision]

    def save(self, vault: Vault) -> None:
        blobs = {revision: base64.b64encode(data).decode() for revision, data in self.blobs.items()}
        fields = {**vars(self), "sought": dataclasses.asdict(self.sought), "blobs": blobs}
        lines = f"{json.dumps([self.id, self.paths])}\n{json.dumps(fields)}\n"
        disk.replace(_file(vault), lines.encode(), mode=0o600)

    @classmethod
    def load(cls, vault: Vault) -> "Plan":
        fields = json.loads(_file(vault).read_bytes().partition(b"\n")[2])
        fields["blobs"] = {revision: base64.b64decode(data) for revision, data in fields["blobs"].items()}
        return cls(
            **fields | {"sought": Criteria(**fields["sought"]), "rewrite": Rewrite(*fields["rewrite"])}
        )

    def discard(self, vault: Vault) -> None:
        _file(vault).unlink()
        disk.sync_folder(_file(vault).parent)


def _file(vault: Vault) -> Path:
    return Path(pending_erasure.plan_file(vault.root))
