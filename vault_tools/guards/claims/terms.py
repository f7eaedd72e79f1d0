"""A term: a word that names something, with the role that it has in its clause."""

from dataclasses import dataclass, field
from typing import Literal

from vault_tools.guards.claims.lexicon import Family
from vault_tools.guards.claims.quantities import Quantity

Role = Literal[
    "subject",  # WORKERS write logs
    "verb",  # workers WRITE logs
    "object",  # workers write LOGS
    "place",  # write logs to STDOUT
    "scope",  # write logs for PAYMENTS
    "condition",  # write logs when a JOB FAILS
    "exception",  # write logs, except HEALTH CHECKS
    "without",  # write logs without COLOUR
    "tail",  # write logs, NEWEST FIRST
]
# The roles that say when a rule applies.
LIMITING = ("scope", "condition")

# Where a term comes in time. In `A before B`, A is earlier and B is later.
EARLIER = -1
UNORDERED = 0
LATER = 1


@dataclass(eq=False, kw_only=True, slots=True)
class Term:
    """A content token in its clause. `key`, `kind`, `text`, `quantity` and `code` are the token's."""

    key: str
    kind: str
    text: str
    quantity: Quantity | None
    code: bool
    role: Role
    families: frozenset[Family]
    # EARLIER, UNORDERED or LATER.
    order: int
    # Its position in a list such as `A, B or C`.
    item: int
    # Its neighbours within one phrase.
    previous: "Term | None" = field(default=None, repr=False)
    following: "Term | None" = field(default=None, repr=False)

    @property
    def is_light(self) -> bool:
        """Whether the word says little, as `file` and `keep` do."""
        return self.kind == "light"
