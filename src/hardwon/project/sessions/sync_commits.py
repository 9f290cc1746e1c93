"""What capture takes in beside transcripts: commit messages, memory notes, and summaries of finished sessions."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from hardwon.agents.events import Folders, Transcript
from hardwon.agents.records import transcripts_at
from hardwon.agents.table import AGENTS
from hardwon.capture.clean_prose import Place, plain
from hardwon.capture.extract import commits, memory_notes
from hardwon.capture.extract.summaries import narrative
from hardwon.capture.sessions import captured
from hardwon.capture.sessions.save import Tally, keep_drafts, withdraw
from hardwon.capture.sessions.survey import Survey, is_newer
from hardwon.checkout.anchors.record import with_anchors
from hardwon.checkout.git import commands
from hardwon.checkout.repository import Checkout
from hardwon.errors import BadInput, Unavailable
from hardwon.knowledge.add import AddOptions
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import Draft, Progress
from hardwon.project.models import pipelines
from hardwon.project.workspace import Workspace
from hardwon.store import entries, excerpts, project_state
from hardwon.store.engine.sql import in_batches
from hardwon.store.sessions import transcripts

_COMMITS_AT_ONCE = 500
# Most agents never say that a session is over.
_OVER_AFTER = timedelta(hours=1)
# A backlog is summarised by rule, because nobody agreed to pay for it.
_MODEL_NARRATES_WITHIN = timedelta(days=1)


def capture_commits(ws: Workspace, tally: Tally, progress: Progress) -> None:
    if ws.checkout and ws.checkout.git_dir:
        try:
            _capture_commits(ws, ws.checkout, tally, progress)
        except Unavailable as error:
            tally.problems.append(f"Commits cannot be read: {error}")


def _capture_commits(ws: Workspace, checkout: Checkout, tally: Tally, progress: Progress) -> None:
    # Two clones of one project have branches of the same names.
    key = f"commits read in {plain(str(checkout.main_root))}"
    with ws.db.read() as tx:
        known = project_state.get(tx, key, {})
    news = commits.news(checkout, known)
    branches, done = dict(news.added), 0
    tally.new_commits |= bool(branches)
    for batch in in_batches(branches, _COMMITS_AT_ONCE):
        found = dict(commits.excerpts_of(commands.commits(checkout, batch), branches, ws.db.redactor, tally.redacted))
        if found:
            with ws.db.write() as tx:
                tally.commits += len(excerpts.save(tx, forgotten(tx).excerpts(found)))
        done += len(batch)
        progress("Reading commits", done, len(branches))
    if news.tips != known:
        with ws.db.write() as tx:
            excerpts.delete_many(tx, excerpts.ids_of_commits(tx, news.rewritten))
            project_state.put(tx, key, news.tips)


def _note_files(ws: Workspace, folders: Folders) -> Iterator[Transcript]:
    for agent in AGENTS.values():
        if agent.memory_notes:
            yield from transcripts_at(agent.name, agent.memory_notes(ws.env, folders))


def capture_notes(ws: Workspace, tally: Tally) -> None:
    """Keep the agents' memory notes as evidence, and withdraw what an agent has since rewritten or deleted."""
    if not ws.checkout:
        return
    key, worktrees = f"notes read in {plain(str(ws.checkout.main_root))}", ws.checkout.worktrees
    with ws.db.read() as tx:
        known = project_state.get(tx, key, {})
        survey = Survey.of(tx, ws.checkout)
    files = {plain(str(file.path)): file for file in _note_files(ws, survey)}
    tally.problems += [f"{path}: cannot be read ({cause})." for path, cause in survey.unreadable.items()]
    if since := survey.ours_since(ws.checkout.main_root):
        # Repositories that are at one path in turn share one folder of notes.
        files = {name: file for name, file in files.items() if name in known or is_newer(file.path, since)}
    stamps = {name: file.stamp for name, file in files.items()}
    # A whole folder that has gone was cleared out, or is another home's: that takes nothing back.
    deleted = [name for name in known if name not in stamps and Path(name).parent.is_dir()]
    place = Place.of([str(root) for root in worktrees], "")
    changed: dict[str, list[Draft]] = {name: [] for name in deleted}
    for name in (name for name in stamps if known.get(name, {}).get("stamp") != stamps[name]):
        try:
            drafts = memory_notes.drafts_in(Path(name), files[name].agent, ws.db.redactor, place)
            changed[name] = list(with_anchors(ws.checkout, drafts))
        except BadInput as error:
            tally.problems.append(ws.db.redactor(str(error)))
    for name, drafts in changed.items():
        with ws.db.write() as tx:
            known = project_state.get(tx, key, {})
            # An agent may note down what we showed it, which confirms nothing.
            ids = [entry.id for entry in keep_drafts(tx, drafts, tally, AddOptions(repeats=False))]
            dropped = entries.get_many(tx, set(known.pop(name, {}).get("ids", ())) - set(ids)).values()
            withdraw(tx, (entry for entry in dropped if entry.origin == "memory" and len(entry.sources) == 1))
            if name in stamps:
                known[name] = {"stamp": stamps[name], "ids": ids}
            project_state.put(tx, key, known)


def narrate(ws: Workspace, tally: Tally) -> None:
    with ws.db.read() as tx:
        over = transcripts.unnarrated(tx, tx.now - _OVER_AFTER)
    for session in over:
        with ws.db.read() as tx:
            exchanges, words = excerpts.of_session(tx, session.id), captured.conversation(tx, session.id)
            recent = tx.now - session.last_active_at < _MODEL_NARRATES_WITHIN
        draft = narrative(session, exchanges)
        narrator = pipelines.narrator(ws) if draft and recent else None
        if narrator:
            draft = narrative(session, exchanges, narrator(words))
        with ws.db.write() as tx:
            for latest in transcripts.sessions_by_id(tx, [session.id]).values():
                if not latest.narrated:
                    keep_drafts(tx, [draft] if draft else [], tally)
                    transcripts.save_sessions(tx, [replace(latest, narrated=True)])
