from hardwon.cli.compile_text import YesFlag, accepted, report
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, at_terminal, progress_bars
from hardwon.project.wiki.compile import compile_


def command(yes: YesFlag = False, as_json: JsonFlag = False) -> None:
    """Hand-written text and existing node files stay as they are. Whatever is pending is published too."""
    ws = here()
    shown = accepted(ws) if at_terminal() and not (yes or as_json) else None
    with progress_bars() as progress:
        done = compile_(ws, shown=shown, afresh=True, progress=progress)
    report(done, as_json)
