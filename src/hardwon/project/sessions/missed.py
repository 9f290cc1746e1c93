"""Naming the sessions that are not read, and why."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.capture.sessions import discovery
from hardwon.capture.sessions.reader import address_of, trial_problem
from hardwon.capture.sessions.survey import Reason, Survey
from hardwon.project.workspace import Workspace
from hardwon.store.sessions import transcripts
from hardwon.text.plain import counted

_WHY = {
    Reason.OTHER_REMOTE: "began in this folder under another remote",
    Reason.SHARED_FOLDER: "may be of another repository that was at this path",
    Reason.FOLDER_ABOVE: "began in a folder above this repository and never moved into it",
    Reason.NO_FOLDER: "did not record a folder",
}


def unreadable(ws: Workspace) -> list[str]:
    """The path and trouble of each transcript that is still there, and could not be read or yielded no messages."""
    with ws.db.read() as tx:
        return [
            bookmark.problem
            for bookmark in transcripts.troubled(tx)
            if bookmark.problem and Path(bookmark.path).exists()
        ]


def passed_over(ws: Workspace, sessions: Mapping[Path, Reason]) -> list[str]:
    """A sentence for each reason. A transcript that a person has brought in by name is not counted."""
    with ws.db.read() as tx:
        read = {path for path, _ in transcripts.stamps(tx, map(str, sessions))}
    sentences = []
    for reason, why in _WHY.items():
        paths = [path for path in sessions if sessions[path] is reason and str(path) not in read]
        if paths:
            example = f"{paths[0]}" if len(paths) == 1 else f"such as {paths[0]}"
            sentences.append(
                f"Not read: {counted(len(paths), 'session')} that {why} ({example}). "
                "`hardwon sync PATH` reads one as this project's."
            )
    return sentences


def everything(ws: Workspace) -> list[str]:
    """All that a sync would miss. Transcripts that no sync has reached are tried, and nothing is stored."""
    problems = unreadable(ws)
    if ws.checkout is None:
        return problems
    with ws.db.read() as tx:
        survey = Survey.of(tx, ws.checkout)
    found = discovery.kept_by_agents(ws.env, survey, problems)
    with ws.db.read() as tx:
        shares = survey.shares(tx, found)
        tried = transcripts.stamps(tx, (address_of(one)[0] for one in shares))
    for transcript in shares:
        if address_of(transcript) in tried:
            continue
        problem = trial_problem(transcript)
        if problem:
            problems.append(ws.db.redactor.for_display(problem))
    return [*problems, *passed_over(ws, survey.passed_over)]
