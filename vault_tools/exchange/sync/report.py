"""What one sync did, or is waiting to be allowed."""

from dataclasses import dataclass, field

from vault_tools.vault.hand_edits import Held


@dataclass(kw_only=True)
class Erasure:
    """What following an erasure takes here. `plan` pins it for `--yes`."""

    targets: list[str]
    details: dict[str, str]
    also: list[str]
    plan: str
    done: bool = False
    # New work that stays although it quotes or names what is erased, and the paths given to `--spare`.
    related: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


@dataclass
class Report:
    """The sync of one workspace. `both_changed` says, by path, where the other version is."""

    workspace: str
    committed: list[str] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    arrived: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    both_changed: dict[str, str] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    # Those of the refused files that stay in the branch.
    still_tracked: list[str] = field(default_factory=list)
    # The remote's branches that now have this vault, if they are not just the one of its own name.
    branches: list[str] = field(default_factory=list)
    sent: int = 0
    rewrote_remote: bool = False
    not_rewritten: list[str] = field(default_factory=list)
    erasure: Erasure | None = None
    needs_rewrite_remote: bool = False
    needs_yes: bool = False
    # The same two needs, as the flags that meet them.
    waits_for: list[str] = field(default_factory=list)
    problem: str | None = None

    @property
    def is_waiting(self) -> bool:
        """Return whether the sync has stopped for a person's consent."""
        return self.needs_rewrite_remote or self.needs_yes

    def wait_for_consent(self, *, rewrite_remote: bool, yes: bool) -> None:
        """Record what the next sync has to be allowed."""
        self.needs_rewrite_remote = rewrite_remote
        self.needs_yes = yes
        self.waits_for = []
        if rewrite_remote:
            self.waits_for.append("--rewrite-remote")
        if yes:
            self.waits_for.append("--yes")
