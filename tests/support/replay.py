"""Two sessions, of which the second needs what the first found out."""

from tests.support.claude_sessions import ClaudeSession

FIRST = "The vendor import hangs every morning"
CAUSE = (
    "The vendor import stalls because the feed sends a byte order mark before its header. "
    "The parser now strips that mark before it reads the header, so the morning run finishes. "
    "The vendor will not change the feed, because its other customers open the file in a spreadsheet."
)
AGAIN = "The vendor import stalls again. What is wrong with the feed?"


def two_sessions(box, folder=None):
    """Each has the ids of its prompts' records as `prompts`."""
    first = ClaudeSession(box, days_ago=9.2, folder=folder).user(FIRST)
    first.prompts = [first.last]
    first.agent(CAUSE)
    second = ClaudeSession(box, days_ago=5, folder=folder).user(AGAIN)
    second.prompts = [second.last]
    second.agent("The feed was late today.").user("thanks, carry on")
    second.prompts.append(second.last)
    second.agent("Carrying on.")
    return first, second
