"""How many reminders real sessions would get, and how many of their lessons were learnt at such a moment.

Usage: reminders.py FOLDER

FOLDER holds transcripts, at any depth, and a `lessons.json`: a list of objects whose `from` is `FILE:LINE`, the place
in a transcript where a lesson was learnt. A hook is taken to fire at each prompt, read and edit.
"""

import gzip
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from hardwon.agents.events import Called, Cursor, Event, Prompt
from hardwon.agents.records import head_of
from hardwon.capture.lessons.moments import Lookout, Moment
from hardwon.capture.sessions.reader import readers
from hardwon.project.sessions.remind import MOST_A_SESSION, reminder_text


def events_of(data: bytes) -> list[Event]:
    events: list[Event] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "session.jsonl")
        path.write_bytes(data)
        for reader in readers().values():
            for transcript in reader.recognise(path, head_of(path)):
                for batch in reader.read(transcript, Cursor()):
                    events += batch
    return events


def line_numbers(data: bytes) -> dict[str, int]:
    """The line of each record, by its id."""
    numbers = {}
    for number, line in enumerate(data.splitlines(), 1):
        if line.strip():
            numbers[json.loads(line).get("uuid", "")] = number
    return numbers


def replay(data: bytes) -> tuple[dict[Moment, int], list[int]]:
    """The moments that got a reminder, each with the number of its exchange; and the line of each prompt."""
    lookout, numbers = Lookout(), line_numbers(data)
    reminded: dict[Moment, int] = {}
    prompts: list[int] = []
    for event in events_of(data):
        if isinstance(event, Prompt):
            made = lookout.in_prompt(event)
            if made is None and lookout.latest:
                reminded.setdefault(lookout.latest, len(prompts))
            prompts.append(numbers.get(event.at.id.partition(".")[0], max(prompts, default=0)))
            if made:
                reminded.setdefault(made, len(prompts))
        lookout.see(event)
        if isinstance(event, Called) and event.kind in ("read", "edit") and lookout.latest:
            reminded.setdefault(lookout.latest, len(prompts))
    return dict(list(reminded.items())[:MOST_A_SESSION]), prompts


def main(folder: Path) -> None:
    places = [lesson["from"].rpartition(":") for lesson in json.loads((folder / "lessons.json").read_bytes())]
    paths = sorted(folder.rglob("*.jsonl*"))
    kinds: Counter[str] = Counter()
    distances = []
    characters = 0
    for path in paths:
        reminded, prompts = replay(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
        kinds.update(moment.kind.value for moment in reminded)
        characters += sum(len(reminder_text(moment.kind)) for moment in reminded)
        for file, _, line in places:
            if folder / file == path and reminded:
                exchange = sum(start <= int(line) for start in prompts)
                distances.append(min(abs(exchange - other) for other in reminded.values()))
    for kind, count in kinds.most_common():
        print(f"{count:4} {kind}")
    each = f"{kinds.total() / len(paths):.2f} reminders and {characters / len(paths):.0f} characters a session"
    print(f"{len(paths)} sessions: {each}")
    print(
        f"{len(places)} lessons: a reminder in the same exchange for {distances.count(0)}, "
        f"within one exchange for {sum(distance <= 1 for distance in distances)}, in the session for {len(distances)}"
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
