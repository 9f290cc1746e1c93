"""Testing an installation from end to end, so that no failure stays silent."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal

from hardwon.data_folder import data_home
from hardwon.errors import HardwonError
from hardwon.logbook import log_path, recent_failures
from hardwon.project.clones import notices
from hardwon.project.install import doctor_probe, init, recovery
from hardwon.project.models import pipelines
from hardwon.project.sessions import embed, hook, missed
from hardwon.project.team import login
from hardwon.project.wiki import pages
from hardwon.project.workspace import Workspace, open_workspace
from hardwon.store.engine.sqlite_support import require_usable_sqlite
from hardwon.text.embeddings import missing_runtime, vector_label

_RECENT = timedelta(days=3)
_MOST_LISTED = 5


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "warning", "failed"]
    message: str


def _warnings(name: str, problems: list[str]) -> Iterator[Check]:
    yield from (Check(name, "warning", problem) for problem in problems[:_MOST_LISTED])
    if len(problems) > _MOST_LISTED:
        yield Check(name, "warning", f"And {len(problems) - _MOST_LISTED} more.")


def _damage(home: Path) -> Iterator[Check]:
    if done := recovery.mend(home):
        yield Check("store", "warning", done)
    if advice := recovery.restore_advice(home):
        yield Check("store", "failed", advice)


def _writing(ws: Workspace) -> Iterator[Check]:
    doctor_probe.write_and_search(ws)
    yield Check("write and search", "ok", "A test entry was written, found and removed.")


def _embedder(ws: Workspace) -> Iterator[Check]:
    if reason := missing_runtime():
        yield Check("embedder", "warning", reason)
    elif not (model := embed.embedder_name(ws)):
        absent = f"{ws.settings.embedding_model} is not on this machine, so search runs on keywords alone."
        yield Check("embedder", "warning", f"{absent} `hardwon sync` downloads it, or says why it cannot.")
    else:
        message = vector_label(model)
        if backlog := embed.unindexed(ws):
            message += f"; {backlog:,} items await vectors"
        yield Check("embedder", "ok", f"{message}.")


def _agents(ws: Workspace) -> Iterator[Check]:
    agents, fired = init.agent_health(ws), hook.last_fired(ws)
    if not any(agent.set_up for agent in agents):
        yield Check("agents", "warning", "No agent is set up in this repository. Run `hardwon init`.")
    for agent in agents:
        yield from (Check(agent.name, "failed" if agent.broken else "warning", problem) for problem in agent.problems)
        if not agent.set_up:
            if not agent.problems and any(other.set_up for other in agents):
                yield Check(agent.name, "ok", f"Not set up here. `hardwon init --agent {agent.name}` adds it.")
        elif agent.name in fired:
            yield Check(agent.name, "ok", f"Its hook last fired on {fired[agent.name].astimezone():%Y-%m-%d at %H:%M}.")
        elif not agent.problems:
            yield Check(agent.name, "ok", "Set up; its hook has not fired yet." if agent.has_hooks else "Set up.")


def _transcripts(ws: Workspace) -> Iterator[Check]:
    yield from _warnings("transcripts", missed.everything(ws))


def _project(ws: Workspace) -> Iterator[Check]:
    caveat = notices.about_folder(ws.checkout.root, ws.env) if ws.checkout else None
    yield from _warnings("project", [caveat] if caveat else notices.mix_ups(ws))


def _files(ws: Workspace) -> Iterator[Check]:
    yield from _warnings("files", list(dict.fromkeys([*map(str, ws.problems), *pages.unreadable_files(ws)])))


def _model(ws: Workspace) -> Iterator[Check]:
    if backend := ws.settings.llm_backend:
        if problem := pipelines.backend_problem(ws):
            yield Check("model", "failed", problem)
        elif failure := pipelines.spend(ws).last_failure:
            yield Check("model", "warning", f"The last call failed: {failure}")
        else:
            yield Check("model", "ok", f"The {backend} back end is ready. No call was made to check it.")


def _team(ws: Workspace) -> Iterator[Check]:
    if state := login.status(ws):
        yield Check("team server", "warning" if state.error else "ok", state.error or f"Logged in to {state.url}.")


def _backup(ws: Workspace) -> Iterator[Check]:
    yield Check("backup", "ok", f"The latest is {recovery.back_up_if_due(ws)}.")


def _log(ws: Workspace) -> Iterator[Check]:
    if failures := recent_failures(ws.home, ws.db.clock() - _RECENT):
        summary = f"{len(failures)} in the last {_RECENT.days} days, in {log_path(ws.home)}. The latest: {failures[-1]}"
        yield Check("failures", "warning", summary)


_OF_A_PROJECT: dict[str, Callable[[Workspace], Iterator[Check]]] = {
    "write and search": _writing,
    "embedder": _embedder,
    "agents": _agents,
    "project": _project,
    "transcripts": _transcripts,
    "files": _files,
    "model": _model,
    "team server": _team,
    "backup": _backup,
    "failures": _log,
}


def examine(directory: Path, env: Mapping[str, str], try_worker: Callable[[], str]) -> Iterator[Check]:
    """Run every check, and mend damage on the way. `try_worker` says how the worker is, or raises."""
    try:
        yield Check("sqlite", "ok", f"{require_usable_sqlite()}.")
    except HardwonError as error:
        yield Check("sqlite", "failed", str(error))
        return
    try:
        damage = list(_damage(data_home(env)))
        yield from damage
        ws = open_workspace(directory, env=env)
    except HardwonError as error:
        yield Check("store", "failed", str(error))
        return
    except OSError as error:
        yield Check("store", "failed", f"{error.filename or data_home(env)}: cannot be used ({error.strerror}).")
        return
    if not damage:
        yield Check("store", "ok", f"Sound, in {ws.home}.")

    def worker(_: Workspace) -> Iterator[Check]:
        yield Check("worker", "ok", try_worker())

    for name, check in (_OF_A_PROJECT | {"worker": worker}).items():
        try:
            yield from check(ws)
        except Exception as error:
            known = isinstance(error, HardwonError)
            yield Check(name, "failed", str(error) if known else recovery.handle_failure(ws.home, "doctor", error, ws))
