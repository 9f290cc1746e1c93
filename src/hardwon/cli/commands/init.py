import os
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.entry_edit import judge
from hardwon.cli.here import here
from hardwon.cli.output import at_terminal, progress_bars, say, warn
from hardwon.cli.setup_text import confirm, listed, print_changes, print_remarks
from hardwon.errors import BadInput
from hardwon.model import Entry
from hardwon.project.clones import notices
from hardwon.project.entries import lifecycle, old_history
from hardwon.project.install import init, welcome
from hardwon.project.install.init import Changes
from hardwon.project.install.welcome import Welcome
from hardwon.project.workspace import Workspace
from hardwon.text.plain import counted
from hardwon.text.sentences import clip
from hardwon.worker import client

_MOST_PROBLEMS = 3
_OFFER_LENGTH = 240


def command(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")] = False,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Set up this agent, not those found: {', '.join(init.AGENT_NAMES)}."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop.")] = False,
    # Git's post-checkout hook passes this, in clones that were set up by any version.
    new_worktree: Annotated[bool, typer.Option("--new-worktree", hidden=True)] = False,
) -> None:
    """Registers hooks, the MCP server and skills with the agents in use. It is safe to run again."""
    if new_worktree:
        init.set_up_new_worktree(Path.cwd(), os.environ)
        return
    changes = init.set_up(Path.cwd(), os.environ, agent or (), dry_run=True)
    _print_plan(changes)
    if caveat := notices.about_folder(Path.cwd(), os.environ):
        warn(caveat)
    if dry_run:
        print_remarks(changes)
        say("This was a dry run: nothing was changed.")
        raise typer.Exit(1 if changes.problems else 0)
    if changes.files and not yes:
        confirm("Go ahead?", default=True)
    changes = init.set_up(Path.cwd(), os.environ, agent or ())
    print_remarks(changes)
    ws = here()
    with progress_bars() as progress:
        learnt = welcome.learn(ws, progress)
    client.ensure_started()
    _print_learnt(learnt)
    if too_old := old_history.announcement(ws):
        say(too_old)
    accepted = _offer(ws, learnt.candidates, ask=at_terminal() and not yes)
    _print_next(changes, learnt, accepted)
    if changes.problems:
        left = counted(len(changes.problems), "file")
        raise BadInput(f"{left} could not be set up; all the rest is done.", "Mend it and run `hardwon init` again.")


def _print_plan(changes: Changes) -> None:
    if not changes.agents:
        warn(f"No coding agent was found. Name one with --agent: {', '.join(init.AGENT_NAMES)}.")
    elif changes.files:
        say(f"Setting up {listed(changes.agents)} in {changes.root}", bold=True)
        print_changes(changes)
    elif not changes.problems:
        say(f"Already set up for {listed(changes.agents)}.")


def _print_learnt(learnt: Welcome) -> None:
    report = learnt.report
    kinds = (
        (report.excerpts, "exchange", "to search"),
        (report.commits, "commit message", "with a reason"),
        (report.findings, "finding", "from research subagents"),
        (report.evidence, "lesson", "(rules, decisions, fixes)"),
    )
    say()
    if any(count for count, _, _ in kinds):
        say(f"Learnt from {counted(report.sessions, 'past session') if report.sessions else 'its history'}", bold=True)
    elif learnt.query:
        say("Nothing new to read.")
    else:
        say("No past sessions yet: hardwon learns as you work.")
    for count, name, rest in kinds:
        if count:
            say(f"  {counted(count, name)} {rest}")
    if learnt.claims:
        say(f"  {counted(learnt.claims, 'claim')} already in the knowledge base")
    if report.redacted:
        say(f"Redacted before storing: {', '.join(report.redacted)}.", dim=True)
    for problem in report.problems[:_MOST_PROBLEMS]:
        warn(problem)
    if len(report.problems) > _MOST_PROBLEMS:
        warn("`hardwon doctor` lists the other transcripts that could not be read.")
    if learnt.offline:
        warn(learnt.offline)
    elif learnt.unindexed:
        say("Keyword search works now; search by meaning follows in the background.", dim=True)


def _offer(ws: Workspace, candidates: tuple[Entry, ...], *, ask: bool) -> int:
    """Returns how many the person accepted."""
    if candidates:
        say()
        say("Do these hold?" if ask else "Worth keeping? `hardwon promote ID` accepts one.", bold=True)
    accepted = 0
    for entry in candidates:
        if not ask:
            say(f"  {entry.label} {entry.entry_type}: {clip(' '.join(entry.content.split()), _OFFER_LENGTH)}")
            continue
        say()
        answer, _ = judge(ws, entry, "Keep it?", ("yes", "no", "edit", "later"), "later")
        if answer == "yes":
            lifecycle.promote(ws, entry.id)
            accepted += 1
        elif answer == "no":
            lifecycle.dismiss(ws, entry.id)
    return accepted


def _print_next(changes: Changes, learnt: Welcome, accepted: int) -> None:
    if changes.approvals:
        say()
        say("Still yours to approve", bold=True)
        for approval in changes.approvals:
            say(f"  {approval}")
    say()
    say("Next", bold=True)
    if learnt.query:
        say(f'  Try a search:  hardwon search "{learnt.query}"')
    else:
        say('  Teach it something:  hardwon add "Run the tests with make check, never bare pytest" --type convention')
    if accepted:
        say("  Publish what you accepted, for your team:  hardwon compile")
    if changes.agents:
        say("  Make a wiki:  have your agent run the kb-bootstrap skill, and then kb-curate")
        say("  Start a new agent session and work as usual. What is relevant comes back by itself.")
