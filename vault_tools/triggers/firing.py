"""Decides what a tool call is told: held, told or nothing, and each lesson once in a conversation."""

from vault_tools.local.conversation_marks import ConversationMarks
from vault_tools.triggers.cache import TriggerCache
from vault_tools.triggers.calls import Reply, ToolEvent

HOLD = "hold"
TELL = "tell"
OFF = "off"
MODES = (HOLD, TELL, OFF)

HOLDING_KINDS = ("run", "edit")
TELLING_KINDS = ("path", "error")


def before_call(cache: TriggerCache, event: ToolEvent) -> Reply:
    """Return the lessons about a call that has not run yet. Only a denial reaches the model in time."""
    target = cache.target
    marks = ConversationMarks(target.marks_folder, event.conversation, event.agent)
    matches = cache.matcher.matches(event.call.from_root(target.root), HOLDING_KINDS)
    if not matches and not marks.has_hold():
        return Reply()

    from vault_tools.triggers.delivery import Delivery

    delivery = Delivery(cache, event, marks)
    delivery.settle_last_hold()
    may_hold = target.mode == HOLD and any(match.holds for match in matches)
    if not may_hold and not event.tells_before:
        return Reply()
    claimed = delivery.claim(matches)
    # A hold that is not recorded would be repeated for ever.
    holds = may_hold and delivery.is_recorded
    if not claimed or not (holds or event.tells_before):
        return Reply()
    return Reply(delivery.deliver(claimed, holds), holds)


def after_call(cache: TriggerCache, event: ToolEvent) -> Reply:
    """Return the lessons about a call's files and output, and those that could not be told before it."""
    target = cache.target
    kinds: tuple[str, ...] = TELLING_KINDS
    if target.mode == TELL or not event.tells_before:
        kinds += HOLDING_KINDS
    matches = cache.matcher.matches(event.call.from_root(target.root), kinds)
    if not matches:
        return Reply()

    from vault_tools.triggers.delivery import Delivery

    marks = ConversationMarks(target.marks_folder, event.conversation, event.agent)
    delivery = Delivery(cache, event, marks)
    claimed = delivery.claim(matches)
    return Reply(delivery.deliver(claimed, holds=False)) if claimed else Reply()
