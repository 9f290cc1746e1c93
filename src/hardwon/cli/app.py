"""The table of commands. Only the one that is called gets imported, so that each starts quickly."""

import importlib
import inspect
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from hardwon import __version__
from hardwon.cli.parameters import for_typer

COMMANDS: dict[str, dict[str, str]] = {
    "Start here": {
        "init": "Set hardwon up in this repository and read its past sessions.",
        "status": "Show the project, its contents and the worker.",
        "search": "Find past knowledge by plain language, keywords, path or id.",
        "add": "Record a piece of knowledge.",
        "review": "Go through stale, flagged, broken and conflicting entries.",
        "compile": "Publish new knowledge to the wiki, and to files that you commit. Use it when `status` shows "
        "pending entries.",
        "doctor": "Test the whole installation and say what to mend.",
    },
    "Asking": {
        "ask": "Gather cited material that answers a question.",
        "detail": "Show one entry, excerpt or page in full.",
        "digest": "Print the passages of the project's history that are likeliest to hold lessons.",
        "logs": "Show what was injected into recent prompts, and why.",
        "replay": "Show what past sessions would have been given, and at what cost.",
        "stats": "Set the tokens injected beside the research they stood in for.",
    },
    "Capturing": {
        "sync": "Read new sessions and commits now. Hooks do this as you work, so use it only to catch up at once or "
        "to read transcripts from elsewhere.",
        "import": "Read Markdown notes, or entries or a whole project as JSON Lines.",
        "export": "Write the project as JSON Lines, or its wiki as Markdown.",
        "forget": "Erase an item, a session or some text for good.",
    },
    "The wiki": {
        "show": "Print the context document.",
        "pages": "List the wiki's pages.",
        "page": "Print one page.",
        "edit": "Edit an entry, a fact, a page or the hand-written context.",
        "publish": "Keep a readable copy of the wiki in the repository.",
        "rules": "Propose proven rules as a diff to AGENTS.md or CLAUDE.md.",
        "history": "List past compilations, or show what one changed.",
        "versions": "List, show and restore earlier versions of a page or of the context.",
        "regenerate": "Render a generated page again.",
        "rebuild": "Make the whole wiki again, where `compile` adds only what is new. Use it when pages have grown "
        "untidy.",
    },
    "Tending": {
        "entries": "List entries.",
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
        "set": "Show or change settings.",
        "split": "Give this clone a project of its own.",
        "join": "Make this project part of another.",
        "uninstall": "Remove hardwon from this repository's agents.",
        "start": "Start the worker and wait until it is warm.",
        "stop": "Stop the worker.",
        "mcp": "Serve the MCP tools over stdio.",
    },
    "With a model": {
        "drain": "Have a model read captured sessions and propose knowledge. Use it once for your past sessions; new "
        "ones are read in the background.",
        "curate": "Have a model turn proposals into files to review and commit. Use it after `drain`.",
        "bootstrap-incremental": "Have a model make nodes from the repository's Markdown.",
        "prompts": "List the prompts, or copy one out to edit.",
        "calibrate": "Score the proposal prompt on sessions with known answers.",
    },
    "Web and team": {
        "dashboard": "Open this project's dashboard in a browser.",
        "serve": "Run the REST API and the dashboard.",
        "token": "Create and revoke access tokens.",
        "login": "Share this project's claims through a team server.",
        "pull": "Write the team's pages and claims into this checkout's files.",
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

    New here? Run `hardwon init` in a repository. From then on, capture and recall need no command.
    """


def _listed_only() -> None:
    """Stands for a command in the list that `--help` prints."""


def _without_flag_types(parameters: list[Any]) -> list[Any]:
    """Typer's help would show `<bool>` beside each flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_flag_types(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_flag_types(super().get_params(ctx))


def _subcommands(declared: typer.Typer) -> typer.Typer:
    """A module's own commands, registered as all the others are."""
    app = typer.Typer(cls=_Group, no_args_is_help=True)
    for each in declared.registered_commands:
        assert each.callback
        app.command(each.name, cls=_Command)(for_typer(each.callback))
    return app


def build(loaded: set[str]) -> typer.Typer:
    app = typer.Typer(cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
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
                app.add_typer(_subcommands(module.app), name=name, help=summary, rich_help_panel=group)
            else:
                more = inspect.getdoc(module.command) or ""
                register = app.command(name, cls=_Command, help=f"{summary}\n\n{more}".strip(), rich_help_panel=group)
                register(for_typer(module.command))
    return app


def run(arguments: list[str]) -> None:
    called = next((word for word in arguments if not word.startswith("-")), "")
    build({called})(args=arguments, prog_name="hardwon")
