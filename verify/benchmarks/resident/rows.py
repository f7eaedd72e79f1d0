"""The rows of the benchmark's table: a time beside another, or an amount of memory."""

from typing import NamedTuple

HEADING = "| Measured | Value | Against | Ratio | Target |\n| --- | --- | --- | --- | --- |"


class Time(NamedTuple):
    """How long something takes."""

    name: str
    seconds: float


class TimeRow(NamedTuple):
    """A time, what it is compared with, and the highest ratio of the two that meets the target."""

    measured: Time
    against: Time
    target: float | None = None

    @property
    def ratio(self) -> float:
        return self.measured.seconds / self.against.seconds

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.ratio > self.target

    def __str__(self) -> str:
        cells = [
            self.measured.name,
            f"{self.measured.seconds * 1000:.1f} ms",
            f"{self.against.name}, {self.against.seconds * 1000:.1f} ms",
            f"{self.ratio:.2f}",
            _describe_target(self),
        ]
        return f"| {' | '.join(cells)} |"


class MemoryRow(NamedTuple):
    """A process's peak memory, and the most megabytes that meet the target."""

    name: str
    megabytes: float
    target: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.megabytes > self.target

    def __str__(self) -> str:
        return f"| {self.name} | {self.megabytes:.0f} MB | | | {_describe_target(self)} |"


Row = TimeRow | MemoryRow


def _describe_target(row: Row) -> str:
    if row.target is None:
        return ""
    outcome = "MISSED" if row.is_missed else "met"
    return f"at most {row.target}: {outcome}"
