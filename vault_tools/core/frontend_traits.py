"""How the frontends differ, for the code below them, which never branches on a frontend's name."""

from typing import NamedTuple


class FrontendTraits(NamedTuple):
    """What one frontend's callers can pass, and how far their word is trusted."""

    # How a commit's `Approved:` trailer reads when the caller's word stood for a person's yes.
    approval: str
    # Whether a call can name the project's folder. Where it cannot, a slug alone names the project.
    takes_folder: bool = True
    # Whether a P command needs a person's confirmation even without `review: strict`.
    always_needs_yes: bool = False
    # Whether callers pass JSON keys, and so cannot follow advice about command-line options.
    passes_json_keys: bool = False
    # Whether an entry that a read returns was used. One that a person only pages past was not.
    reads_are_uses: bool = True


TRAITS = {
    "cli": FrontendTraits(approval="in the client"),
    "app": FrontendTraits(approval="at a terminal", takes_folder=False, reads_are_uses=False),
    "api": FrontendTraits(approval="by the api caller"),
    "task": FrontendTraits(approval="by the task caller", passes_json_keys=True),
    "mcp": FrontendTraits(
        approval="by the mcp caller", takes_folder=False, always_needs_yes=True, passes_json_keys=True
    ),
}
