"""Finds the preferences in what a person said: what is their own, meant, and meant to last."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.learning.preferences.sentences import (
    find_own_part,
    introduces_other_text,
    normalize,
    split_sentences,
)
from vault_tools.learning.preferences.signals import Signal
from vault_tools.learning.preferences.subjects import Subject, find_listed_subjects, make_unlisted_subject
from vault_tools.learning.preferences.word_lists import cue, has_cue

# A shorter sentence, such as "Just this once.", qualifies the rest of its message.
_QUALIFIER_CHARS = 30
# A message of at most this many sentences is about nothing else.
_SHORT_MESSAGE_SENTENCES = 2
# A message of more sentences than this describes a piece of work.
_LONG_MESSAGE_SENTENCES = 4
# A sentence as short as "pnpm, please" is a request even without a verb. In bytes, to suit Chinese too.
_TERSE_REQUEST_BYTES = 24
# How near the end of a sentence the mark of a quotation shows that the quotation was its point.
_ENDING_CHARS = 4


class _Message(NamedTuple):
    """What a whole message says of each of its sentences."""

    # "Use npm. Just this once."
    is_temporary: bool
    # "Use pnpm. Always."
    insists: bool
    # "Write a parser. Never return null."
    gives_job: bool
    is_short: bool
    is_long: bool


def signals_in(message: str, project: bool = True) -> list[Signal]:
    """Return a statement for each lasting wish in a message, and an inference for each passing request.

    It takes several inferences to make a preference. Without a `project`, what is said of "this project"
    is left out.
    """
    sentences = list(split_sentences(message))
    normalized = [normalize(sentence) for sentence in sentences]
    whole = _describe_message(normalized)
    found: dict[str, Signal] = {}
    for sentence, text in zip(sentences, normalized, strict=True):
        if introduces_other_text(text):
            break
        own_part = find_own_part(sentence)
        if not own_part or (not project and has_cue("here", text)):
            continue
        for signal in _read_sentence(own_part, whole):
            if signal.basis == "statement" or signal.key not in found:
                found[signal.key] = signal
    return list(found.values())


def _describe_message(texts: list[str]) -> _Message:
    return _Message(
        is_temporary=any(map(_makes_message_temporary, texts)),
        insists=any(has_cue("insisting", text) for text in texts),
        gives_job=len(texts) > 1 and any(cue("job").match(text) for text in texts),
        is_short=len(texts) <= _SHORT_MESSAGE_SENTENCES,
        is_long=len(texts) > _LONG_MESSAGE_SENTENCES,
    )


def _makes_message_temporary(text: str) -> bool:
    return len(text) < _QUALIFIER_CHARS and has_cue("temporary", text) and not find_listed_subjects(text)


def _read_sentence(sentence: str, message: _Message) -> Iterator[Signal]:
    text = normalize(sentence)
    subjects = find_listed_subjects(text)
    if _is_lasting(text, subjects, message):
        yield from _make_statements(sentence, text, subjects)
    elif _is_request(text):
        for key, value in subjects:
            # Holding something back several times shows a wish to be asked, not a ban.
            yield Signal(key=key, value="ask" if value == "never" else value, basis="inference")


def _make_statements(sentence: str, text: str, subjects: list[Subject]) -> Iterator[Signal]:
    ends_in_quotation = "…" in text[-_ENDING_CHARS:]
    if not subjects and not ends_in_quotation:
        unlisted = make_unlisted_subject(text)
        if unlisted:
            subjects = [unlisted]
    wording = sentence if len(subjects) == 1 else ""
    everywhere = has_cue("everywhere", text)
    for key, value in subjects:
        yield Signal(key=key, value=value, basis="statement", text=wording, everywhere=everywhere)


def _is_request(text: str) -> bool:
    """Return whether a sentence asks for something now, or tells what the person did."""
    return (
        has_cue("directive", text)
        or bool(cue("deed").match(text))
        or len(text.encode()) <= _TERSE_REQUEST_BYTES
    )


def _is_lasting(text: str, subjects: list[Subject], message: _Message) -> bool:
    """Return whether a sentence is meant to hold beyond the task in hand."""
    if has_cue("lasting", text) and (subjects or has_cue("directive", text) or _is_firm(text)):
        return True
    if message.is_temporary or has_cue("temporary", text):
        return False
    if subjects:
        return message.insists or _is_general(text, subjects, message) or _is_firm(text)
    if _is_part_of_task(text, message):
        return False
    if message.gives_job and not has_cue("beyond_the_job", text):
        # Here a rule only specifies the job.
        return _states_habit_or_taste(text)
    return _is_firm(text)


def _is_part_of_task(text: str, message: _Message) -> bool:
    """Return whether a rule on no listed topic more likely specifies the work in hand than the person's ways.

    That is so in a long message, and where the sentence speaks of something else first.
    """
    if _has_general_cue("taste", text):
        return False
    if message.is_long:
        return not has_cue("beyond_the_job", text)
    return not _is_firm(cue("second_clause").split(text)[0])


def _is_firm(text: str) -> bool:
    """Return whether the wording makes a lasting preference, whatever it is about."""
    return has_cue("rule", text) or _states_habit_or_taste(text)


def _states_habit_or_taste(text: str) -> bool:
    return _has_general_cue("habit", text) or _has_general_cue("taste", text)


def _is_general(text: str, subjects: list[Subject], message: _Message) -> bool:
    """Return whether plain words on a listed topic reach beyond the task in hand."""
    if has_cue("task", text):
        return False
    if _has_general_cue("mild", text):
        return True
    is_generic = has_cue("generic", text)
    if not has_cue("directive", text) or (has_cue("specific", text) and not is_generic):
        return False
    stands_alone = message.is_short and not message.gives_job
    if any(subject.key.startswith("safety:") for subject in subjects):
        return stands_alone or subjects[0].value == "ask"
    if is_generic:
        return stands_alone or any(subject.key.startswith("output:") for subject in subjects)
    # A correction: "No, use rg, not grep."
    return stands_alone and has_cue("negator", text)


def _has_general_cue(name: str, text: str) -> bool:
    """Return whether a cue occurs, and is not said of one particular thing, as in "I like this one"."""
    match = cue(name).search(text)
    return match is not None and not cue("particular").match(text[match.end() :])
