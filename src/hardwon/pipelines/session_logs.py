"""The files in `_sessions/`: a session's redacted transcript, under front matter that says how far it has got."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from hardwon.checkout import frontmatter
from hardwon.errors import BadInput
from hardwon.files import encoding_of, read_text, write_atomically
from hardwon.model import MAX_LINE_BYTES
from hardwon.pipelines.chunks import cut
from hardwon.pipelines.model_call import file_name
from hardwon.pipelines.site import Site
from hardwon.text.plain import digest

SLICE_CHARACTERS = 48_000

_SCHEMA_VERSION = "1"
_STATUSES = ("pending", "done", "failed")
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n.*?^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_BREAK = "<!-- exchange -->"
_BREAKS = re.compile(rf"^{_BREAK}[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class SessionLog:
    """`values` holds only the keys that are set: a person clears one by deleting it, emptying it or writing null."""

    path: Path
    values: Mapping[str, str]
    body: str
    captured_at: datetime

    @property
    def session_id(self) -> str:
        return self.values.get("session_id") or self.path.stem.removeprefix("session-")

    @property
    def status(self) -> str:
        return self.values.get("proposal_status", "pending").lower()

    @property
    def passages(self) -> dict[str, str]:
        return passages_of(self.body)


def passages_of(body: str) -> dict[str, str]:
    """Exchanges, or parts of a long one, by a digest that stays the same when the session grows or is rewound."""
    seen: Counter[str] = Counter()
    found = {}
    for exchange in _BREAKS.split(body):
        for part in filter(None, map(str.strip, cut(exchange.strip(), SLICE_CHARACTERS))):
            seen[part] += 1
            found[digest(part, str(seen[part]))[:12]] = part
    return found


def body_of(exchanges: Sequence[str]) -> str:
    return f"\n\n{_BREAK}\n\n".join(_BREAKS.sub("", exchange).strip() for exchange in exchanges)


def _parts(text: str) -> tuple[str, str]:
    """Front matter and body. A transcript may quote a merge conflict, which must not be taken for the file's own."""
    head = _FRONT_MATTER.match(text)
    return (head[0], text[head.end() :]) if head else ("", text)


def transcript_in(text: str) -> str:
    """What the model is shown of a whole log."""
    return "\n\n".join(passages_of(_parts(text)[1]).values())


def _time(typed: str | None, path: Path) -> datetime:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(typed or "")
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def read(path: Path) -> SessionLog:
    head, body = _parts(read_text(path, MAX_LINE_BYTES, path.name))
    document = frontmatter.parse(head, path.name, as_text=True)
    typed = {frontmatter.plain_key(key): str(value or "").strip() for key, value in document.values.items()}
    values = {key: value for key, value in typed.items() if value.lower() not in ("", "null", "~")}
    log = SessionLog(path, values, body.strip(), _time(values.get("captured_at"), path))
    if not document.values:
        raise BadInput(f"{path.name}: has no front matter.", "Delete the file; it is written again from the session.")
    if values.get("schema_version", _SCHEMA_VERSION) != _SCHEMA_VERSION:
        raise BadInput(f"{path.name}: its schema_version is not {_SCHEMA_VERSION}.", "Upgrade hardwon.")
    if log.status not in _STATUSES:
        raise BadInput(f"{path.name}: proposal_status is not one of {', '.join(_STATUSES)}.")
    return log


def path_of(site: Site, session_id: str) -> Path:
    return site.checkout.private_base / "_sessions" / f"session-{file_name(session_id)}.md"


def read_all(site: Site) -> tuple[list[SessionLog], list[str]]:
    """The logs, newest first, and what is wrong with those that cannot be read."""
    logs, problems = [], []
    for path in sorted((site.checkout.private_base / "_sessions").glob("session-*.md")):
        try:
            logs.append(read(path))
        except BadInput as error:
            problems.append(str(error))
    return sorted(logs, key=lambda log: log.captured_at, reverse=True), problems


def locked(site: Site) -> AbstractContextManager[object]:
    """The lock to hold from reading a log until it is written, as capture and a pipeline may each change one."""
    return FileLock(site.private("_sessions") / ".lock")


def create(path: Path, values: Mapping[str, object], body: str) -> None:
    present = {key: value for key, value in values.items() if value is not None}
    write_atomically(path, frontmatter.render({"schema_version": 1} | present, body), private=True, durable=False)


def change(path: Path, changes: Mapping[str, object], body: str | None = None) -> None:
    """Set keys, or with None clear them. A log that was deleted meanwhile stays deleted."""
    if path.exists():
        head, old_body = _parts(read_text(path, MAX_LINE_BYTES, path.name))
        text = frontmatter.updated(head, path.name, changes) + (old_body if body is None else f"\n{body}\n")
        write_atomically(path, text, private=True)


def rewrite(path: Path, edit: Callable[[str], str]) -> None:
    """Edit a log as plain text, whether or not it can be read as a log."""
    data = path.read_bytes()
    text = data.decode(encoding_of(data[:4]), errors="replace")
    if (edited := edit(text)) != text:
        write_atomically(path, edited, private=True)
