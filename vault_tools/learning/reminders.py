"""The lines that ask an agent to propose a lesson, and the limit on how often it is asked.

A tool hook may load this, so it imports next to nothing.
"""

from vault_tools.local.conversation_marks import ConversationMarks
from vault_tools.text.context_markers import CLOSE, OPEN

MOST_PER_CONVERSATION = 2

AFTER_CORRECTION = (
    "If this message corrects you or sets a rule that will outlast the task, run `memory propose` "
    "with --premise, --guidance, --why, and a --when trigger (run:, edit:, path: or error:). "
    "If not, ignore this."
)
AFTER_FIX = (
    "The error that this command no longer gives has come up in three conversations. If the fix will help "
    "again, run `memory propose` with --premise, --guidance, --why and --when 'error:TEXT'."
)

# These marks are kept apart from any agent's, which a compaction clears.
_OWNER = "reminders"


def claim(reminder: str, marks_folder: str, conversation: str) -> str:
    """Return a reminder between the markers, or nothing if the conversation has had its share."""
    marks = ConversationMarks(marks_folder, conversation, _OWNER)
    try:
        is_allowed = any(marks.claim(str(number)) for number in range(MOST_PER_CONVERSATION))
    except OSError:
        # What cannot be counted would be repeated for ever.
        return ""
    return f"{OPEN}{reminder}{CLOSE}" if is_allowed else ""
