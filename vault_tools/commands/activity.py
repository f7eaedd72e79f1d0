"""`memory activity`: what the lessons have done on this machine, and which have done nothing."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import AllProjects, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.search.results import IndexedFile
from vault_tools.services import trigger_counts
from vault_tools.triggers import counts
from vault_tools.triggers.counts import TriggerEvent
from vault_tools.vault import layout, limits

_WEEKS = 8
# About what a lesson's revision and counts take of the budget.
_FIXED_ROW_CHARS = 80


@dataclass(frozen=True)
class Week:
    """What the triggers did in the week from the Monday `start`. A hold may be heeded or overridden."""

    start: str
    held_calls: int
    heeded: int
    overridden: int
    told: int


@dataclass(frozen=True)
class LessonUse:
    """What one lesson has done. `looked_up` is the last day on which a search or a read returned it."""

    path: str
    revision: str
    title: str
    has_triggers: bool
    fired: int
    heeded: int
    overridden: int
    looked_up: str | None

    def summary(self) -> str:
        """Return its use in words."""
        firing = f"fired {self.fired}, heeded {self.heeded}, overridden {self.overridden}"
        if not self.fired:
            firing = "never fired" if self.has_triggers else "has no triggers"
        lookup = f"last looked up {self.looked_up}" if self.looked_up else "never looked up"
        return f"{firing}; {lookup}"


@dataclass(frozen=True)
class ActivityReport(Recalled):
    """The last `weeks`, oldest first, and the lessons: `used` ones by how much they helped, and `unused`."""

    weeks: list[Week]
    used: list[LessonUse]
    unused: list[LessonUse]

    def blocks(self) -> Iterator[Block]:
        yield Table(
            columns=("week of", "held", "heeded", "overridden", "told"),
            rows=[
                (week.start, str(week.held_calls), str(week.heeded), str(week.overridden), str(week.told))
                for week in self.weeks
            ],
        )
        for heading, lessons in (("Helped most:", self.used), ("Never fired or looked up:", self.unused)):
            if lessons:
                yield Line(heading, "bold")
                yield Table(("path", "use"), [(lesson.path, lesson.summary()) for lesson in lessons])


@dataclass(frozen=True, kw_only=True)
class Activity(Request[ActivityReport]):
    """The options of `memory activity`."""

    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


def activity(session: Session, request: Activity) -> ActivityReport:
    """Return the activity of a project's lessons and the global ones, or with no project of all."""
    view = session.view(request.all or not session.slug)
    events = trigger_counts.load(session.vault)
    if not view.all_projects:
        events = [event for event in events if event.slug in (None, session.slug)]

    files = session.file_index.files(view, layout.GUIDANCE)
    lessons = [file for file in files if file.kind == "lesson" or file.when]
    lessons.sort(key=lambda file: file.created or 0)
    events_by_path = trigger_counts.by_entry(session.vault, lessons)
    lookups = usage.last_lookups(session.vault)
    uses = [_describe(file, events_by_path[file.path], lookups.get(file.path)) for file in lessons]
    used = sorted((use for use in uses if use.fired or use.looked_up), key=_rank_by_help, reverse=True)
    unused = [use for use in uses if not use.fired and not use.looked_up]

    shown_used = capped(used, _measure, request.budget // 2)
    shown_unused = capped(unused, _measure, request.budget // 2)
    omitted = len(uses) - len(shown_used) - len(shown_unused)
    return ActivityReport(_count_by_week(events), shown_used, shown_unused, omitted=omitted)


def _describe(file: IndexedFile, events: list[TriggerEvent], looked_up: str | None) -> LessonUse:
    return LessonUse(
        path=file.path,
        revision=file.revision,
        title=file.title,
        has_triggers=bool(file.when),
        looked_up=looked_up,
        **counts.add_up(events)._asdict(),
    )


def _rank_by_help(use: LessonUse) -> tuple[int, int, str]:
    """Return the sort key: mistakes prevented, then firings not overridden, then the latest lookup."""
    return (use.heeded, use.fired - use.overridden, use.looked_up or "")


def _count_by_week(events: list[TriggerEvent]) -> list[Week]:
    totals = Counter((_find_monday(event.time), event.outcome) for event in events)
    this_week = _find_monday(time.time())
    mondays = [this_week - timedelta(weeks=back) for back in reversed(range(_WEEKS))]
    return [
        Week(
            start=monday.isoformat(),
            held_calls=totals[monday, counts.HELD],
            heeded=totals[monday, counts.HEEDED],
            overridden=totals[monday, counts.OVERRIDDEN],
            told=totals[monday, counts.TOLD],
        )
        for monday in mondays
    ]


def _find_monday(moment: float) -> date:
    day = datetime.fromtimestamp(moment, UTC).date()
    return day - timedelta(days=day.weekday())


def _measure(use: LessonUse) -> int:
    return _FIXED_ROW_CHARS + len(use.path) + len(use.title)
