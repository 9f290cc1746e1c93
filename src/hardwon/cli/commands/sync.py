from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, progress_bars, say, warn
from hardwon.errors import HardwonError, Unavailable
from hardwon.project.entries import check, old_history
from hardwon.project.install import recovery
from hardwon.project.sessions import embed, sync
from hardwon.project.sessions.sync import SyncReport
from hardwon.project.team import login
from hardwon.text.plain import counted

_MOST_PROBLEMS = 10


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Transcripts, or folders of them, to count as this project's."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Returns when everything is indexed. Running it again reads only what is new."""
    ws = here()
    with progress_bars() as progress:
        with embed.alongside(ws):
            report = sync.sync(ws, paths or (), progress, parallel=True)
            check.queue_gone_anchors(ws)
        too_old = old_history.announcement(ws)
        warnings = [*report.problems[:_MOST_PROBLEMS]]
        if len(report.problems) > _MOST_PROBLEMS:
            warnings.append(f"{len(report.problems) - _MOST_PROBLEMS} more could not be read; --json lists them.")
        try:
            exchanged = login.exchange(ws)
        except HardwonError as error:
            exchanged = None
            warnings.append(str(error))
        warnings += filter(None, [embed.embed_all(ws, progress)])
        try:
            recovery.back_up_if_due(ws)
        except Unavailable as error:
            warnings.append(str(error))
    for warning in filter(None, (*warnings, too_old)):
        warn(warning)
    if as_json:
        print_json(report)
    else:
        _print(report)
        if exchanged:
            say(exchanged.summary)


def _counted(*counts: tuple[int, str, str]) -> str:
    return ", ".join(counted(count, one, many) for count, one, many in counts if count)


def _print(report: SyncReport) -> None:
    learnt = _counted(
        (report.excerpts, "excerpt", "excerpts"),
        (report.commits, "commit message", "commit messages"),
        (report.findings, "finding", "findings"),
        (report.evidence, "piece of evidence", "pieces of evidence"),
        (report.personal, "personal rule", "personal rules"),
    )
    read = _counted((report.sessions, "session", "sessions"))
    say("Nothing new." if not learnt else f"Read {read}. Kept {learnt}." if read else f"Kept {learnt}.")
    if report.redacted:
        say(f"Redacted: {', '.join(report.redacted)}.", dim=True)
    if report.skipped:
        say(f"Skipped {_counted((report.skipped, 'record', 'records'))}: broken, too long or unknown.", dim=True)
    if report.findings or report.evidence:
        say("`hardwon entries` lists the findings and evidence.", dim=True)
    if report.personal:
        say("`hardwon review --personal` shows what you said for all of your projects.", dim=True)
