import statistics
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_table, progress_bars, say, warn
from hardwon.project.replay.labels import Score, Scores, score_labels
from hardwon.project.replay.run import Replay, Turn, replay
from hardwon.text.dates import local_minute
from hardwon.text.plain import counted
from hardwon.text.sentences import clip

_LINE = 200


def _print_turn(turn: Turn, full: bool) -> None:
    if turn.trigger == "prompt":
        say(f"> {clip(turn.prompt, 110)}", bold=True)
    if not turn.text:
        return
    # Without the frame and its first line, which are the same each time.
    lines = turn.text.splitlines() if full else [clip(line, _LINE) for line in turn.text.splitlines()[2:-1]]
    if turn.trigger == "session_start":
        what = "at the start"
    elif turn.form == "pointer":
        what = "a pointer"
    else:
        what = "notes"
    say(f"  {what}, {len(turn.text):,} characters", color="green")
    say("\n".join(f"  | {line}" for line in lines))


def _print_replay(found: Replay, full: bool) -> None:
    if not found.prompts:
        say("There are no prompts to replay. `hardwon sync` reads this project's past sessions.")
        return
    by_session: dict[str, list[Turn]] = {}
    for turn in found.turns:
        by_session.setdefault(turn.session_id, []).append(turn)
    for turns in by_session.values():
        shown = [turn for turn in turns if turn.text or (full and turn.prompt)]
        if not shown:
            continue
        first = turns[0]
        say(f"{local_minute(first.time)}  {first.agent} {first.session_id[:8]}  {first.branch or ''}".strip(), dim=True)
        for turn in shown:
            _print_turn(turn, full)
        say()
    silent = found.prompts - found.notes - found.pointers
    median = statistics.median(turn.milliseconds for turn in found.turns if turn.trigger == "prompt")
    say(f"{counted(found.sessions, 'session')}, {counted(found.prompts, 'prompt')}. Nothing was changed.", bold=True)
    say(f"{counted(found.briefed, 'session')} would have been told where the work left off.")
    say(f"Of the prompts, {found.notes} would have got notes, {found.pointers} a pointer, and {silent} nothing.")
    say(
        f"That is {found.characters_a_prompt:,} characters (about {found.characters_a_prompt // 4} tokens) a prompt, "
        f"chosen in a median of {median:.0f} ms."
    )


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else ""


def _row(score: Score) -> tuple[object, ...]:
    return (
        score.project or "this one",
        _share(score.needed_served, score.needed),
        _share(score.asked_served, score.asked),
        _share(score.noise, score.nothing),
        _share(score.anything, score.nothing),
        _share(score.false_alarms, score.unrelated),
        round(score.characters / max(score.prompts, 1)),
    )


def print_scores(scores: Scores) -> None:
    shown = [*scores.projects, scores.total] if len(scores.projects) > 1 else scores.projects
    print_table(("Project", "Needed", "Asked", "Noise", "Anything", "Unrelated", "Characters"), map(_row, shown))
    if scores.total.unmatched:
        warn(f"No prompt was found for {counted(scores.total.unmatched, 'label')}; those count as given nothing.")


def command(
    path: Annotated[
        Path | None, typer.Argument(help="Replay the transcripts here, in place of this project's sessions.")
    ] = None,
    last: Annotated[int, typer.Option(min=0, help="How many of the latest sessions to replay; 0 for all.")] = 20,
    full: Annotated[bool, typer.Option("--full", help="Show every prompt, and the whole text injected.")] = False,
    labels: Annotated[Path | None, typer.Option(help="Score all sessions against this file of labels.")] = None,
    cache: Annotated[Path | None, typer.Option(help="Keep what is read from PATH here, for the next run.")] = None,
    json: JsonFlag = False,
) -> None:
    """Each prompt is given only what was known before it. This happens in a scratch store, and changes nothing."""
    ws = here()
    with progress_bars() as progress:
        found = score_labels(ws, labels, path, cache, progress) if labels else replay(ws, path, last, cache, progress)
    if json:
        print_json(found)
    elif isinstance(found, Scores):
        print_scores(found)
    else:
        _print_replay(found, full)
