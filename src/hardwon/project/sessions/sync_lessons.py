"""Making entries from the excerpts that are new since the last time. Reading them happens outside the transactions."""

from collections.abc import Sequence
from datetime import timedelta

from hardwon.capture.lessons import fix_commits, keep, repeats
from hardwon.capture.lessons.bugs import CURE_WITHIN
from hardwon.capture.lessons.second_thoughts import SecondThought, second_thoughts_in
from hardwon.capture.lessons.shortlist import shortlist
from hardwon.capture.lessons.worth import Lesson, lessons_of
from hardwon.capture.sessions import captured, echo, jobs
from hardwon.capture.sessions.save import Tally, keep_drafts, withdraw
from hardwon.checkout.anchors.record import with_anchors
from hardwon.model import Progress
from hardwon.project.workspace import Workspace
from hardwon.store import entries, excerpts, project_state
from hardwon.store.engine.sql import in_batches
from hardwon.store.sessions import history, sightings

_READ_UP_TO = "lessons read up to revision"
_SESSIONS_AT_ONCE = 20
_LONGEST_MESSAGE = 700
# How far back to look for what a person has said before.
_REPEATED_WITHIN = timedelta(days=180)


def capture_lessons(ws: Workspace, tally: Tally, progress: Progress) -> None:
    """A run that is killed does the same work again, which changes nothing that was done."""
    with ws.db.read() as tx:
        read_up_to = project_state.get(tx, _READ_UP_TO, -1)
        grown, revision = history.grown_since(tx, read_up_to)
    if revision == read_up_to:
        if tally.new_commits:
            _name_fixing_commits(ws)
        return
    thoughts: list[SecondThought] = []
    done = 0
    for batch in in_batches(grown, _SESSIONS_AT_ONCE):
        progress("Finding lessons", done, len(grown))
        thoughts += _keep_agents_lessons(ws, {session_id: grown[session_id] for session_id in batch}, tally)
        done += len(batch)
    _keep_repeated_rules(ws, read_up_to, tally)
    _name_fixing_commits(ws)
    with ws.db.read() as tx:
        orders = jobs.their_rules(tx)
    with ws.db.write() as tx:
        keep.take_back(tx, thoughts)
        withdraw(tx, orders)
        shortlist(tx)
        tally.evidence = set(entries.get_many(tx, tally.evidence))
        project_state.put(tx, _READ_UP_TO, revision)
    progress("Finding lessons", done, done)


def _keep_agents_lessons(ws: Workspace, grown: dict[str, int], tally: Tally) -> list[SecondThought]:
    """`grown` has each session's first changed position. A change can settle a bug that was found a little earlier."""
    found: list[Lesson] = []
    thoughts: list[SecondThought] = []
    for session_id, position in grown.items():
        first = position - CURE_WITHIN - 1
        with ws.db.read() as tx:
            exchanges = history.exchanges_from(tx, session_id, first - 1)
        found += lessons_of(exchanges, sum(exchange.position < first for exchange in exchanges))
        thoughts += (one for each in exchanges if each.position >= position for one in second_thoughts_in(each))
    if found:
        lessons = _without_echoes(ws, found)
        drafts = with_anchors(ws.checkout, map(keep.draft_of, lessons))
        with ws.db.write() as tx:
            keep.keep_lessons(tx, list(zip(lessons, drafts, strict=True)), tally)
    return thoughts


def _without_echoes(ws: Workspace, lessons: Sequence[Lesson]) -> list[Lesson]:
    """A lesson that is an entry already stays, though the agent may since have been shown that very entry."""
    with ws.db.read() as tx:
        known = sightings.known(tx, (lesson.key for lesson in lessons))
        threads = captured.threads(tx, {lesson.found_in.session_id or "" for lesson in lessons})
    shown = {session_id: echo.Echoes(thread.shown) for session_id, thread in threads.items()}

    def is_echo(lesson: Lesson) -> bool:
        echoes = shown.get(lesson.found_in.session_id or "")
        return bool(echoes and echoes.repeat(lesson.core, echo.RESEMBLES))

    return [lesson for lesson in lessons if lesson.key in known or not is_echo(lesson)]


def _name_fixing_commits(ws: Workspace) -> None:
    with ws.db.read() as tx:
        unnamed = keep.untouched(tx, [bug for bug in history.overheard(tx) if bug.fixed and not bug.sources[0].commit])
        threads = captured.threads(tx, {bug.session_id or "" for bug in unnamed})
    commits = {}
    for bug in unnamed:
        session_id = bug.session_id or ""
        with ws.db.read() as tx:
            exchanges = excerpts.of_session(tx, session_id)
        made = threads[session_id].commits if session_id in threads else []
        commit = fix_commits.commit_of(bug, exchanges, made, ws.checkout)
        if commit:
            commits[bug.id] = commit
    if commits:
        with ws.db.write() as tx:
            fix_commits.name_commits(tx, commits)


def _keep_repeated_rules(ws: Workspace, read_up_to: int, tally: Tally) -> None:
    """Only what shares a term with a new aside is read again."""
    with ws.db.read() as tx:
        since = tx.now - _REPEATED_WITHIN
        new = history.said_since(tx, since, _LONGEST_MESSAGE, read_up_to)
    subjects: set[str] = set()
    for said in new:
        subjects.update(*(aside.subject for aside in repeats.asides_in(said)))
    if not subjects:
        return
    with ws.db.read() as tx:
        left_out, known = jobs.every_job(tx), history.overheard_rules(tx)
        every = [said for said in history.said_since(tx, since, _LONGEST_MESSAGE) if said.session_id not in left_out]
    for repeat in repeats.repeats_in(every, subjects):
        drafts = repeats.drafts_of(repeat, repeats.known_rule(repeat, known))
        if drafts:
            drafts = with_anchors(ws.checkout, drafts)
            with ws.db.write() as tx:
                for rule in keep_drafts(tx, drafts, tally)[-1:]:
                    repeats.strengthen(tx, rule, repeat)
