"""The `review` commands: decide on candidates, take a decision back, and see what went in directly."""

from vault_tools.commands.review.accept import accept, confirm_accept
from vault_tools.commands.review.done import done
from vault_tools.commands.review.edit import edit
from vault_tools.commands.review.merge import merge
from vault_tools.commands.review.overview import ReviewOverview, direct_changes_table, overview
from vault_tools.commands.review.reject import reject
from vault_tools.commands.review.supersede import supersede
from vault_tools.commands.review.undo import undo

__all__ = [
    "ReviewOverview",
    "accept",
    "confirm_accept",
    "direct_changes_table",
    "done",
    "edit",
    "merge",
    "overview",
    "reject",
    "supersede",
    "undo",
]
