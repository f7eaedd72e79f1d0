"""Notices an error that keeps coming up with no lesson, and asks for one once it is fixed.

Only digests are kept, as the names of empty files: for each error the conversations that met it, and for
each command that awaits a fix its errors. Every tool call loads this, so it imports next to nothing.
"""

import os

from vault_tools.learning.error_lines import find_error_lines
from vault_tools.local import hook_files
from vault_tools.text.checksums import checksum
from vault_tools.triggers import firing
from vault_tools.triggers.cache import TriggerCache
from vault_tools.triggers.calls import ToolEvent

ENOUGH_CONVERSATIONS = 3

# A program and its first arguments, as in `npm run lint`, say what a command does.
_NAMING_WORDS = 3
_COMMAND_CHARS = 2_000
# They prepare or report the real work, and ours quotes the errors in lessons.
_IGNORED_PROGRAMS = ("cd", "echo", "export", "source", "true", "memory")
_DIGEST_BYTES = 10


def answer_call(cache: TriggerCache, event: ToolEvent) -> str:
    """Return all that the model is told after a call: the lessons that it triggers, and any reminder."""
    texts = (firing.after_call(cache, event).text, _watch_command(cache, event))
    return "\n".join(filter(None, texts))


def _watch_command(cache: TriggerCache, event: ToolEvent) -> str:
    """Record a command's errors, and return a reminder if the command has got over one that recurs."""
    target = cache.target
    # With triggers off, nothing says which errors have a lesson.
    if not target.reminds or target.mode == firing.OFF or not event.conversation:
        return ""
    awaiting = [
        os.path.join(target.marks_folder, checksum("awaits a fix", event.conversation, name))
        for name in _name_commands(event.call.command)
    ]
    if not awaiting:
        return ""
    lines = find_error_lines(event.call.output, event.failed)
    try:
        if lines and not cache.matcher.matches(event.call, ["error"]):
            _record(lines, event.conversation, target.marks_folder, awaiting[-1])
        if lines or event.failed:
            return ""
        return _remind_if_fixed(awaiting, event.conversation, target.marks_folder)
    except OSError:
        # A folder that cannot be written must not cost the call its lessons.
        return ""


def _name_commands(line: str) -> list[str]:
    """Return what a shell line runs, without the variables, options and pipes that a retry may change."""
    line = line[:_COMMAND_CHARS]
    for separator in ("&&", "||", ";"):
        line = line.replace(separator, "\n")
    names = []
    for pipeline in line.splitlines():
        words = pipeline.partition("|")[0].split()
        plain = [word for word in words if not word.startswith("-") and set(word).isdisjoint("=<>")]
        if plain and os.path.basename(plain[0]) not in _IGNORED_PROGRAMS:
            names.append(" ".join(plain[:_NAMING_WORDS]))
    return names


def _record(lines: list[str], conversation: str, store: str, awaiting: str) -> None:
    """Count the conversation for each error, and let the command await a fix of those that recur."""
    import hashlib

    for line in lines:
        # An error may quote a secret, which a checksum would not protect.
        digest = hashlib.blake2b(ascii(line).encode(), digest_size=_DIGEST_BYTES).hexdigest()
        hook_files.append(os.path.join(store, digest, checksum(conversation)), b"")
        if len(os.listdir(os.path.join(store, digest))) >= ENOUGH_CONVERSATIONS:
            hook_files.append(os.path.join(awaiting, digest), b"")


def _remind_if_fixed(awaiting: list[str], conversation: str, store: str) -> str:
    """Return the reminder if one of these commands awaited a fix. Its errors are then counted afresh."""
    fixed = list(filter(os.path.isdir, awaiting))
    if not fixed:
        return ""

    import shutil

    from vault_tools.learning import reminders

    errors = [os.path.join(store, digest) for folder in fixed for digest in os.listdir(folder)]
    # Another command may have had the same error, and the reminder with it.
    is_due = any(map(os.path.isdir, errors))
    reminder = reminders.claim(reminders.AFTER_FIX, store, conversation) if is_due else ""
    finished = [*fixed, *errors] if reminder else fixed
    for folder in finished:
        shutil.rmtree(folder, ignore_errors=True)
    return reminder
