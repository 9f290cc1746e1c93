from typing import Annotated

import typer

from hardwon.cli.output import JsonFlag, print_json, print_table, say
from hardwon.project.team import accounts
from hardwon.text.dates import local_day

app = typer.Typer()

DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--database",
        metavar="URL",
        envvar="HARDWON_DATABASE",
        help="A team's postgresql:// address. By default, this machine's own store.",
    ),
]


@app.command()
def create(
    user: Annotated[str, typer.Argument(help="Whose token it is.")],
    admin: Annotated[bool, typer.Option("--admin", help="Make it an admin of every project.")] = False,
    database: DatabaseOption = None,
) -> None:
    """Print a new token. It is not stored, so it cannot be shown again."""
    print(accounts.create_token(accounts.open_server(database), user, admin=admin))


@app.command()
def revoke(
    which: Annotated[str, typer.Argument(metavar="USER|ID|TOKEN", help="A user's name revokes all their tokens.")],
    database: DatabaseOption = None,
) -> None:
    """Revoke tokens, and sign out the browsers that used them."""
    for token in accounts.revoke_tokens(accounts.open_server(database), which):
        say(f"Revoked {token.id}, of {token.user}.")


@app.command("list")
def list_(database: DatabaseOption = None, as_json: JsonFlag = False) -> None:
    """List the tokens' ids and users."""
    tokens = accounts.list_tokens(accounts.open_server(database))
    if as_json:
        print_json(tokens)
    elif tokens:
        rows = [(token.id, token.user, "yes" if token.admin else "", local_day(token.created_at)) for token in tokens]
        print_table(("Id", "User", "Admin", "Created"), rows)
    else:
        say("There are no tokens. Make one with `hardwon token create USER`.")
