"""A change to one file, which is what the writer takes. Making one needs no Git."""

from typing import TYPE_CHECKING, NamedTuple

from vault_tools.errors import StaleError
from vault_tools.text.phrases import phrase
from vault_tools.vault.revisions import NEW, revision_of

if TYPE_CHECKING:
    from vault_tools.vault.git.spool import Spool


class SpooledBlob(NamedTuple):
    """Bytes that have passed the commit policy, and wait on disk for their write."""

    revision: str
    spool: "Spool"


class Change(NamedTuple):
    """Replace the file at revision `base` with `data`, or remove it if there is no data."""

    path: str
    base: str
    data: bytes | None
    # The old bytes live on as cipher text, so they need no commit of their own.
    sealing: bool = False
    # Takes the place of `data`, where holding all of a write in memory would be too much.
    spooled: SpooledBlob | None = None

    @property
    def revision(self) -> str:
        """The revision that the file will have: `new` if it is removed."""
        return self.spooled.revision if self.spooled else revision_of(self.data)


def stale_error(path: str, base: str, revision: str) -> StaleError:
    """Return the error for a file that is at `revision`, where the caller expected `base`."""
    if revision == NEW:
        return StaleError(f"{path} does not exist.", phrase("To create it, pass {--base:new}."), revision)
    problem = "already exists" if base == NEW else "has changed since that revision"
    hint = phrase("Read it again, then pass {--base:{revision}}.", revision=revision)
    return StaleError(f"{path} {problem}.", hint, revision)
