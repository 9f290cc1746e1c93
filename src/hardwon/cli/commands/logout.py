from hardwon.cli.here import here
from hardwon.cli.output import say
from hardwon.project.team import login


def command() -> None:
    """The token is removed from this machine. What was exchanged stays, here and on the server."""
    say("Logged out." if login.logout(here()) else "This project was not logged in to a team server.")
