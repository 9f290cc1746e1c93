"""The table of commands. Only the one that is called gets imported, so that each starts quickly."""

import importlib
import inspect
from typing import Annotated

import typer

from hardwon import __version__
from hardwon.cli.shortcut import plain_arguments

COMMANDS: dict[str, dict[str, str]] = {
    "Asking": {
        "search": "Find past knowledge by plain language, keywords, path or id.",
        "ask": "Gather cited material that answers a question.",
        "detail": "Show one entry, excerpt or page in full.",
        "digest": "Print the passages of the project's history that are likeliest to hold lessons.",
        "logs": "Show what was injected into recent prompts, and why.",
        "stats": "Set the tokens injected beside the research they stood in for.",
    },
    "Capturing": {
        "add": "Record a piece of knowledge.",
        "sync": "Read new sessions and commits, and index them.",
        "import": "Read Markdown notes, or entries or a whole project as JSON Lines.",
        "export": "Write the project as JSON Lines, or its wiki as Markdown.",
        "forget": "Erase an item, a session or some text for good.",
    },
    "The wiki": {
        "compile": "Publish pending knowledge to the wiki and to node files.",
        "show": "Print the context document.",
        "pages": "List the wiki's pages.",
        "page": "Print one page.",
        "edit": "Edit an entry, a fact, a page or the hand-written context.",
        "publish": "Keep a readable copy of the wiki in the repository.",
        "rules": "Propose proven rules as a diff to AGENTS.md or CLAUDE.md.",
        "history": "List past compilations, or show what one changed.",
        "regenerate": "Render a generated page again.",
        "rebuild": "Compile all active claims afresh.",
    },
    "Tending": {
        "entries": "List entries.",
        "review": "Go through stale, flagged, broken and conflicting entries.",
        "health": "Score the knowledge base and say what would raise it.",
        "promote": "Make evidence a claim.",
        "dismiss": "Reject an entry, or drop one of its facts.",
        "dismiss-stale": "Dismiss doubtful entries that have long been irrelevant.",
        "supersede": "Replace one entry with another.",
        "pin": "Keep an entry current.",
        "refresh": "Confirm that an entry or a fact still holds.",
        "feedback": "Say how an entry, fact or excerpt served.",
        "conflicts": "List entries that contradict each other.",
        "resolve": "Settle a conflict.",
        "check": "Check the committed knowledge against the code, for CI.",
    },
    "Setting up": {
        "init": "Set hardwon up in this repository and read its past sessions.",
        "status": "Show the project, its contents and the worker.",
        "doctor": "Test the whole installation and say what to mend.",
        "set": "Show or change settings.",
        "split": "Give this clone a project of its own.",
        "join": "Make this project part of another.",
        "uninstall": "Remove hardwon from this repository's agents.",
        "start": "Start the worker and wait until it is warm.",
        "stop": "Stop the worker.",
        "mcp": "Serve the MCP tools over stdio.",
    },
    "With a model": {
        "drain": "Have a model propose knowledge from captured sessions.",
        "curate": "Have a model turn proposals into nodes.",
        "bootstrap-incremental": "Have a model make nodes from the repository's Markdown.",
        "prompts": "List the prompts, or copy one out to edit.",
        "calibrate": "Score the proposal prompt on sessions with known answers.",
    },
    "Web and team": {
        "dashboard": "Open this project's dashboard in a browser.",
        "serve": "Run the REST API and the dashboard.",
        "token": "Create and revoke access tokens.",
        "login": "Share this project's claims through a team server.",
        "logout": "Stop exchanging with the team server.",
    },
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"hardwon {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Keeps what coding agents learn the hard way, and hands it back when it is needed.

    New here? Run `hardwon init` in a repository.
    """


def _listed_only() -> None:
    """Stands for a command in the list that `--help` prints."""


def build(loaded: set[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    for group, commands in COMMANDS.items():
        for name, summary in commands.items():
            if name not in loaded:
                app.command(name, help=summary, rich_help_panel=group)(_listed_only)
                continue
            module = importlib.import_module(
                f"hardwon.cli.commands.{'import_' if name == 'import' else name.replace('-', '_')}"
            )
            if hasattr(module, "app"):
                app.add_typer(module.app, name=name, help=summary, rich_help_panel=group)
            else:
                more = inspect.getdoc(module.command) or ""
                app.command(name, help=f"{summary}\n\n{more}".strip(), rich_help_panel=group)(module.command)
    return app


def run(arguments: list[str]) -> None:
    if arguments[:1] == ["search"]:
        from hardwon.cli.commands import search

        if plain := plain_arguments(search.command, arguments[1:]):
            search.command(**plain)
            return
    called = next((word for word in arguments if not word.startswith("-")), "")
    build({called})(args=arguments, prog_name="hardwon")
