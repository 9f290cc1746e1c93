"""The log of failures that nobody was there to see, which `doctor` reads back."""

import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.model import utc_now
from hardwon.text.redaction.redactor import Redactor

_ROTATE_AT = 1024 * 1024


def log_path(home: Path) -> Path:
    return home / "logs" / "errors.log"


def log_failure(home: Path, doing: str, error: BaseException, redactor: Redactor | None = None) -> str:
    """Append a failure and return its one-line summary. Never raises.

    Each record starts at the margin with its time; the frames of an unexpected failure follow, indented.
    """
    cause = str(error) if isinstance(error, HardwonError) else f"{type(error).__name__}: {error}"
    try:
        cause = " ".join((redactor or Redactor())(cause).split())[:500]
    except Exception as second:
        why = second.message if isinstance(second, HardwonError) else "Redaction failed too."
        cause = f"{type(error).__name__}, whose text is left out. {why}"
    frames = [] if isinstance(error, HardwonError) else traceback.format_tb(error.__traceback__)
    path = log_path(home)
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        if path.exists() and path.stat().st_size > _ROTATE_AT:
            path.replace(path.with_suffix(".log.old"))
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{utc_now().isoformat(timespec='seconds')} {doing}: {cause}\n{''.join(frames)}")
    return f"{doing}: {cause}"


def recent_failures(home: Path, since: datetime) -> list[str]:
    """Their summaries, oldest first."""
    try:
        lines = log_path(home).read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return []
    earliest = since.astimezone(UTC).isoformat(timespec="seconds")
    return [line.partition(" ")[2] for line in lines if line[:1].isdigit() and line >= earliest]
