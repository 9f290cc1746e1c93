"""Sessions whose prompt a program wrote. What such a prompt lays down is for that run, and is nobody's rule."""

import msgspec

from hardwon.capture.extract.rules import sets_a_task, typed_sentences
from hardwon.capture.sessions.events import Thread
from hardwon.model import Entry
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import history, timeline


def every_job(tx: Tx) -> set[str]:
    """The ids of the sessions that were known for jobs as they were read, or that have since turned out to be."""
    threads = (msgspec.json.decode(saved, type=Thread) for saved in history.threads_holding(tx, ['"job":true']))
    return {thread.session for thread in threads} | _repeated_tasks(tx)


def their_rules(tx: Tx) -> list[Entry]:
    """The entries made from a job's first runs, when nothing showed yet that its prompt would come again."""
    suspects = timeline.of(tx).jobs
    rules = [
        entry
        for entry in history.overheard(tx)
        if all(source.speaker == "person" and source.session in suspects for source in entry.sources)
    ]
    jobs = _repeated_tasks(tx) if rules else set()
    return [entry for entry in rules if all(source.session in jobs for source in entry.sources)]


def _repeated_tasks(tx: Tx) -> set[str]:
    """A person may well open several sessions with the same rule or complaint, and say nothing else."""
    prompts = history.first_prompts(tx, timeline.of(tx).jobs)
    tasks = {text for text in set(prompts.values()) if len(typed_sentences(text)) > 1 and sets_a_task(text)}
    return {session_id for session_id, text in prompts.items() if text in tasks}
