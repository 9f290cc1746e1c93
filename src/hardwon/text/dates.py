"""Days and spans of time as the user sees them: in this machine's time zone."""

from dataclasses import dataclass
from datetime import date, datetime, time


@dataclass(frozen=True)
class Period:
    """From `since`, up to but not including `until`. An end that is None is open."""

    since: datetime | None = None
    until: datetime | None = None

    def __contains__(self, moment: datetime) -> bool:
        if self.since and moment < self.since:
            return False
        return self.until is None or moment < self.until

    def __str__(self) -> str:
        ends = []
        if self.since:
            ends.append(f"from {local_minute(self.since)}")
        if self.until:
            ends.append(f"until {local_minute(self.until)}")
        return " ".join(ends) or "all time"


def local_day(moment: datetime | str) -> date:
    """The day on which this moment falls here. Text is read as ISO 8601, as `--json` writes it."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return moment.astimezone().date()


def local_minute(moment: datetime | str) -> str:
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def midnight(day: date) -> datetime:
    """The moment at which this day begins here."""
    return datetime.combine(day, time()).astimezone()
