"""Which transcripts there are: where the agents keep them, or in files and folders that a person names."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from hardwon.agents.events import Transcript
from hardwon.agents.records import head_of
from hardwon.agents.table import AGENTS
from hardwon.capture.sessions.reader import readers
from hardwon.capture.sessions.survey import Survey
from hardwon.errors import BadInput, HardwonError, NotFound

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".zst", ".db", ".sqlite")


def kept_by_agents(env: Mapping[str, str], survey: Survey, problems: list[str]) -> list[Transcript]:
    """The project's transcripts in the agents' own folders. One agent's trouble does not hide the others' sessions."""
    found: list[Transcript] = []
    for name, reader in readers().items():
        try:
            found += reader.find(env, survey)
        except (HardwonError, OSError) as error:
            problems.append(f"The sessions of {name} cannot be listed: {error}")
    problems += [f"{path}: cannot be read ({cause})." for path, cause in survey.unreadable.items()]
    return found


def named(paths: Iterable[Path], problems: list[str]) -> Iterator[Transcript]:
    """A file must be a transcript. A folder may hold other files too, but not only those."""
    for path in paths:
        if not path.exists():
            raise NotFound(f"{path} does not exist.", "Name a transcript, or a folder that holds some.", file=str(path))
        files = _files_in(path) if path.is_dir() else [path]
        found = {file: _recognised(file, problems) for file in files}
        strangers = [file for file, transcripts in found.items() if transcripts == []]
        if not any(found.values()) and (strangers or not files):
            what = "holds no transcript" if path.is_dir() else "is not a transcript"
            titles = ", ".join(AGENTS[name].title for name in readers())
            raise BadInput(f"{path} {what} in a format that hardwon reads.", f"It reads: {titles}.", file=str(path))
        problems += [
            f"{file}: not a transcript in a format that hardwon reads." for file in strangers if file.suffix == ".jsonl"
        ]
        yield from (transcript for transcripts in found.values() for transcript in transcripts or ())


def _files_in(folder: Path) -> list[Path]:
    walked = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(file for file in walked if file.suffix.lower() in _SUFFIXES and file.is_file())


def _recognised(file: Path, problems: list[str]) -> list[Transcript] | None:
    """None for a file that is empty, or whose trouble has been told."""
    if not file.is_file():
        raise BadInput(
            f"{file} is not a regular file.", "Save the transcript to a file, and name that.", file=str(file)
        )
    try:
        head = head_of(file)
        if not head.strip():
            return None
        return next((found for reader in readers().values() if (found := list(reader.recognise(file, head)))), [])
    except (HardwonError, OSError) as error:
        problems.append(
            str(error) if isinstance(error, HardwonError) else f"{file}: cannot be read ({error.strerror})."
        )
        return None
