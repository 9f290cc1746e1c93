"""How commands print. Stored text is always shown as it is, never read as markup or terminal codes."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, TextIO

from hardwon.cli.parameters import Option

if TYPE_CHECKING:
    from hardwon.model import Progress

PersonalFlag = Annotated[bool, Option("--personal", help="Your own rules for all projects, not this project's.")]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON.")]

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    return _CONTROLS.sub("", str(text))


def print_json(value: object) -> None:
    from hardwon.public import as_json

    print_fields(as_json(value))


def print_fields(fields: object) -> None:
    """Print as JSON what consists of plain JSON values already."""
    from hardwon.text.plain import inert_json

    print(inert_json(json.dumps(fields, ensure_ascii=False, indent=2)))


def _write(stream: TextIO, text: str, styles: Sequence[str | None]) -> None:
    """Write a line, in these styles if it goes to a terminal."""
    text = printable(text)
    codes = ";".join(str(_STYLES[style]) for style in styles if style)
    if codes and stream.isatty():
        text = f"\x1b[{codes}m{text}\x1b[0m"
    print(text, file=stream, flush=True)


def say(text: str = "", *, color: str | None = None, bold: bool = False, dim: bool = False) -> None:
    _write(sys.stdout, text, [color, "bold" if bold else None, "dim" if dim else None])


def warn(text: str) -> None:
    _write(sys.stderr, text, ["yellow"])


def at_terminal() -> bool:
    """Whether there is a person to ask."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, wrap: str | None = None) -> None:
    """`wrap` names the column that gives way on a narrow screen; by default the last."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, no_wrap=heading != (wrap or headings[-1]), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)


def print_markdown(text: str) -> None:
    """Rendered at a terminal, and as it is written in a pipe, which may end at a terminal too."""
    if not sys.stdout.isatty():
        print(printable(text).rstrip("\n"))
        return
    from rich.console import Console
    from rich.markdown import Markdown

    Console().print(Markdown(printable(text)))


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """One bar a step on a terminal's stderr, and nothing elsewhere."""
    if not sys.stderr.isatty():
        from hardwon.model import no_progress

        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=Console(stderr=True), transient=True
    ) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(step: str, done: int, total: int | None) -> None:
            if step not in tasks:
                tasks[step] = bars.add_task(step)
            bars.update(tasks[step], completed=done, total=total)

        yield report
