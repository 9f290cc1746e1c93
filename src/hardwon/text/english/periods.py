"""Reading a period from words: "yesterday" in a question, or the value of `--since`."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from hardwon.errors import BadInput
from hardwon.text.dates import Period, local_day, midnight
from hardwon.text.english.vocabulary import NUMBERS
from hardwon.text.tokens import STOP_WORDS

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOURS_IN = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24}
_COUNTS = {"a": "1", "an": "1", "couple of": "2", "few": "4"} | NUMBERS
_COUNT = rf"[0-9]{{1,3}}|{'|'.join(_COUNTS)}"
_UNIT = "hour|day|week|month"
_PHRASE = (
    r"(?P<named>(?:the )?day before yesterday|yesterday|last night|(?:earlier )?today|this (?:morning|afternoon)"
    r"|(?:this|last) (?:week|month))"
    rf"|(?:(?:on|last) )?(?P<weekday>{'|'.join(_WEEKDAYS)})"
    rf"|(?:the )?(?:last|past) (?:(?P<back>{_COUNT}) )?(?P<back_unit>{_UNIT})s?"
    rf"|(?:a (?=few|couple))?(?P<ago>{_COUNT}) (?P<ago_unit>day|week|month)s? ago"
)
_ALONE = re.compile(_PHRASE, re.IGNORECASE)
# Not inside a name, a path or a call.
_IN_TEXT = re.compile(
    rf"(?<![\w./-])(?:(?P<since>since) |(?:in|over|during|from) )?(?:{_PHRASE})(?:['’]s)?(?![\w(/-]|\.\w)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"\n]*\"|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)")
_SPAN = re.compile(r"([0-9]{1,4}) ?([hdw])", re.IGNORECASE)
_LOOKS_BACK = re.compile(r"\b(?:did|done|was|were|earlier|since|made|wrote|broke|said|\w{2,}[^e\W]ed)\b", re.IGNORECASE)
_ABOUT_ANY_WORK = frozenset(
    [
        "work",
        "worked",
        "working",
        "doing",
        "done",
        "happened",
        "changed",
        "changes",
        "made",
        "discussed",
        "talked",
        "session",
        "sessions",
        "summary",
        "summarise",
        "summarize",
        "recap",
        "remind",
        "show",
        "list",
        "tell",
        "everything",
        "anything",
        "things",
        "stuff",
        "again",
        "left",
    ]
)


@dataclass(frozen=True)
class Mention:
    """A period that a text names, the `words` that name it, and the `rest` of the text."""

    period: Period
    words: str
    rest: str

    @property
    def has_subject(self) -> bool:
        """False for a question such as "what did we do yesterday?", which asks for all of the period."""
        words = re.findall(r"\w+", self.rest.lower())
        return any(word not in STOP_WORDS and word not in _ABOUT_ANY_WORK for word in words)


def _days(first: date, count: int) -> Period:
    return Period(midnight(first), midnight(first + timedelta(days=count)))


def _named(name: str, today: date) -> Period:
    monday = today - timedelta(days=today.weekday())
    first_of_month = today.replace(day=1)
    if name.endswith("before yesterday"):
        return _days(today - timedelta(days=2), 1)
    if name == "yesterday":
        return _days(today - timedelta(days=1), 1)
    if name == "last night":
        return Period(midnight(today) - timedelta(hours=6), midnight(today) + timedelta(hours=6))
    if name == "this week":
        return _days(monday, 7)
    if name == "last week":
        return _days(monday - timedelta(days=7), 7)
    if name == "this month":
        return Period(midnight(first_of_month), midnight(today + timedelta(days=1)))
    if name == "last month":
        return Period(midnight((first_of_month - timedelta(days=1)).replace(day=1)), midnight(first_of_month))
    return _days(today, 1)


def _length(count: str | None, unit: str) -> timedelta:
    number = (count or "1").lower()
    return timedelta(hours=int(_COUNTS.get(number, number)) * _HOURS_IN[unit[0].lower()])


def _period_of(found: re.Match[str], now: datetime) -> Period:
    today = local_day(now)
    if found["named"]:
        return _named(found["named"].lower(), today)
    if found["weekday"]:
        days_back = (today.weekday() - _WEEKDAYS.index(found["weekday"].lower())) % 7 or 7
        return _days(today - timedelta(days=days_back), 1)
    if found["back_unit"]:
        return Period(now - _length(found["back"], found["back_unit"]), None)
    # People count back loosely: "two weeks ago" is some days on either side of that day.
    length = _length(found["ago"], found["ago_unit"])
    slack = length.days // 3
    if found["ago"].lower() in ("few", "couple of"):
        slack = length.days // 2
    return _days(today - length - timedelta(days=slack), 2 * slack + 1)


def period_in(text: str, now: datetime) -> Mention | None:
    """The first period that the text names outside quotes and code."""
    unquoted = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    for found in _IN_TEXT.finditer(unquoted):
        # "Today", "this week" and "on Friday" speak as often of the present or of plans.
        may_be_ahead = found["weekday"] or (found["named"] or "").lower().startswith(("today", "this"))
        rest = " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())
        period = _period_of(found, now)
        if found["since"]:
            period = Period(period.since, None)
        mention = Mention(period, found[0], rest)
        if may_be_ahead and mention.has_subject and not _LOOKS_BACK.search(text) and "last" not in found[0].lower():
            continue
        return mention
    return None


def _given(value: str, now: datetime, field: str) -> Period:
    """The period that one end of a range names. A single moment is a period of no length."""
    value = " ".join(value.split())
    if span := _SPAN.fullmatch(value):
        moment = now - _length(span[1], span[2])
        return Period(moment, moment)
    if found := _ALONE.fullmatch(value):
        return _period_of(found, now)
    try:
        moment = datetime.fromisoformat(value)
        if not 1970 < moment.year < 9000:
            raise ValueError(value)
    except ValueError:
        hint = 'Give a day (2026-03-09), a time (2026-03-09T14:30), an age (12h, 3d, 2w) or words such as "last week".'
        raise BadInput(f"{value[:60]!r} is not a time.", hint, field=field) from None
    if len(value) <= len("2026-03-09"):
        return _days(moment.date(), 1)
    return Period(moment.astimezone(), moment.astimezone())


def between(since: str | None, until: str | None, now: datetime) -> Period:
    """From the start of `since` to the end of `until`, so that a day given for either is included."""
    start = _given(since, now, "since").since if since else None
    end = _given(until, now, "until").until if until else None
    if start and end and start >= end:
        raise BadInput(f"since ({since}) is not before until ({until}).", "Swap them, or widen one.", field="until")
    return Period(start, end)
